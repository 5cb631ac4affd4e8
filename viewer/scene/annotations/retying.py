"""Where anchors go when their model has changed.

An anchor stays if the same geometry is still in that place, in any order and under any name. It follows
if that geometry moved or deformed. If neither is sure it detaches, and keeps its tie for a later model.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from msgspec import structs

from viewer.geometry.arrays import Floats, as_triple
from viewer.geometry.transforms import transform_points
from viewer.scene.annotations.anchoring import (
    local_point_of,
    position_of,
    reach_of,
    restored,
    surface_point_of,
    with_offset,
    world_offset_of,
)
from viewer.scene.annotations.locating import locate, locate_anywhere
from viewer.scene.annotations.parts import same_boxes
from viewer.scene.annotations.types import UNKNOWN_POSITION, Anchor, Tie, Witness
from viewer.scene.annotations.witness import (
    SampleComparison,
    has_loose_elements,
    has_separate_pieces,
    witness_of,
)
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.comparing import topology_of
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere


def ties_in(scene: Hierarchy) -> Callable[[Anchor], Tie | None]:
    """What to remember of each anchor of a scene, in order to find its place on another."""

    @cache
    def describe(number: int) -> tuple[str, str | None, Witness | None]:
        mesh, path = scene.shape_of(number), scene.paths[number]
        if not isinstance(mesh, Mesh):
            return path, None, None
        return path, topology_of(mesh), witness_of(mesh, scene.world_from_object[number])

    def tie_of(anchor: Anchor) -> Tie | None:
        if (number := anchor.object_id) is None:
            return anchor.tie
        position, gap = position_of(scene, anchor), as_triple(world_offset_of(scene, anchor), "offset")
        if position != anchor.position:
            anchor = replace(anchor, position=position, surface_point=None)
        return Tie(replace(anchor, object_id=None), *describe(number), gap)

    return tie_of


@np.errstate(over="ignore", invalid="ignore")
def retie(
    scene: Hierarchy, ties: Sequence[Tie], heirs: Sequence[int | None], exact: bool = False
) -> list[Anchor]:
    """Each tie's anchor on this scene. `heirs` are the objects that stand for theirs, where that is sure.

    Unless `exact`, a position that misses its point by no more than a file's rounding keeps its digits.
    """
    search = _Search(scene, ties, heirs, exact)
    search.one_by_one(search.unchanged)
    search.in_place(same_element=True)
    search.moved_as_a_whole()
    search.one_by_one(search.deformed)
    search.in_place(same_element=False)
    return [anchor or waiting(tie) for tie, anchor in zip(ties, search.found, strict=True)]


def waiting(tie: Tie) -> Anchor:
    position = tie.anchor.position
    return Anchor((0.0, 0.0, 0.0) if position == UNKNOWN_POSITION else position, detached=True, tie=tie)


def by_number(scene: Hierarchy, tie: Tie, number: int | None) -> Anchor | None:
    """The anchor on the element with its old number, unless the object cannot be the one it lay on."""
    shape = None if number is None else scene.shape_of(number)
    anchor = replace(tie.anchor, object_id=number)
    if isinstance(shape, Sphere) and anchor.kind == "sphere":
        ratio = shape.radius / (math.hypot(*anchor.weights) or shape.radius)
        if abs(ratio - 1) > 1e-13:
            anchor = replace(anchor, weights=tuple(value * ratio for value in anchor.weights))
    elif anchor.kind == "cap":
        if shape is None:
            return None
    elif (
        anchor.kind == "sphere"
        or not isinstance(shape, Mesh)
        or (anchor.element or 0) >= len(shape.elements(anchor.kind))
        or tie.topology not in (None, topology_of(shape))
    ):
        return None
    if anchor.offset is None and any(tie.gap):
        matrix = np.array(tie.witness.matrix) if tie.witness else scene.world_from_object[number]
        anchor = replace(anchor, offset=as_triple(np.linalg.pinv(matrix[:3, :3]) @ tie.gap, "offset"))
    return anchor if surface_point_of(scene, anchor) else None


class _Search:
    """Each step takes up the anchors that those before it have left."""

    def __init__(
        self, scene: Hierarchy, ties: Sequence[Tie], heirs: Sequence[int | None], exact: bool
    ) -> None:
        self.scene, self.ties, self.heirs, self.exact = scene, ties, heirs, exact
        self.found: list[Anchor | None] = [None] * len(ties)
        self._numbered = [by_number(scene, tie, heir) for tie, heir in zip(ties, heirs, strict=True)]
        self._reach = cache(lambda number: reach_of(scene, number))
        self._comparisons: dict[tuple[int, int], SampleComparison] = {}
        self._inverses: dict[int, Floats] = {}

    def one_by_one(self, accepts: Callable[[Tie, Anchor], bool]) -> None:
        for row in self._open():
            if (anchor := self._numbered[row]) and accepts(self.ties[row], anchor):
                self.found[row] = self._settled(anchor)

    def unchanged(self, tie: Tie, anchor: Anchor) -> bool:
        """Whether its element is where it was, or else the whole mesh was plainly moved with it."""
        point = surface_point_of(self.scene, anchor)
        assert point
        if anchor.position == UNKNOWN_POSITION or math.dist(point, anchor.position) <= self._reach(
            anchor.object_id
        ):
            return True
        if not tie.may_follow or (mesh := self._mesh_of(anchor)) is None or tie.witness is None:
            return False
        if tie.topology != topology_of(mesh):
            return False
        comparison, ends = self._comparison(tie, anchor, mesh), self._ends(tie, anchor)
        if comparison.is_unchanged(*ends):
            return True
        return (
            anchor.kind != "cap"
            and not same_boxes(np.array(tie.witness.box), mesh.bounds)
            and comparison.is_affine(*ends)
        )

    def deformed(self, tie: Tie, anchor: Anchor) -> bool:
        """Whether its element's number still means the same piece of the surface."""
        if not tie.may_follow or (mesh := self._mesh_of(anchor)) is None:
            return tie.may_follow
        if tie.topology is None or anchor.kind == "cap":
            return False
        if tie.witness is None:
            return anchor.kind != "point"  # The fingerprint of a cloud holds nothing but its count.
        return self._comparison(tie, anchor, mesh).keeps_order(*self._ends(tie, anchor))

    def in_place(self, same_element: bool) -> None:
        if not (rows := self._open()):
            return
        anchors = [replace(self.ties[row].anchor, object_id=self.heirs[row]) for row in rows]
        points = np.array([np.subtract(self.ties[row].anchor.position, self.ties[row].gap) for row in rows])
        for row, anchor in zip(rows, locate_anywhere(self.scene, anchors, points, same_element), strict=True):
            if anchor and not (same_element and self._has_slid(row, anchor)):
                self.found[row] = with_offset(self.scene, anchor)
        for row in rows:
            tie, heir = self.ties[row], self.heirs[row]
            if tie.anchor.kind == "cap" and heir is not None and self._has_same_extent(tie, heir):
                local = transform_points(
                    np.linalg.pinv(self.scene.world_from_object[heir]), tie.anchor.position
                )
                anchor = replace(tie.anchor, object_id=heir, weights=as_triple(local, "point"))
                self.found[row] = restored(self.scene, anchor)

    def moved_as_a_whole(self) -> None:
        """Look for the element where its object's transform, and any shift of its box, has taken it."""
        by_object: dict[int, list[int]] = {}
        for row in self._open():
            if (heir := self.heirs[row]) is not None and self.ties[row].witness and self.ties[row].may_follow:
                by_object.setdefault(heir, []).append(row)
        for heir, rows in by_object.items():
            if (shape := self.scene.shape_of(heir)) is None:
                continue
            ties = [self.ties[row] for row in rows]
            local = np.array([self._old_local_point(tie) for tie in ties])
            boxes = np.array([tie.witness.box for tie in ties if tie.witness])
            shifts = shape.bounds.mean(axis=0) - boxes.mean(axis=1)
            shifts[~same_boxes(boxes + shifts[:, None], shape.bounds)] = 0
            points = transform_points(self.scene.world_from_object[heir], local + shifts)
            located = locate(self.scene, heir, [tie.anchor for tie in ties], points, same_element=True)
            for row, tie, anchor in zip(rows, ties, located, strict=True):
                moved = anchor and by_number(
                    self.scene, structs.replace(tie, anchor=anchor, topology=None), heir
                )
                self.found[row] = moved and self._settled(moved)

    def _open(self) -> list[int]:
        return [row for row, anchor in enumerate(self.found) if anchor is None]

    def _settled(self, anchor: Anchor) -> Anchor:
        if not self.exact:
            return restored(self.scene, anchor)
        position = position_of(self.scene, anchor)
        return (
            anchor if position == anchor.position else replace(anchor, position=position, surface_point=None)
        )

    def _mesh_of(self, anchor: Anchor) -> Mesh | None:
        shape = self.scene.shape_of(anchor.object_id or 0)
        return shape if isinstance(shape, Mesh) else None

    def _comparison(self, tie: Tie, anchor: Anchor, mesh: Mesh) -> SampleComparison:
        assert tie.witness and anchor.object_id is not None
        key = id(tie.witness), anchor.object_id
        if key not in self._comparisons:
            self._comparisons[key] = SampleComparison(tie.witness, mesh)
        return self._comparisons[key]

    def _old_local_point(self, tie: Tie) -> Floats:
        assert tie.witness
        matrix = np.array(tie.witness.matrix)
        if id(tie.witness) not in self._inverses:
            self._inverses[id(tie.witness)] = np.linalg.pinv(matrix[:, :3])
        return self._inverses[id(tie.witness)] @ (np.subtract(tie.anchor.position, tie.gap) - matrix[:, 3])

    def _ends(self, tie: Tie, anchor: Anchor) -> tuple[Floats, Floats]:
        """The surface point in its object's coordinates: then, and now by its element's number."""
        return self._old_local_point(tie), np.array(local_point_of(self.scene, anchor))

    def _has_same_extent(self, tie: Tie, heir: int) -> bool:
        if tie.witness is None or (shape := self.scene.shape_of(heir)) is None:
            return False
        then = transform_points(np.vstack([tie.witness.matrix, (0, 0, 0, 1)]), tie.witness.box)
        now = transform_points(self.scene.world_from_object[heir], shape.bounds)
        return bool(same_boxes(np.sort(then, axis=0), np.sort(now, axis=0)))

    def _has_slid(self, row: int, found: Anchor) -> bool:
        """Whether a regular mesh has moved by whole cells, so that a neighbour lies where the element lay.

        While the indices stay the same, only elements of unconnected pieces can trade places.
        """
        tie, old = self.ties[row], self._numbered[row]
        if not (old and tie.may_follow and tie.topology and old.object_id == found.object_id):
            return False
        mesh = self._mesh_of(old)
        if mesh is None or old.kind != "triangle" or has_loose_elements(mesh):
            return False
        if tie.witness and same_boxes(np.array(tie.witness.box), mesh.bounds):
            return False
        first, last = sorted((old.element or 0, found.element or 0))
        return not has_separate_pieces(mesh.triangles[first : last + 1])
