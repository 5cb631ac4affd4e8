"""A <mesh> into polygons. Its primitives are numbered in order, and their faces within each."""

from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.models.assembly.polygon_mesh import Indexed, Polygons
from viewer.formats.models.collada.document import ColladaDocument, input_of, inputs_of
from viewer.formats.models.collada.faces import PRIMITIVES, faces_of
from viewer.formats.models.collada.numbers import count_in
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.topology import Labels

# The attribute, and the values of the columns that a source leaves out.
_ATTRIBUTES = {
    "NORMAL": ("normals", (0, 0, 0)),
    "TEXCOORD": ("uvs", (0, 0)),
    "COLOR": ("colors", (0, 0, 0, 1)),
}


def primitives_of(mesh: Element) -> list[Element]:
    return [child for child in mesh if child.tag in PRIMITIVES]


def positions_of(document: ColladaDocument, mesh: Element) -> Floats:
    return _padded(document, input_of(mesh.find("vertices"), "POSITION").get("source"), (0, 0, 0))


def polygons_of(document: ColladaDocument, mesh: Element, uv_sets: tuple[str | None, ...]) -> Polygons:
    """`uv_sets` has the set that each primitive's texture uses."""
    positions, per_vertex = positions_of(document, mesh), inputs_of(mesh.find("vertices"))
    nothing: Ints = np.empty(0, np.int32)
    corners, sizes, numbers, primitives = [nothing], [nothing], [nothing], [nothing]
    layers: dict[str, list[tuple[int, str | None, Ints]]] = {}
    further: dict[tuple[str, str], list[tuple[int, str | None, Ints]]] = {}
    start = 0
    for number, (primitive, uv_set) in enumerate(zip(primitives_of(mesh), uv_sets, strict=True)):
        if primitive.find(".//p") is None:
            continue
        column = count_in(input_of(primitive, "VERTEX"), "offset", 0)
        faces = faces_of(primitive, positions, column)
        document.budget.spend(8 * faces.corners.nbytes)
        inputs = inputs_of(primitive)
        for each in primitive.findall("input[@semantic='TEXCOORD'][@set]"):
            if each.get("set") == uv_set:
                inputs["TEXCOORD"] = each
        for semantic in _ATTRIBUTES:
            if (given := inputs.get(semantic, per_vertex.get(semantic))) is not None:
                rows = faces.corners[:, count_in(given, "offset", 0) if semantic in inputs else column]
                layers.setdefault(semantic, []).append((start, given.get("source"), rows))
        for place, each in enumerate(primitive.findall("input")):
            if (semantic := each.get("semantic", "")) in ("TEXCOORD", "COLOR") and each is not inputs[
                semantic
            ]:
                layer = start, each.get("source"), faces.corners[:, count_in(each, "offset", 0)]
                further.setdefault((semantic, each.get("set", str(place))), []).append(layer)
        corners.append(faces.corners[:, column])
        sizes.append(faces.sizes)
        numbers.append(faces.numbers)
        primitives.append(np.full(len(faces.sizes), number, np.int32))
        start += len(faces.corners)
    attributes = {
        name: _joined(document, layers[semantic], start, blank)
        for semantic, (name, blank) in _ATTRIBUTES.items()
        if semantic in layers
    }
    labels = Labels(np.concatenate(numbers), primitives=np.concatenate(primitives))
    sets = {
        f"{semantic}_{number}": _joined(document, given, start, _ATTRIBUTES[semantic][1])
        for (semantic, number), given in further.items()
    }
    return Polygons(
        positions, np.concatenate(corners), np.concatenate(sizes), labels, attributes, corner_values=sets
    )


def _joined(
    document: ColladaDocument, layers: list[tuple[int, str | None, Ints]], count: int, blank: tuple[int, ...]
) -> Indexed:
    """One table from the sources of several primitives, each given with its first corner and its rows."""
    tables: dict[str | None, tuple[int, Floats]] = {}
    joined, total = np.full(count, -1, np.int32), 0
    for start, url, rows in layers:
        if url not in tables:
            absent = document.find("source", url) is None
            tables[url] = total, np.empty((0, len(blank))) if absent else _padded(document, url, blank)
            total += len(tables[url][1])
        first, table = tables[url]
        joined[start : start + len(rows)] = np.where((rows >= 0) & (rows < len(table)), rows + first, -1)
    return Indexed(np.concatenate([table for _, table in tables.values()]), joined)


def _padded(document: ColladaDocument, url: str | None, blank: tuple[int, ...]) -> Floats:
    rows = document.rows(url, len(blank))
    missing = blank[rows.shape[1] :]
    return np.hstack([rows, np.tile(missing, (len(rows), 1))]) if missing else rows
