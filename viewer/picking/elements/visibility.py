"""Hiding and isolating selected faces or vertices, where the rest of their object stays as it is."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from viewer.geometry.arrays import Bools, Ints
from viewer.picking.elements.selections import by_object
from viewer.scene.connectivity.adjacency import adjacency_of
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.attributes import element_count
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS

Masks: TypeAlias = Mapping[int, Bools | None]
"""By object, what `Scene.set_hidden_elements` takes."""


def hide_selection(scene: Scene, selection: Selection) -> None:
    """A vertex takes with it each face, line and point that uses it."""
    if selection.mode == "object":
        scene.set_visible(selection.objects, False)
    for number, mask in masks_hiding(scene, selection).items():
        scene.set_hidden_elements(number, mask)


def isolate_selection(scene: Scene, selection: Selection) -> None:
    """Hides all else. Of vertices, there stays what has no corner but those."""
    scene.set_visible(objects := np.flatnonzero(scene.exists), isolated_objects(scene, selection)[objects])
    for number, mask in masks_isolating(scene, selection).items():
        scene.set_hidden_elements(number, mask)


def isolated_objects(scene: Scene, selection: Selection) -> Bools:
    """For each object, whether it or one below it has anything selected."""
    wanted, level = np.zeros(scene.row_count, bool), selection.objects
    while len(level):
        wanted[level] = True
        level = np.unique(scene.parents[level])
        level = level[level >= 0]
    return wanted


def masks_hiding(scene: Scene, selection: Selection) -> Masks:
    return {
        number: _selected_elements(mesh, selection, rows, whole=False)
        | scene.element_masks.get(number, False)
        for number, mesh, rows in by_object(scene, selection)
    }


def masks_isolating(scene: Scene, selection: Selection) -> Masks:
    masks = {}
    for number, mesh, rows in by_object(scene, selection):
        kept = _selected_elements(mesh, selection, rows, whole=True)
        # A few scattered vertices span no face, and would leave nothing to see.
        kept = kept if kept.any() else _selected_elements(mesh, selection, rows, whole=False)
        masks[number] = ~kept | scene.element_masks.get(number, False)
    if masks:  # A parent must stay visible for its children's sake.
        for number in np.flatnonzero(isolated_objects(scene, selection) & (scene.shape_ids >= 0)).tolist():
            if number not in masks and isinstance(shape := scene.shape_of(number), Mesh):
                masks[number] = np.ones(element_count(shape.topology), bool)
    return masks


def _selected_elements(mesh: Mesh, selection: Selection, rows: Ints, whole: bool) -> Bools:
    """Over triangles, lines and points. In vertex mode: those with all corners selected, or else with any."""
    if selection.mode == "face":
        chosen = np.zeros(element_count(mesh.topology), bool)
        chosen[rows] = True
        return chosen
    welded = adjacency_of(mesh).welded if len(mesh.triangles) else np.arange(len(mesh.vertices))
    vertices = np.zeros(len(mesh.vertices), bool)
    vertices[welded[rows]] = True
    vertices = vertices[welded]
    reduce = np.all if whole else np.any
    return np.concatenate([reduce(vertices[mesh.elements(kind)], axis=1) for kind in ELEMENT_KINDS])
