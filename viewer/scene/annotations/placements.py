"""Where a model's file puts its objects, so that a user's own placement can be carried to a new file.

A file in another unit than the scene's keeps its own numbers, and the scale between the two lies in
the transforms of its roots. A *unit scale* is that factor for one object: 25.4 for every object of
an inch file in a scene in millimetres, and 1 for an object of no file.
"""

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.transforms import IDENTITY
from viewer.scene.annotations.parts import Parts, same_boxes


def in_scene_units(parent_from_object: Floats, own_scales: Floats, parent_scales: Floats) -> Floats:
    """The transforms (n, 4, 4) as they would be if every file were in the scene's unit."""
    matrices = np.array(parent_from_object, np.float64)
    matrices[:, :3, :3] /= (own_scales / parent_scales)[:, None, None]
    matrices[:, :3, 3] *= parent_scales[:, None]
    return matrices


def in_own_units(matrices: Floats, own_scales: Floats, parent_scales: Floats) -> Floats:
    """The inverse of `in_scene_units`."""
    parent_from_object = np.array(matrices, np.float64)
    parent_from_object[:, :3, :3] *= (own_scales / parent_scales)[:, None, None]
    parent_from_object[:, :3, 3] /= parent_scales[:, None]
    return parent_from_object


def rebased(matrices: Floats, old_frames: Floats, new_frames: Floats) -> Floats:
    """The transforms that keep objects where they were put, though their file has given them new origins.

    Frames (n, 2, 4, 4) are the transforms to the world of each object's parent and of itself, unedited.
    """
    matrices = np.array(matrices, np.float64)
    differs = (old_frames != new_frames).any(axis=(1, 2, 3))
    with np.errstate(over="ignore", invalid="ignore"):
        sizes = np.abs(np.linalg.det(new_frames[:, 0]) * np.linalg.det(old_frames[:, 1]))
    rows = np.flatnonzero(differs & (sizes > 0) & np.isfinite(sizes))
    old, new = old_frames[rows], new_frames[rows]
    matrices[rows] = (
        np.linalg.solve(new[:, 0], old[:, 0]) @ matrices[rows] @ np.linalg.solve(old[:, 1], new[:, 1])
    )
    matrices[rows, 3] = 0, 0, 0, 1
    return matrices


class Placements(Struct, frozen=True, eq=False):
    """Of a scene as it was last read or saved. It holds no mesh, so the undo history can keep it."""

    parts: Parts
    parents: Ints
    parent_from_object: Floats
    world_from_object: Floats
    unit_scales: Floats
    unedited: Floats
    """Each object's transform without the edits that a scene file makes to it, or NaN."""

    def frames(self, objects: Ints) -> Floats:
        parents = self.parents[objects]
        above = np.where((parents >= 0)[:, None, None], self.world_from_object[parents], IDENTITY)
        return np.stack([above, self.world_from_object[objects]], axis=1)

    def scales(self, objects: Ints) -> tuple[Floats, Floats]:
        """The unit scales of the objects, and of their parents."""
        parents = self.parents[objects]
        return self.unit_scales[objects], np.where(parents >= 0, self.unit_scales[parents], 1.0)

    def carried_to(self, new: "Placements", objects: Ints, heirs: Ints, matrices: Floats) -> Floats:
        """What these transforms mean for the objects' heirs. The file's own becomes the new file's."""
        carried = np.array(matrices, np.float64)
        rows = np.flatnonzero((objects < len(self.parents)) & (heirs >= 0) & (heirs < len(new.parents)))
        objects, heirs, given = objects[rows], heirs[rows], carried[rows]
        was, now = self.scales(objects), new.scales(heirs)
        rescaled = (np.array(was) != np.array(now)).any(axis=0)
        carried[rows[rescaled]] = in_own_units(in_scene_units(given, *was), *now)[rescaled]
        in_place = same_boxes(self.parts.boxes[objects], new.parts.boxes[heirs])
        carried[rows[in_place]] = rebased(
            given[in_place], self.frames(objects[in_place]), new.frames(heirs[in_place])
        )
        for then, later in ((self.unedited, new.unedited), (self.parent_from_object, new.parent_from_object)):
            same = (given == then[objects]).all(axis=(1, 2)) & ~np.isnan(later[heirs, 0, 0])
            carried[rows[same]] = later[heirs[same]]
        return carried
