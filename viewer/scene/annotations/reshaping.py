"""The work on an object whose mesh a program replaces, by the same rule as when its file changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from viewer.scene.annotations.anchoring import anchors_of
from viewer.scene.annotations.counterparts import Correspondence, carry_annotations
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


@contextmanager
def work_carried_over(scene: "Scene", number: int, new: Shape | None) -> Iterator[None]:
    """Around the assignment. A mesh made by `with_vertices` is known to keep its order, and costs nothing."""
    old = scene.shape_of(number)
    is_other = isinstance(old, Mesh) and isinstance(new, Mesh) and old.topology is not new.topology
    if not (is_other and _has_work(scene, number)):
        yield
        return
    before = scene.copy()
    yield
    across = Correspondence(before, scene, np.where(scene.exists, np.arange(scene.row_count), -1))
    carry_annotations(before, scene, across)
    if len(before.selection):
        scene.selection = across.selection(before.selection)
    if number in before.element_masks:
        scene.set_hidden_elements(number, across.mask(number, before.element_masks[number]))


def _has_work(scene: "Scene", number: int) -> bool:
    if number in scene.element_masks or (
        scene.selection.mode != "object" and number in scene.selection.objects
    ):
        return True
    return any(anchor.object_id == number for anchor in anchors_of(scene.landmarks, scene.measurements))
