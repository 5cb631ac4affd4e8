"""Which object and element of another scene stands for each of this one, and what can be carried over."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from viewer.geometry.arrays import Bools, Ints
from viewer.progress import give_way
from viewer.scene.annotations.anchoring import anchors_of, mapped_annotations
from viewer.scene.annotations.parts import Parts, has_namesakes, match_parts
from viewer.scene.annotations.renumbering import RowKind, keeps_rows, new_rows
from viewer.scene.annotations.retying import retie, ties_in
from viewer.scene.annotations.types import Anchor, Tie
from viewer.scene.selection import Selection
from viewer.scene.shapes.attributes import element_count
from viewer.scene.shapes.comparing import same_topology, topology_of
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


def counterparts(old: Parts, new: Parts, new_scene: "Scene") -> Ints:
    """Each old object's number in the new scene, or -1. A lone object stands for a lone object."""
    heirs = match_parts(old, new, new_scene.number_at)
    was, now = (np.flatnonzero(parts.exists & ~parts.is_group) for parts in (old, new))
    if len(was) == len(now) == 1:
        heirs[heirs == now[0]] = -1
        heirs[was] = now
    return heirs


def trusted(parts: Parts, scene: "Scene") -> Parts:
    """While a file is missing, what hangs under its objects is not in its place."""
    return parts.without_places() if scene.source and scene.source.is_incomplete else parts


class Correspondence:
    """Between a scene and the one that replaces it. It holds both, so it should not be kept."""

    def __init__(self, old: "Scene", new: "Scene", heirs: Ints | None = None) -> None:
        self.old, self.new = old, new
        self.heirs = counterparts(trusted(Parts.of(old), old), Parts.of(new), new) if heirs is None else heirs
        self._tie_of = ties_in(old)
        self._rows = cache(self._find_rows)
        self._is_alike = cache(self._has_same_topology)

    def anchors(self, anchors: Iterable[Anchor]) -> Mapping[int, Anchor]:
        """What becomes of each, by its `id`. Those that were detached attach again if they can."""
        carried = {id(anchor): anchor for anchor in anchors}
        tied = [(anchor, tie) for anchor in carried.values() if (tie := self._tie_of(anchor))]
        pairs = [self._with_heir(anchor, tie) for anchor, tie in tied]
        found = retie(self.new, [tie for tie, _ in pairs], [heir for _, heir in pairs], exact=True)
        for (anchor, tie), now in zip(tied, found, strict=True):
            if now.detached:
                is_unique = tie.may_follow and not (anchor.tie is None and has_namesakes(self.old, tie.path))
                now = replace(now, tie=structs.replace(tie, may_follow=is_unique))
            carried[id(anchor)] = now
        return carried

    def selection(self, selection: Selection) -> Selection:
        """Without the objects, faces and vertices that cannot be found again."""
        objects, rows = self.heirs[selection.keys >> 32], selection.keys & 0xFFFFFFFF
        if selection.mode != "object":
            changed = self._with_changed_mesh(selection.objects)
            runs = np.searchsorted(selection.keys >> 32, [changed, changed + 1])
            for number, start, end in zip(changed.tolist(), *runs.tolist(), strict=True):
                found = self._rows(number, "triangle" if selection.mode == "face" else "vertex")
                rows[start:end] = -1 if found is None else found[rows[start:end]]
        kept = (objects >= 0) & (rows >= 0)
        return Selection.of(selection.mode, objects[kept], rows[kept])

    def mask(self, number: int, mask: Bools) -> Bools | None:
        """An object's hidden elements on its heir, or None if none of them is found."""
        old, new = self._meshes(number)
        if old is None or new is None or len(mask) != element_count(old.topology):
            return None
        carried = np.zeros(element_count(new.topology), bool)
        for kind in ELEMENT_KINDS:
            chosen = mask[old.first_element(kind) :][: len(old.elements(kind))]
            if chosen.any() and (rows := self._rows(number, kind)) is not None:
                carried[new.first_element(kind) + rows[chosen & (rows >= 0)]] = True
        return carried if carried.any() else None

    def keeps_element(self, anchor: Anchor) -> bool:
        """Whether an anchor's object and element have the numbers that they had."""
        now = self.anchors([anchor])[id(anchor)]
        return (now.object_id, now.element, now.weights) == (anchor.object_id, anchor.element, anchor.weights)

    def _with_heir(self, anchor: Anchor, tie: Tie) -> tuple[Tie, int | None]:
        if (number := anchor.object_id) is None:
            is_sure = tie.may_follow and not has_namesakes(self.new, tie.path)
            return structs.replace(tie, may_follow=is_sure), None if tie.path is None else self.new.number_at(
                tie.path
            )
        old, new = self._meshes(number)
        if (
            old
            and new
            and anchor.element is not None
            and anchor.kind in ELEMENT_KINDS
            and self._is_alike(number)
        ):
            # A deforming polygon may be split along other diagonals, which only its own triangles feel.
            corners = (mesh.elements(anchor.kind)[anchor.element] for mesh in (old, new))
            if tie.topology != topology_of(new) and np.array_equal(*corners):
                tie = structs.replace(tie, topology=topology_of(new))
        return tie, None if self.heirs[number] < 0 else int(self.heirs[number])

    def _meshes(self, number: int) -> tuple[Mesh | None, Mesh | None]:
        give_way()  # Each loop over thousands of objects comes through here.
        old = self.old.shape_of(number)
        new = None if self.heirs[number] < 0 else self.new.shape_of(self.heirs[number])
        return old if isinstance(old, Mesh) else None, new if isinstance(new, Mesh) else None

    def _with_changed_mesh(self, numbers: Ints) -> Ints:
        """Of the objects that have heirs. The instances of a mesh are compared once."""
        numbers = numbers[self.heirs[numbers] >= 0]
        old_shapes, new_shapes = self.old.shape_ids[numbers], self.new.shape_ids[self.heirs[numbers]]
        pairs = old_shapes.astype(np.int64) << 32 | new_shapes + 1
        _, firsts, kinds = np.unique(pairs, return_index=True, return_inverse=True)
        is_kept = np.array([keeps_rows(*self._meshes(number)) for number in numbers[firsts].tolist()], bool)
        return numbers[~is_kept[kinds]]

    def _has_same_topology(self, number: int) -> bool:
        return same_topology(*self._meshes(number))

    def _find_rows(self, number: int, kind: RowKind) -> Ints | None:
        old, new = self._meshes(number)
        if old is None or new is None:
            return None
        matrices = self.old.world_from_object[number], self.new.world_from_object[self.heirs[number]]
        return new_rows(old, new, kind, *matrices)


def carry_annotations(old_scene: "Scene", new_scene: "Scene", across: Correspondence | None = None) -> None:
    """Give the new scene the old one's landmarks and measurements. Each anchor stays, follows or detaches."""
    work = old_scene.landmarks, old_scene.measurements
    anchors = list(anchors_of(*work))
    carried = (across or Correspondence(old_scene, new_scene)).anchors(anchors) if anchors else {}
    new_scene.landmarks, new_scene.measurements = mapped_annotations(*work, lambda each: carried[id(each)])


def take_over(scene: "Scene", fresh: "Scene", across: Correspondence | None = None) -> None:
    """Make a scene what `fresh` is, in place. Handles and the selection follow their objects."""
    with scene.lock:
        across = across or Correspondence(scene, fresh)
        fresh.selection = across.selection(scene.selection)
        scene.replace_with(fresh, across.heirs)
