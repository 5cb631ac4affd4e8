"""E57 (ASTM E2807): each scan is an object with its pose. libE57Format runs in a child process."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.budget import Budget
from viewer.formats.common.extras import require
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.markup import new_parser, parsing
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.assembly.faces import new_scene
from viewer.formats.models.assembly.hierarchy import check_placed
from viewer.formats.models.clouds.columns import Columns, check_count, take_table
from viewer.geometry.arrays import Floats
from viewer.geometry.quaternions import rotations_of
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.attributes import value_attributes
from viewer.scene.shapes.mesh import Mesh

_HEADER = struct.Struct("<8sIIQQQQ")
_PAGE, _CHECKSUM = 1024, 4
_BLOCK_POINTS = 2**16
_CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
_COLORS = ("colorRed", "colorGreen", "colorBlue")
_NORMALS = ("nor:normalX", "nor:normalY", "nor:normalZ")


class _Scan(NamedTuple):
    name: str
    pose: Floats
    mesh: Mesh | None


def read(path: Path) -> Scene:
    require("pye57", "E57")
    _check_container(path)
    seconds = 30 + path.stat().st_size / 200_000
    scans = run_isolated(_read_scans, str(path.absolute()), library="E57", seconds=seconds)
    if not any(scan.mesh for scan in scans):
        raise ValueError("it holds no points")
    scene = new_scene(Z_UP)
    scene.unit = "m"
    for number, scan in enumerate(scans):
        unnamed = decode_file_name(path.stem) if len(scans) == 1 else f"scan {number}"
        scene.add(scan.mesh, scan.name or unnamed, scan.pose)
    check_placed(scene)
    return scene


def _check_container(path: Path) -> None:
    """The library's XML parser would fetch a DTD or schema that the file names, so none may be named."""
    with path.open("rb") as file:
        start = file.read(_HEADER.size).ljust(_HEADER.size, b"\xff")
        signature, _, _, length, xml_offset, xml_length, _ = _HEADER.unpack(start)
        if signature != b"ASTM-E57":
            raise ValueError("it is not an E57 file: it does not start with ASTM-E57")
        if max(length, xml_offset + xml_length) > path.stat().st_size:
            raise ValueError("it is cut short: its header declares more bytes than it holds")
        parser = new_parser()
        parser.StartDoctypeDeclHandler = _refuse_reference
        parser.StartElementHandler = _check_element
        file.seek(xml_offset - xml_offset % _PAGE)
        skipped = xml_offset % _PAGE
        with parsing():
            while xml_length and (page := file.read(_PAGE)):
                text = page[skipped:-_CHECKSUM][:xml_length]
                parser.Parse(text)
                xml_length, skipped = xml_length - len(text), 0
            parser.Parse(b"", True)


def _check_element(_: str, attributes: dict[str, str]) -> None:
    if any(name.lower().endswith("schemalocation") for name in attributes):
        _refuse_reference()


def _refuse_reference(*_: object) -> None:
    raise ValueError("its XML names a document type or a schema, which could lie on another machine")


@np.errstate(all="ignore")
def _read_scans(path: str) -> list[_Scan]:
    # Not pye57.E57, which knows only some fields and reads 16-bit colours into bytes.
    from pye57 import libe57

    budget = Budget()
    budget.allow_for(Path(path).stat().st_size)
    try:
        file = libe57.ImageFile(path, "r")
        root = file.root()
        scans = root["data3D"] if root.isDefined("data3D") else ()
        return [_read_scan(file, scans[number], budget) for number in range(len(scans))]
    except libe57.E57Exception as error:
        raise ValueError(f"its E57 data is damaged: {str(error).strip().splitlines()[0]}") from None


def _read_scan(file: Any, scan: Any, budget: Budget) -> _Scan:
    from pye57 import libe57

    name, points = _value(scan, "name", "").strip(), scan["points"]
    if points.childCount() == 0:
        return _Scan(name, _pose(scan), None)
    fields = dict(_numeric_fields(libe57.StructureNode(points.prototype())))
    columns = _read_columns(file, points, fields, budget)
    vertices, colors = _take_vertices(columns), _take_colors(columns, scan, fields)
    normals = take_table(columns, _NORMALS)
    mesh = Mesh(vertices, normals=normals, colors=colors, attributes=value_attributes(columns), copy=False)
    return _Scan(name, _pose(scan), mesh)


