"""The document that gives a scene back as it stands now."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from viewer.formats.anchors.stored import stored_landmarks, stored_measurements
from viewer.formats.scene_file.building import Origin
from viewer.formats.scene_file.changes import changes_since, naming_before_changes, stored_changes
from viewer.formats.scene_file.embedded import embed
from viewer.formats.scene_file.expansion import ONLY_PART, is_merged, walk
from viewer.formats.scene_file.placement import paint_of, placement_fields
from viewer.formats.scene_file.schema import Entry, PartEdit, Plane, SceneDocument, StoredCamera
from viewer.geometry.arrays import as_triple
from viewer.geometry.transforms import IDENTITY
from viewer.scene.camera import Camera
from viewer.scene.paths import REMOVED, Naming
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.shapes.attributes import is_data
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.source import Snapshot


def describe(scene: Scene, refer_to: Callable[[Path], str], camera: Camera | None = None) -> SceneDocument:
    """What was read keeps its entries, with the changes, and what was added since comes after them."""
    origin = _origin_of(scene)
    files = {file: refer_to(path) for file, path in origin.files.items()}
    base = scene.source.as_read if scene.source else Snapshot(Scene())
    meshes: dict[Mesh, int] = {}

    def index_of(mesh: Mesh) -> int:
        return meshes.setdefault(mesh, len(meshes))

    naming = naming_before_changes(base, scene)
    objects = _revised_entries(scene, origin, files, index_of) + _added_entries(scene, base, naming, index_of)
    changes = stored_changes(changes_since(base, scene), naming, index_of)
    has_data = any(any(map(is_data, mesh.attributes)) for mesh in meshes)
    view, up = camera or scene.camera, as_triple(scene.up, "up")
    return SceneDocument(
        schema=origin.document.schema,
        version=2 if changes or has_data else 1,  # The lowest that holds it, which older releases open too.
        unit=scene.unit,
        up=None if up == Y_UP else up,
        camera=StoredCamera(view.eye, view.target, view.up, view.fov, view.ortho_height) if view else None,
        cull_backfaces=scene.cull_backfaces,
        sections=tuple(Plane(section.point, section.normal) for section in scene.sections),
        objects=tuple(objects),
        changes=changes,
        landmarks=stored_landmarks(scene),
        measurements=stored_measurements(scene),
        meshes=tuple(map(embed, meshes)),
    )


def _origin_of(scene: Scene) -> Origin:
    if scene.source is None:
        return Origin(SceneDocument(version=1, objects=()), [], {}, {})
    if (model := scene.source.model) is None:
        return scene.source.origin
    # Inline, the model's objects keep their names, paths and numbers, so the scene can stand for it.
    entry = Entry(file=model.name, inline=True)
    return Origin(SceneDocument(version=1, objects=(entry,)), [0], {model.name: model}, {model.name: scene})


def _revised_entries(
    scene: Scene, origin: Origin, files: dict[str, str], index_of: Callable[[Mesh], int]
) -> list[Entry]:
    if scene.source is None:
        return []
    tree = list(walk(origin.document.objects))
    changes = _column_edits(scene, scene.source.as_read, origin.firsts)
    if changes:
        _fix_inherited_colors(scene, tree, origin, changes)
    as_read, children = scene.source.as_read, dict[int, list[Entry]]()
    # A mesh that was removed or replaced leaves the file.
    embedded = {
        index: index_of(mesh)
        for index, ((entry, _), number) in enumerate(zip(tree, origin.firsts, strict=True))
        if entry.mesh is not None
        and isinstance(mesh := scene.shape_of(number), Mesh)
        and mesh is as_read.shapes[as_read.shape_ids[number]]
    }
    for index in reversed(range(len(tree))):
        entry, holder = tree[index]
        if index in changes:
            model = None if entry.file is None else origin.models[entry.file]
            paths = as_read.naming.paths if model is scene else model.paths if model else ()
            entry = _revised(entry, model, paths, changes[index])
        if entry.mesh is not None:
            entry = replace(entry, mesh=embedded.get(index))
        if entry.file is not None and files[entry.file] != entry.file:
            entry = replace(entry, file=files[entry.file])
        if entry.children:
            entry = replace(entry, children=tuple(reversed(children.pop(index))))
        children.setdefault(holder, []).append(entry)
    return children.get(-1, [])[::-1]


ColumnEdits = dict[int, dict[int, dict[str, Any]]]
"""New values by key, for each object within the run of each entry."""


def _column_edits(scene: Scene, as_read: Snapshot, firsts: list[int]) -> ColumnEdits:
    changes: ColumnEdits = {}
    for column, key in (("parent_from_object", "matrix"), ("visible", "visible"), ("colors", "color")):
        if len(numbers := as_read.changed_objects(scene, column)):
            indices = (np.searchsorted(firsts, numbers, "right") - 1).tolist()
            values = getattr(scene, column)[numbers].tolist()
            for index, number, value in zip(indices, numbers.tolist(), values, strict=True):
                change = changes.setdefault(index, {}).setdefault(number - firsts[index], {})
                change[key] = paint_of(value) if key == "color" else value
    return changes


def _fix_inherited_colors(
    scene: Scene, tree: list[tuple[Entry, int]], origin: Origin, changes: ColumnEdits
) -> None:
    """In a file a colour passes down, and in a scene it does not: below a new one, state the others."""
    assert scene.source
    ends, below = [*origin.firsts[1:], scene.source.as_read.count], set()
    for index, (entry, holder) in enumerate(tree):
        repainted = index in changes and not entry.inline and "color" in changes[index].get(0, ())
        if repainted or holder in below:
            below.add(index)
            for offset, rgba in enumerate(scene.colors[origin.firsts[index] : ends[index]].tolist()):
                changes.setdefault(index, {}).setdefault(offset, {})["color"] = paint_of(rgba)


def _revised(
    entry: Entry, model: Scene | None, paths: Sequence[str], changes: dict[int, dict[str, Any]]
) -> Entry:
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
            part = paths[0] if paths[0] in edits else ONLY_PART
        else:
            part = paths[offset - (not entry.inline)]
        edits[part] = replace(edits.get(part, PartEdit(part)), **change)
    return replace(entry, edits=tuple(edits.values()))


def _is_plain(model: Scene) -> bool:
    (only,) = model
    return only.visible and only.color is None and np.array_equal(only.transform, IDENTITY)


def _own_fields(change: dict[str, Any]) -> dict[str, Any]:
    return change | placement_fields(change["matrix"]) if "matrix" in change else change


def _added_entries(
    scene: Scene, base: Snapshot, naming: Naming, index_of: Callable[[Mesh], int]
) -> list[Entry]:
    """Flat and in their order, so that they keep their numbers."""
    first, entries = base.count, []
    columns = (scene.shape_ids, scene.parent_from_object, scene.visible, scene.colors)
    rows = zip(
        scene.names[first:], naming.parents[first:], *(each[first:].tolist() for each in columns), strict=True
    )
    for name, parent, shape_id, matrix, visible, rgba in rows:
        if parent != REMOVED:
            entries.append(
                Entry(
                    str(name),
                    None if parent < 0 else naming.paths[parent],
                    color=paint_of(rgba) or UNSET,
                    visible=visible,
                    **({} if shape_id < 0 else _shape_fields(scene.shapes[shape_id], index_of)),
                    **placement_fields(matrix),
                )
            )
    return entries


def _shape_fields(shape: Mesh | Sphere, index_of: Callable[[Mesh], int]) -> dict[str, Any]:
    if isinstance(shape, Sphere):
        return {"shape": "sphere", "radius": float(shape.radius)}
    return {"mesh": index_of(shape)}
