"""The document that gives a scene back as it stands now."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from viewer.formats.scene_file.building import Recipe
from viewer.formats.scene_file.embedded import EmbeddedMesh, embed
from viewer.formats.scene_file.layout import ONLY_PART, is_merged, walk
from viewer.formats.scene_file.placement import paint_of, placement_fields
from viewer.formats.scene_file.schema import Document, Edit, Entry, Plane, View
from viewer.formats.spots import measured_spots, named_spots
from viewer.geometry.arrays import as_triple
from viewer.geometry.transforms import IDENTITY
from viewer.scene.camera import Camera
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.source import Snapshot
from viewer.scene.sphere import Sphere


def describe(scene: Scene, refer_to: Callable[[Path], str], camera: Camera | None = None) -> Document:
    """What was read keeps its entries, with the changes, and what was added since comes after them."""
    recipe = _recipe_of(scene)
    files = {file: refer_to(path) for file, path in recipe.files.items()}
    meshes = list(recipe.document.meshes)
    objects = _revised_entries(scene, recipe, files) + _added_entries(scene, meshes)
    view, up = camera or scene.camera, as_triple(scene.up, "up")
    return Document(
        schema=recipe.document.schema,
        version=1,
        unit=scene.unit,
        up=None if up == Y_UP else up,
        camera=View(view.eye, view.target, view.up, view.fov, view.ortho_height) if view else None,
        cull_backfaces=scene.cull_backfaces,
        sections=tuple(Plane(section.point, section.normal) for section in scene.sections),
        objects=tuple(objects),
        landmarks=named_spots(scene),
        measurements=measured_spots(scene),
        meshes=tuple(meshes),
    )


def _recipe_of(scene: Scene) -> Recipe:
    if scene.source is None:
        return Recipe(Document(version=1, objects=()), [], {}, {})
    if (model := scene.source.model) is None:
        return scene.source.recipe
    # Inline, the model's objects keep their names, paths and numbers, so the scene can stand for it.
    entry = Entry(file=model.name, inline=True)
    return Recipe(Document(version=1, objects=(entry,)), [0], {model.name: model}, {model.name: scene})


def _revised_entries(scene: Scene, recipe: Recipe, files: dict[str, str]) -> list[Entry]:
    if scene.source is None:
        return []
    tree = list(walk(recipe.document.objects))
    changes = _changes(scene, scene.source.as_read, recipe.firsts)
    if changes:
        _fix_inherited_colors(scene, tree, recipe, changes)
    children: dict[int, list[Entry]] = {}
    for index in reversed(range(len(tree))):
        entry, holder = tree[index]
        if index in changes:
            model = None if entry.file is None else recipe.models[entry.file]
            entry = _revised(entry, model, changes[index])
        if entry.file is not None and files[entry.file] != entry.file:
            entry = replace(entry, file=files[entry.file])
        if entry.children:
            entry = replace(entry, children=tuple(reversed(children.pop(index))))
        children.setdefault(holder, []).append(entry)
    return children.get(-1, [])[::-1]


Changes = dict[int, dict[int, dict[str, Any]]]
"""New values by key, for each object within the run of each entry."""


def _changes(scene: Scene, as_read: Snapshot, firsts: list[int]) -> Changes:
    changes: Changes = {}
    for column, key in (("parent_from_object", "matrix"), ("visible", "visible"), ("colors", "color")):
        if len(numbers := as_read.changed_objects(scene, column)):
            indices = (np.searchsorted(firsts, numbers, "right") - 1).tolist()
            values = getattr(scene, column)[numbers].tolist()
            for index, number, value in zip(indices, numbers.tolist(), values, strict=True):
                change = changes.setdefault(index, {}).setdefault(number - firsts[index], {})
                change[key] = paint_of(value) if key == "color" else value
    return changes


def _fix_inherited_colors(
    scene: Scene, tree: list[tuple[Entry, int]], recipe: Recipe, changes: Changes
) -> None:
    """In a file a colour passes down, and in a scene it does not: below a new one, state the others."""
    assert scene.source
    ends, below = [*recipe.firsts[1:], scene.source.as_read.count], set()
    for index, (entry, holder) in enumerate(tree):
        repainted = index in changes and not entry.inline and "color" in changes[index].get(0, ())
        if repainted or holder in below:
            below.add(index)
            for offset, rgba in enumerate(scene.colors[recipe.firsts[index] : ends[index]].tolist()):
                changes.setdefault(index, {}).setdefault(offset, {})["color"] = paint_of(rgba)


def _revised(entry: Entry, model: Scene | None, changes: dict[int, dict[str, Any]]) -> Entry:
    edits = {edit.part: edit for edit in entry.edits}
    for offset, change in changes.items():
        if offset == 0 and not entry.inline:
            entry = replace(entry, **_own_fields(change))
            if model is None or not is_merged(entry, model):
                continue
            if not edits and _is_plain(model):
                continue
            # The file has its own say on this object, which only an edit overrules exactly.
            if "matrix" in change:
                entry = replace(entry, **placement_fields(IDENTITY.tolist()))
            part = model.paths[0] if model.paths[0] in edits else ONLY_PART
        else:
            assert model is not None
            part = model.paths[offset - (not entry.inline)]
        edits[part] = replace(edits.get(part, Edit(part)), **change)
    return replace(entry, edits=tuple(edits.values()))


def _is_plain(model: Scene) -> bool:
    (only,) = model
    return only.visible and only.color is None and np.array_equal(only.transform, IDENTITY)


def _own_fields(change: dict[str, Any]) -> dict[str, Any]:
    return change | placement_fields(change["matrix"]) if "matrix" in change else change


def _added_entries(scene: Scene, meshes: list[EmbeddedMesh]) -> list[Entry]:
    """Flat and in their order, so that they keep their numbers. Appends the meshes that they need."""
    first = scene.source.as_read.count if scene.source else 0
    shapes: dict[int, dict[str, Any]] = {-1: {}}
    entries = []
    columns = (scene.parents, scene.shape_ids, scene.parent_from_object, scene.visible, scene.colors)
    rows = zip(scene.names[first:], *(column[first:].tolist() for column in columns), strict=True)
    paths = scene.paths if (scene.parents[first:] >= 0).any() else []
    for name, parent, shape_id, matrix, visible, rgba in rows:
        if shape_id not in shapes:
            shapes[shape_id] = _shape_fields(scene.shapes[shape_id], meshes)
        entries.append(
            Entry(
                str(name),
                None if parent < 0 else paths[parent],
                color=paint_of(rgba) or UNSET,
                visible=visible,
                **shapes[shape_id],
                **placement_fields(matrix),
            )
        )
    return entries


def _shape_fields(shape: Mesh | Sphere, meshes: list[EmbeddedMesh]) -> dict[str, Any]:
    if isinstance(shape, Sphere):
        return {"shape": "sphere", "radius": float(shape.radius)}
    meshes.append(embed(shape))
    return {"mesh": len(meshes) - 1}
