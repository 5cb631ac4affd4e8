"""Which object of another scene stands for each of this one, and what can be carried over to it."""

from dataclasses import replace

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.scene.annotations.anchoring import (
    detached,
    mapped_annotations,
    on_shape,
    position_of,
    surface_point_of,
)
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.comparing import same_topology
from viewer.scene.source import Snapshot


def counterparts(old_scene: Scene | Snapshot, new_scene: Scene) -> Ints:
    """Each old object's number in the new scene, or -1: by path, or a lone object to a lone object."""
    found = map(new_scene.number_at, old_scene.paths)
    heirs = np.array([-1 if number is None else number for number in found], np.int64)
    old, new = (np.flatnonzero(ids >= 0) for ids in (old_scene.shape_ids, new_scene.shape_ids))
    if len(old) == len(new) == 1:
        heirs[old] = new
    return heirs


def carry_annotations(old_scene: Scene, new_scene: Scene) -> None:
    """Give the new scene the old one's landmarks and measurements.

    Each anchor follows its point if the topology is the same, and else is detached where it was.
    """
    landmarks, measurements = old_scene.landmarks, old_scene.measurements
    heirs = counterparts(old_scene, new_scene).tolist() if landmarks or measurements else []
    alike: dict[int, bool] = {}

    def carried(anchor: Anchor) -> Anchor:
        if (number := anchor.object_id) is None:
            return anchor
        old, new = old_scene[number].shape, new_scene[heirs[number]].shape if heirs[number] >= 0 else None
        if number not in alike:
            alike[number] = same_topology(old, new)
        heir = on_shape(replace(anchor, object_id=heirs[number]), old, new) if alike[number] else None
        if heir is None or surface_point_of(new_scene, heir) is None:
            return detached(position_of(old_scene, anchor))
        position = position_of(new_scene, heir)
        return heir if position == heir.position else replace(heir, position=position, surface_point=None)

    new_scene.landmarks, new_scene.measurements = mapped_annotations(landmarks, measurements, carried)


def carry_selection(selection: Selection, old_scene: Scene, new_scene: Scene) -> Selection:
    """The same selection after a reload. Faces and vertices are dropped where the topology changed."""
    heirs = counterparts(old_scene, new_scene)
    if selection.mode != "object":
        for old in selection.objects.tolist():
            if heirs[old] >= 0 and not same_topology(old_scene[old].shape, new_scene[int(heirs[old])].shape):
                heirs[old] = -1
    objects = heirs[selection.keys >> 32]
    return Selection.of(selection.mode, objects[objects >= 0], selection.keys[objects >= 0] & 0xFFFFFFFF)


def take_over(scene: Scene, fresh: Scene) -> None:
    """Make a scene what `fresh` is, in place. Handles and the selection follow their objects."""
    with scene.lock:
        fresh.selection = carry_selection(scene.selection, scene, fresh)
        scene.replace_with(fresh, counterparts(scene, fresh))
