"""The faults of one kind in a scene, grouped into the places that the user steps through."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import distinct
from viewer.kernels.connectivity.components import label_components
from viewer.picking.elements.faces import has_polygons, polygon_rows, polygons_of
from viewer.scene.connectivity.adjacency import adjacency_of, edge_ends
from viewer.scene.faults.faces import first_rows_among
from viewer.scene.faults.finding import faults_of
from viewer.scene.faults.kinds import FAULT_KINDS
from viewer.scene.faults.marks import Marks
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh


class FaultyPlace(NamedTuple):
    """Faults of one kind that touch each other, such as the rim of a hole."""

    object_id: int
    triangles: Ints
    """All rows of its faces."""
    face_count: int
    marked: Ints
    """The triangle of each marked face or edge."""
    corners: Ints
    """The vertex rows of each."""


@dataclass(frozen=True, eq=False)
class _InMesh:
    mesh: Mesh
    marks: Marks
    rows: Ints
    """All triangles of the faulty faces."""
    places: Ints
    """Of each mark, counted from 0 in the order of the file."""

    @classmethod
    def of(cls, kind: str, mesh: Mesh, objects: Ints) -> "_InMesh":
        faults = faults_of(mesh)
        rows, half_edges = faults.rows[kind], faults.half_edges.get(kind)
        if kind == "degenerate":  # With no area, only its edges can be seen.
            half_edges = (3 * rows[:, None] + np.arange(3)).ravel()
        triangles = rows if half_edges is None else half_edges // 3
        corners = mesh.triangles[rows] if half_edges is None else edge_ends(mesh.triangles, half_edges)
        marks = Marks(FAULT_KINDS[kind].color, objects, mesh.topology, triangles, corners)
        return cls(mesh, marks, rows, _touching(adjacency_of(mesh).welded[corners], len(mesh.vertices)))

    @cached_property
    def place_count(self) -> int:
        return int(self.places.max()) + 1

    def place(self, index: int) -> FaultyPlace:
        instance, place = divmod(index, self.place_count)
        chosen = self.places == place
        marked, corners = self.marks.triangles[chosen], self.marks.corners[chosen]
        rows = distinct(marked)
        if has_polygons(self.mesh):
            rows = polygon_rows(self.mesh, distinct(polygons_of(self.mesh, rows)))[0]
        count = len(first_rows_among(self.mesh, rows))
        return FaultyPlace(int(self.marks.objects[instance]), rows, count, marked, corners)


class Findings:
    def __init__(self, parts: list[_InMesh]) -> None:
        self._parts = parts
        self.marks = tuple(each.marks for each in parts)
        copies = np.array([len(each.objects) for each in self.marks], np.int64)
        self.face_count = int(
            np.sum(copies * [len(first_rows_among(each.mesh, each.rows)) for each in parts])
        )
        self.triangle_count = int(np.sum(copies * [len(each.rows) for each in parts]))
        self._starts = np.cumsum([0, *(copies * [each.place_count for each in parts])])
        self.place_count = int(self._starts[-1])

    def place(self, index: int) -> FaultyPlace:
        at = int(np.searchsorted(self._starts, index, side="right")) - 1
        return self._parts[at].place(index - int(self._starts[at]))

    def selection(self) -> Selection:
        keys = np.concatenate([each.marks.objects[:, None] << 32 | each.rows for each in self._parts], None)
        return Selection("face", np.sort(keys))


def findings_in(meshes: Mapping[int, Mesh]) -> dict[str, Findings]:
    """By kind. `meshes` is by object."""
    users: dict[Mesh, list[int]] = defaultdict(list)
    for number, mesh in meshes.items():
        users[mesh].append(number)
    parts: dict[str, list[_InMesh]] = {kind: [] for kind in FAULT_KINDS}
    for done, (mesh, objects) in enumerate(users.items()):
        progress.report("Checking", done / len(users) if done else None)
        for kind, rows in faults_of(mesh).rows.items():
            if len(rows):
                parts[kind].append(_InMesh.of(kind, mesh, np.array(objects, np.int64)))
    return {kind: Findings(each) for kind, each in parts.items()}


def _touching(corners: Ints, vertex_count: int) -> Ints:
    """A label for each row, which those share that a vertex joins."""
    links = np.column_stack([corners[:, :-1].ravel(), corners[:, 1:].ravel()]).astype(np.int64)
    lowest = label_components(vertex_count, links)[corners[:, 0]]
    _, firsts, labels = np.unique(lowest, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[labels]