def _value(node: Any, path: str, default: Any) -> Any:
    for name in path.split("/"):
        if not node.isDefined(name):
            return default
        node = node[name]
    return node.scaledValue() if hasattr(node, "scaledValue") else node.value()


def _pose(scan: Any) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = rotations_of(np.array([[_value(scan, f"pose/rotation/{part}", 0.0) for part in "xyzw"]]))[
        0
    ]
    pose[:3, 3] = [_value(scan, f"pose/translation/{axis}", 0.0) for axis in "xyz"]
    return pose


def _numeric_fields(structure: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for place in range(structure.childCount()):
        name = structure.get(place).elementName()
        field = structure[name]
        if hasattr(field, "minimum"):
            yield prefix + name, field
        elif hasattr(field, "isDefined"):
            yield from _numeric_fields(field, f"{prefix}{name}/")


def _type_of(field: Any) -> np.dtype[Any]:
    from pye57 import libe57

    if isinstance(field, libe57.IntegerNode):
        low, high = field.minimum(), field.maximum()
        return np.min_scalar_type(high if low >= 0 else min(low, -high - 1))
    is_single = isinstance(field, libe57.FloatNode) and field.precision() == libe57.E57_SINGLE
    return np.dtype(np.float32 if is_single else np.float64)


def _read_columns(file: Any, points: Any, fields: dict[str, Any], budget: Budget) -> Columns:
    from pye57 import libe57

    count, types = points.childCount(), {name: _type_of(field) for name, field in fields.items()}
    budget.spend(count * (24 + sum(each.itemsize for each in types.values())))
    columns = {name: np.empty(count, kind) for name, kind in types.items()}
    # The binding takes "q" for 64 bits, and mistakes NumPy's int64 for 32.
    blocks = {name: np.empty(_BLOCK_POINTS, "d" if kind.kind == "f" else "q") for name, kind in types.items()}
    buffers = libe57.VectorSourceDestBuffer()
    for name, block in blocks.items():
        buffers.append(libe57.SourceDestBuffer(file, name, block, _BLOCK_POINTS, True, True))
    reader, done = points.reader(buffers), 0
    while done < count and (size := min(reader.read(), count - done)):
        for name, block in blocks.items():
            columns[name][done : done + size] = block[:size]
        done += size
    reader.close()
    check_count(count, done)
    return columns


def _take_vertices(columns: Columns) -> Floats:
    """A direction that gave no return keeps its row, as NaN, so that the later points keep their numbers."""
    vertices, state = take_table(columns, _CARTESIAN), "cartesianInvalidState"
    if vertices is None:
        if not columns.keys() >= set(_SPHERICAL):
            raise ValueError("a scan has neither Cartesian nor spherical coordinates")
        reach, azimuth, elevation = (columns[name].astype(np.float64) for name in _SPHERICAL)
        level, state = reach * np.cos(elevation), "sphericalInvalidState"
        vertices = np.column_stack(
            [level * np.cos(azimuth), level * np.sin(azimuth), reach * np.sin(elevation)]
        )
    if vertices.dtype.kind != "f":
        vertices = vertices.astype(np.float64)
    if state in columns:
        vertices[columns.pop(state) != 0] = np.nan
    return vertices


def _take_colors(columns: Columns, scan: Any, fields: dict[str, Any]) -> NDArray[Any] | None:
    """They run between the scan's colour limits, or else those of their fields."""
    colors = take_table(columns, _COLORS)
    if colors is None:
        return None
    low, high = (
        np.array(
            [_value(scan, f"colorLimits/{name}{end}", _limit(fields[name], end)) for name in _COLORS], float
        )
        for end in ("Minimum", "Maximum")
    )
    if not ((high > low) & (high - low < 2**32)).all():  # A float field's limits are those of its type.
        low, high = np.zeros(3), np.full(3, 255 if colors.max() > 1 else 1)
    if colors.dtype == np.uint8 and not low.any() and (high == 255).all():
        return colors
    return np.clip((colors - low) / (high - low), 0, 1).astype(np.float32)


def _limit(field: Any, end: str) -> float:
    return float(getattr(field, f"scaled{end}" if hasattr(field, "scale") else end.lower())())
