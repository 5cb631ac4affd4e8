"""Pickers for objects on their own: whole, whatever is cut, culled or hidden. The meshes keep their BVHs."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_lone_pickers: WeakKeyDictionary[Scene, dict[int, "Picker"]] = WeakKeyDictionary()


def picker_of_some(scene: Scene, objects: ArrayLike) -> "Picker":
    """Its objects are numbered in the order given."""
    from viewer.picking.picker import Picker

    numbers, apart = np.asarray(objects, np.int64), Scene()
    shapes = [scene.shapes[shape_id] for shape_id in scene.shape_ids[numbers]]
    apart.add_many(shapes, [""] * len(shapes), scene.world_from_object[numbers])
    return Picker(apart)


def picker_of_one(scene: Scene, number: int) -> "Picker":
    """It is kept, because a drag measures again at every frame."""
    known = _lone_pickers.setdefault(scene, {})
    if number not in known:
        known[number] = picker_of_some(scene, [number])
    alone = known[number].scene[0]
    alone.transform = scene.world_from_object[number]
    if alone.shape is not scene.shape_of(number):
        alone.shape = scene.shape_of(number)
    return known[number]
