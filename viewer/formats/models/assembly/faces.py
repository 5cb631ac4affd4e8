"""What the readers of polygon formats share: from a file's faces to a mesh's triangles."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.text import decode_file_name
from viewer.formats.mimics import unit_in_comment
from viewer.formats.models.assembly.values import Values
from viewer.geometry.arrays import Floats, Ints, Triple
from viewer.geometry.polygons import triangulate
from viewer.geometry.runs import run_of
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.arrays import first_stray_index
from viewer.scene.shapes.attributes import Attribute, by_face, value_attributes
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels

# In "units in mm" and "the unit in front", "in" is no inch. Nor does "unit m.blend" name metres.
_UNIT = re.compile(
    rb"\bunits?(?:[ \t]*[=:][ \t]*|[ \t]+(?:are[ \t]+)?(?:in[ \t]+)?+)([a-z]+)\b(?!\.\w)"
    rb"|This file uses ([a-z]+) as units",
    re.IGNORECASE,
)
_UNITS = {"millimeter": "mm", "centimeter": "cm", "meter": "m", "inch": "in", "inches": "in", "feet": "ft"}


class Faces:
    """Polygons, as their vertex rows end to end and the size of each. The rows must have been checked."""

    def __init__(self, scene: Scene, vertices: Floats, corners: Ints, sizes: Ints) -> None:
        self._positions: Ints | None = None
        self._polygons: Ints | None = None
        if (sizes != 3).any():
            self._positions, self._polygons = triangulate(vertices, corners, sizes)
            if short := np.count_nonzero(sizes < 3):
                scene.notices.append(f"Faces with fewer than three corners were skipped: {short:,}.")
        self.triangles = self.by_corner(corners)

    def by_corner(self, rows: Ints) -> Ints:
        """What each polygon corner has, for each triangle corner (m, 3)."""
        return rows.reshape(-1, 3) if self._positions is None else rows.take(self._positions)

    def by_face(self, values: Ints) -> Ints:
        """What each polygon has, for each triangle."""
        return values if self._polygons is None else values.take(self._polygons)

    def labels(self, materials: Ints | None = None) -> Labels:
        return Labels(self._polygons, None if materials is None else self.by_face(materials))

    def values(self, of_vertices: Values, of_faces: Values) -> dict[str, Attribute]:
        """For a mesh of these triangles alone. `of_faces` has a row for each polygon."""
        if not (of_faces and len(self.triangles)):
            return value_attributes(of_vertices)
        return value_attributes(of_vertices, of_faces, self.polygon_rows())

    def polygon_rows(self) -> Ints:
        """The polygon of each triangle."""
        return np.arange(len(self.triangles), dtype=np.int32) if self._polygons is None else self._polygons

    def colors(self, of_vertices: NDArray[Any] | None, of_faces: NDArray[Any] | None) -> Attribute | None:
        """Where a file has both kinds, one is usually a default that its program filled in."""
        if of_faces is None or not len(self.triangles) or (of_vertices is not None and varies(of_vertices)):
            return None if of_vertices is None else Attribute(of_vertices)
        if of_vertices is not None and not varies(of_faces):
            return Attribute(of_vertices)
        return by_face(of_faces, self.polygon_rows())


def checked_rows(
    indices: NDArray[Any], sizes: Ints, count: int, fault: Callable[[str, int], Exception]
) -> Ints:
    """Vertex numbers from 0, as int32. `fault` makes the error from its cause and the run that holds it."""
    if (stray := first_stray_index(indices, count)) is not None:
        raise fault(out_of_range("vertex", indices[stray], count), run_of(stray, sizes))
    return indices.view(np.int32) if indices.dtype == np.uint32 else indices.astype(np.int32, copy=False)


def out_of_range(noun: str, index: float, count: int) -> str:
    return f"the {noun} index {index:.16g} is out of range, as the file has {count:,}"


def unit_colors(values: Floats) -> Floats:
    """Colours from 0 to 1, where the file may give them so or from 0 to 255. NaN stays."""
    with np.errstate(invalid="ignore"):
        bytewise = (values > 1).any() and ((values > 2).any() or not (values % 1 > 0).any())
    if bytewise:
        scales = [255, 255, 255, 255 if (values[:, 3:] > 1).any() else 1]
        values = values / scales[: values.shape[1]]
    return np.clip(values, 0, 1)


def new_scene(up: Triple, header: bytes = b"") -> Scene:
    """An empty scene. Some programs note their unit in a file's header, and medical ones their axes."""
    scene = Scene()
    scene.up = up
    if found := re.search(rb"\bSPACE=(RAS|LPS)", header):
        scene.space, scene.up = found[1].decode(), Z_UP
    scene.unit = unit_in_comment(header)
    for found in _UNIT.finditer(header):
        word = (found[1] or found[2]).lower().decode().replace("metre", "meter").replace("meters", "meter")
        scene.unit = scene.unit or (word if word in _UNITS.values() else _UNITS.get(word))
    return scene


def with_only_object(scene: Scene, mesh: Mesh, path: Path) -> Scene:
    if len(mesh.vertices) == 0:
        raise ValueError("it holds no vertices")
    scene.add(mesh, decode_file_name(path.stem))
    return scene


def varies(colors: NDArray[Any]) -> bool:
    return bool((colors[1:] != colors[:-1]).any())
