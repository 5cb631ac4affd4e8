"""A STEP file into a scene, in the file's own unit. The mesher can crash, so it runs in a child process."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewer.formats.common.extras import require
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.text import decode
from viewer.formats.common.units import unit_name
from viewer.formats.models.gltf.container import unpack
from viewer.formats.models.gltf.reading import scene_of
from viewer.formats.models.step import entities
from viewer.geometry.arrays import Floats
from viewer.progress import report
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels

# A chord strays by at most this share of its edge's size, and turns by at most this many radians.
_DEFLECTION, _ANGLE = 0.005, 0.2
_SERIAL_NAME = re.compile(r"(NAUO)?\d*|=>.*")


class _Meshed(NamedTuple):
    glb: bytes
    """In metres and float32, with a primitive for each face of a solid."""
    metres: float
    coordinates: Floats
    faces: int
    names_other_files: bool


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    require("cascadio", "STEP")
    seconds = 60 + path.stat().st_size / 20_000
    meshed = run_isolated(_mesh, str(path.absolute()), library="STEP", seconds=seconds)
    document, chunk = unpack(memoryview(meshed.glb))
    for node in document.nodes:
        if node.mesh is not None and _SERIAL_NAME.fullmatch(node.name or ""):
            node.name = None  # So it takes its product's name.
    source = scene_of(document, chunk, path)
    shapes = [_in_file_units(shape, meshed) for shape in source.shapes if isinstance(shape, Mesh)]
    if not shapes:
        elsewhere = (
            "; the parts that it keeps in other files are not read" if meshed.names_other_files else ""
        )
        raise ValueError(f"it holds no surface that can be shown{elsewhere}")
    transforms = source.parent_from_object.copy()
    transforms[:, :3, 3] = _restored(transforms[:, :3, 3], meshed)
    scene = Scene()
    scene.up, scene.unit = Z_UP, unit_name(meshed.metres)
    placed = [None if index < 0 else shapes[index] for index in source.shape_ids.tolist()]
    scene.add_many(placed, source.names, transforms, parents=source.parents)
    shown = sum(
        len(np.unique(faces)) for shape in shapes if (faces := shape.triangle_labels.faces) is not None
    )
    if shown < meshed.faces:
        scene.notices.append(f"{meshed.faces - shown:,} of its {meshed.faces:,} faces gave no triangles.")
    if meshed.names_other_files:
        scene.notices.append("The other files that it refers to were skipped.")
    return scene


def _mesh(path: str) -> _Meshed:
    import cascadio

    text = decode(Path(path).read_bytes()).encode()
    if not re.search(rb"ISO-10303-21\s*;", text[:65_536], re.IGNORECASE):
        raise ValueError("it is not a STEP file: it does not start with ISO-10303-21")
    if b"END-ISO-10303-21" not in text[-65_536:].upper():
        raise ValueError("it is cut short: END-ISO-10303-21 is missing")
    alone = entities.without_external_files(text)
    glb = cascadio.load(
        alone, tol_linear=_DEFLECTION, tol_angular=_ANGLE, tol_relative=True, merge_primitives=False
    )
    if not glb:
        raise ValueError("its STEP data is damaged, or holds no surface that can be shown")
    facts = entities.unit_length(text), entities.coordinates(text), entities.face_count(text)
    return _Meshed(glb, *facts, names_other_files=b"DOCUMENT_FILE_SKIPPED" in alone)


def _in_file_units(mesh: Mesh, meshed: _Meshed) -> Mesh:
    """Also makes each face of the solid one numbered face, however many triangles it took."""
    report("Reading meshes")
    triangles, lines, points = (
        Labels(labels.primitives, labels.materials)
        for labels in (mesh.triangle_labels, mesh.line_labels, mesh.point_labels)
    )
    return Mesh(
        _restored(mesh.vertices, meshed),
        mesh.triangles,
        lines=mesh.lines,
        points=mesh.points,
        normals=mesh.normals,
        materials=tuple(replace(material, double_sided=None) for material in mesh.materials),
        triangle_labels=triangles,
        line_labels=lines,
        point_labels=points,
        copy=False,
    )


def _restored(metres: Floats, meshed: _Meshed) -> Floats:
    """Lengths in the file's unit. One that is a rounded coordinate of the file gets its digits back."""
    values, known = metres.astype(np.float64) / meshed.metres, meshed.coordinates
    if len(known) == 0:
        return values
    above = np.searchsorted(known, values)
    low, high = known.take(above - 1, mode="clip"), known.take(above, mode="clip")
    nearest = np.where(values - low < high - values, low, high)
    rounding = np.abs(values) * 2 * np.finfo(np.float32).eps + np.abs(values).max(initial=0) * 1e-14
    return np.where(np.abs(nearest - values) <= rounding, nearest, values)
