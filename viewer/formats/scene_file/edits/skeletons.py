"""Edited joints. In a version 1 scene they moved what hangs from them, but no skin."""

from collections.abc import Iterable

import numpy as np

from viewer.formats.common.notices import notice
from viewer.geometry.arrays import Ints
from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh


def has_moved_skin(scene: Scene, objects: Iterable[int] | None = None) -> bool:
    """Whether a skin, or one of these objects, is not as its file stores it."""
    shapes = map(scene.shape_of, scene.skins if objects is None else objects)
    return any(isinstance(shape, Mesh) and shape.influences and shape.unposed for shape in shapes)


def put_joints_back(scene: Scene) -> None:
    """Show the scene as version 1 did: the joints return, and the objects on them stay where they are."""
    world, returned = scene.world_from_object.copy(), list[int]()
    for placed in scene.rigs:
        holders = [number for each in placed.rig.skinned for number in placed.objects[list(each.holders)]]
        if not has_moved_skin(scene, holders):
            continue
        nodes = _skeleton(scene, placed, holders)
        is_top = ~np.isin(scene.parents[placed.objects[nodes]], placed.objects[nodes])
        # A skeleton that was moved as a whole, together with its mesh, may stay.
        for chosen in (nodes[~is_top], nodes[is_top]):
            objects, rest = placed.objects[chosen], placed.rig.rest[chosen]
            is_edited = (scene.parent_from_object[objects] != rest).any(axis=(1, 2))
            if is_edited.any() and has_moved_skin(scene, holders):
                scene.set_transforms(objects[is_edited], rest[is_edited])
                returned += objects[is_edited].tolist()
        skeleton = set(placed.objects[nodes].tolist())
        for parent in skeleton:
            for child in scene.children_of(parent) - skeleton:
                if (scene.world_from_object[child] != world[child]).any():
                    scene.set_transforms(
                        child, np.linalg.pinv(scene.world_from_object[parent]) @ world[child]
                    )
    said = "Joints move their skin now, so those that this version 1 scene had moved were put back"
    scene.notices += notice(said, [f'"{scene.names[number]}"' for number in returned])


def _skeleton(scene: Scene, placed: PlacedRig, holders: list[int]) -> Ints:
    """The nodes of the joints, and those above them that hold no skin."""
    joints = [joint for each in placed.rig.skinned if each.skin for joint in placed.objects[each.skin.joints]]
    objects = _with_ancestors(scene, joints) - _with_ancestors(scene, holders)
    return np.flatnonzero(np.isin(placed.objects, list(objects)))


def _with_ancestors(scene: Scene, objects: list[int]) -> set[int]:
    found: set[int] = set()
    for number in objects:
        while number >= 0 and number not in found:
            found.add(number)
            number = scene.parents[number]
    return found
