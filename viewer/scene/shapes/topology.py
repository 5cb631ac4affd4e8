"""How a mesh's vertices are connected, with the numbers that its file gave them."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from viewer.geometry.arrays import Bools, Ints
from viewer.scene.shapes.arrays import restore_read_only

ElementKind: TypeAlias = Literal["triangle", "line", "point"]
ELEMENT_KINDS: tuple[ElementKind, ...] = ("triangle", "line", "point")


@dataclass(frozen=True, eq=False)
class Labels:
    """What the file says of each triangle, line or point: one entry a row, or None for the default."""

    faces: Ints | None = None
    """The file's polygon, polyline or point number; the rows of one are adjacent. Default: the row."""
    materials: Ints | None = None
    """Index in `Mesh.materials`, or -1. Default: the first material, if there is one."""
    primitives: Ints | None = None
    """The glTF primitive."""
    groups: Ints | None = None
    """Index in `Topology.group_names`, or -1."""

    def face_starts(self, count: int) -> Bools:
        """Which of `count` rows is the first of its polygon, polyline or point."""
        starts = np.ones(count, bool)
        if self.faces is not None:
            starts[1:] = self.faces[1:] != self.faces[:-1]
            if self.primitives is not None:
                starts[1:] |= self.primitives[1:] != self.primitives[:-1]
        return starts

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_read_only(self, state)


NO_LABELS = Labels()


@dataclass(frozen=True, eq=False)
class Cells:
    """The inside of a volume mesh, whose triangles are only its outer surface.

    Its faces are numbered as its cells are, and an attribute by face has a row of `values` for each cell.
    """

    tetrahedra: Ints
    """Vertex rows (t, 4), int32, in either orientation. They fill the cells, and meet face to face."""
    numbers: Ints
    """The cell that each tetrahedron is part of (t,)."""
    count: int
    """All of the file's cells, with those that have no volume."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_read_only(self, state)


@dataclass(frozen=True, eq=False)
class Topology:
    """Meshes that differ only in positions or attributes share one, and so share what is built on it."""

    triangles: Ints
    """Vertex rows (m, 3), int32."""
    lines: Ints
    """Vertex rows (l, 2), int32."""
    points: Ints
    """Vertex rows (p,), int32."""
    vertex_numbers: Ints | None = None
    """The file's number for each vertex row. None means the row itself."""
    triangle_labels: Labels = NO_LABELS
    line_labels: Labels = NO_LABELS
    point_labels: Labels = NO_LABELS
    cells: Cells | None = None
    group_names: tuple[str, ...] = ()
    """Of the groups of elements within the mesh, such as an OBJ object's `g`."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_read_only(self, state)
