"""The document that gives a scene back as it stands now."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from viewer.formats.anchors.stored import AnchorWriter
from viewer.formats.scene_file.edits.changes import (
    Changes,
    changes_since,
    naming_before_changes,
    stored_changes,
)
from viewer.formats.scene_file.edits.hidden import stored_hidden
from viewer.formats.scene_file.edits.parts import describe_parts
from viewer.formats.scene_file.edits.poses import stored_morphs, stored_poses
from viewer.formats.scene_file.edits.skeletons import has_moved_skin
from viewer.formats.scene_file.embedded import embed, mesh_of
from viewer.formats.scene_file.expansion import ONLY_PART, is_merged, walk
from viewer.formats.scene_file.file_units import unit_facts
from viewer.formats.scene_file.origin import SceneOrigin, mapped_entries, origin_of
from viewer.formats.scene_file.placement import paint_of, placement_fields
from viewer.formats.scene_file.schema import (
    Entry,
    FileFacts,
    ObjectChange,
    PartEdit,
    Plane,
    SceneDocument,
    StoredCamera,
    StoredColoring,
    StoredComparison,
)
from viewer.geometry.arrays import Floats, Ints, as_triple
from viewer.geometry.transforms import IDENTITY
from viewer.scene.annotations.placements import in_scene_units
from viewer.scene.camera import Camera
from viewer.scene.comparison import underived
from viewer.scene.objects.paths import REMOVED, Naming
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.source import Snapshot, unit_scales_of
from viewer.scene.units import metres_in

_DEEPEST_BY_PATH = 16
"""A deeper parent is named by its entry's index, as paths add up to the square of the depth."""


def describe(scene: Scene, refer_to: Callable[[Path], str], camera: Camera | None = None) -> SceneDocument:
    """What was read keeps its entries, with the changes, and what was added since comes after them."""
    origin = origin_of(scene)
    base = scene.source.as_read if scene.source else Snapshot(Scene())
    meshes: dict[Mesh, int] = {}

    def index_of(mesh: Mesh) -> int:
        return meshes.setdefault(mesh, len(meshes))

    naming, changes, scales = (
        naming_before_changes(base, scene),
        changes_since(base, scene),
        unit_scales_of(scene),
    )
    parents = np.maximum(naming.parents, -1)
    matrices = in_scene_units(scene.parent_from_object, scales[:-1], scales[parents])
    objects = _revised_entries(scene, origin, matrices, index_of) + _added_entries(
        scene, base, naming, matrices, index_of
    )
    # With no known unit, nothing would say how the files were converted.
    unit = base.settings["unit"] if origin.factors and metres_in(scene.unit) is None else scene.unit
    facts = _file_facts(origin, unit, objects, _named_objects(origin, base, changes, parents))
    files = {file: refer_to(path) for file, path in origin.files.items()}
    if any(file != name for file, name in files.items()):
        objects = list(
            mapped_entries(objects, lambda entry: replace(entry, file=entry.file and files[entry.file]))
        )
    waiting = origin.as_stored or SceneDocument(version=1, objects=())
    writer = AnchorWriter(scene, evidence=True if facts or changes or scene.element_masks else None)
    pair = scene.comparison
    view, up = camera or scene.camera, as_triple(scene.up, "up")
    document = SceneDocument(
        schema=origin.document.schema,
        version=2,
        unit=unit,
        readout_unit=scene.readout_unit,
        up=None if up == Y_UP else up,
        camera=_stored_camera(view) if view else None,
        cull_backfaces=scene.cull_backfaces,
        coloring=StoredColoring(**asdict(scene.coloring)) if scene.coloring else None,
        comparison=(
            pair
            and StoredComparison(
                scene.paths[pair.scan], scene.paths[pair.reference], pair.tolerance, pair.reach
            )
        )
        or waiting.comparison,
        point_size=None if scene.point_size == 1 else scene.point_size,
        sections=tuple(Plane(section.point, section.normal, section.cap) for section in scene.sections),
        objects=tuple(objects),
        changes=stored_changes(changes, naming, index_of) + _waiting_changes(waiting, index_of),
        poses=waiting.poses + stored_poses(scene),
        morphs=waiting.morphs + stored_morphs(scene),
        landmarks=writer.landmarks(),
        measurements=writer.measurements(),
        hidden=stored_hidden(scene, writer) + tuple(replace(each, surface=None) for each in waiting.hidden),
        files={files[file]: each for file, each in facts.items()},
        parts=writer.parts([pair.scan, pair.reference] if pair else []),
        surfaces=writer.surfaces(),
        meshes=tuple(map(embed, meshes)),
    )
    if document.needs_version_2 or has_moved_skin(scene):
        return document
    return replace(document, version=1, unit=UNSET if unit is None else unit)  # Older releases open it too.


def _named_objects(origin: SceneOrigin, base: Snapshot, changes: Changes, parents: Ints) -> set[int]:
    """The objects as read that a change or a `parent` names by path."""
    tree = zip(walk(origin.document.objects), origin.firsts, strict=True)
    children = [first for (entry, _), first in tree if isinstance(entry.parent, str) and first < base.count]
    named = {*changes, *(each.get("parent", -1) for each in changes.values())}
    named |= {*parents[children].tolist(), *parents[base.count :].tolist()}
    return {number for number in named if 0 <= number < base.count}


def _file_facts(
    origin: SceneOrigin, unit: str | None, entries: Sequence[Entry], named: set[int]
) -> dict[str, FileFacts]:
    parts, stored = describe_parts(origin, entries, named), origin.document.files
    # What a missing file states is not known, so a version 1 scene must go on saying how it is read.
    unknown = FileFacts(unit) if origin.document.version == 1 and metres_in(unit) else FileFacts()
    facts = {
        file: stored.get(file, unknown)
        if file in origin.missing
        else replace(unit_facts(origin, file, unit), parts=parts.get(file, ()))
        for file in origin.files
    }
    return {file: each for file, each in facts.items() if each != FileFacts()}


def _waiting_changes(stored: SceneDocument, index_of: Callable[[Mesh], int]) -> tuple[ObjectChange, ...]:
    """Those to the objects of missing files."""
    return tuple(
        replace(each, mesh=index_of(mesh_of(stored.meshes[each.mesh])))
        if isinstance(each.mesh, int)
        else each
        for each in stored.changes
    )


def _revised_entries(
    scene: Scene, origin: SceneOrigin, matrices: Floats, index_of: Callable[[Mesh], int]
) -> list[Entry]:
    if scene.source is None:
        return []
    tree = list(walk(origin.document.objects))
    changes = _column_edits(scene, scene.source.as_read, origin.firsts, matrices)
    if changes:
        _fix_inherited_colors(scene, tree, origin, changes)
    as_read, children = scene.source.as_read, dict[int, list[Entry]]()
    # A mesh that was removed or replaced leaves the file.
    embedded = {
        index: index_of(mesh)
        for index, ((entry, _), number) in enumerate(zip(tree, origin.firsts, strict=True))
        if entry.mesh is not None
        and isinstance(mesh := underived(scene.shape_of(number)), Mesh)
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
        if (
            isinstance(entry.parent, str)
            and (first := origin.firsts[index]) < as_read.count
            and entry.file not in origin.missing
        ):
            parent = as_read.columns["parents"][first]
            entry = entry if parent < 0 else replace(entry, parent=as_read.naming.paths[parent])
        if entry.children:
            entry = replace(entry, children=tuple(reversed(children.pop(index))))
        children.setdefault(holder, []).append(entry)
    return children.get(-1, [])[::-1]


ColumnEdits = dict[int, dict[int, dict[str, Any]]]
"""New values by key, for each object within the run of each entry."""


def _column_edits(scene: Scene, as_read: Snapshot, firsts: list[int], matrices: Floats) -> ColumnEdits:
    changes: ColumnEdits = {}
    for column, key in (("parent_from_object", "matrix"), ("visible", "visible"), ("paints", "color")):
        if len(numbers := as_read.changed_objects(scene, column)):
            indices = (np.searchsorted(firsts, numbers, "right") - 1).tolist()
            values = (matrices if key == "matrix" else getattr(scene, column))[numbers].tolist()
            for index, number, value in zip(indices, numbers.tolist(), values, strict=True):
                change = changes.setdefault(index, {}).setdefault(number - firsts[index], {})
                change[key] = paint_of(value) if key == "color" else value
    return changes


def _fix_inherited_colors(
    scene: Scene, tree: list[tuple[Entry, int]], origin: SceneOrigin, changes: ColumnEdits
) -> None:
    """In a file a colour passes down, and in a scene it does not: below a new one, state the others."""
    assert scene.source
    ends, below = [*origin.firsts[1:], scene.source.as_read.count], set()
    for index, (entry, holder) in enumerate(tree):
        repainted = index in changes and not entry.inline and "color" in changes[index].get(0, ())
        if repainted or holder in below:
            below.add(index)
            for offset, paint in enumerate(scene.paints[origin.firsts[index] : ends[index]].tolist()):
                changes.setdefault(index, {}).setdefault(offset, {})["color"] = paint_of(paint)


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
            if entry.inline and model and _row_count(model) == 1 and part not in edits:
                part = ONLY_PART
        edits[part] = replace(edits.get(part, PartEdit(part)), **change)
    return replace(entry, edits=tuple(edits.values()))


def _row_count(model: Scene) -> int:
    return model.source.as_read.count if model.source and model.source.model else len(model)


def _is_plain(model: Scene) -> bool:
    (only,) = model
    return (
        only.visible and only.color is None and only.opacity == 1 and np.array_equal(only.transform, IDENTITY)
    )


def _own_fields(change: dict[str, Any]) -> dict[str, Any]:
    return change | placement_fields(change["matrix"]) if "matrix" in change else change


def _added_entries(
    scene: Scene, base: Snapshot, naming: Naming, matrices: Floats, index_of: Callable[[Mesh], int]
) -> list[Entry]:
    """Flat and in their order, so that they keep their numbers."""
    first, entries = base.count, list[Entry]()
    columns = (scene.shape_ids, matrices, scene.visible, scene.paints)
    rows = zip(
        scene.names[first:], naming.parents[first:], *(each[first:].tolist() for each in columns), strict=True
    )
    indices: dict[int, int] = {}
    earlier = len(origin_of(scene).firsts)
    for number, (name, parent, shape_id, matrix, visible, paint) in enumerate(rows, first):
        if parent != REMOVED:
            indices[number] = earlier + len(entries)
            by_index = parent in indices and scene.depths[parent] >= _DEEPEST_BY_PATH
            entries.append(
                Entry(
                    str(name),
                    None if parent < 0 else indices[parent] if by_index else naming.paths[parent],
                    color=paint_of(paint) or UNSET,
                    visible=visible,
                    **({} if shape_id < 0 else _shape_fields(underived(scene.shapes[shape_id]), index_of)),
                    **placement_fields(matrix),
                )
            )
    return entries


def _shape_fields(shape: Mesh | Sphere, index_of: Callable[[Mesh], int]) -> dict[str, Any]:
    if isinstance(shape, Sphere):
        return {"shape": "sphere", "radius": float(shape.radius)}
    return {"mesh": index_of(shape)}


def _stored_camera(camera: Camera) -> StoredCamera:
    if camera.is_plain:
        return StoredCamera(camera.eye, camera.target, camera.up, camera.fov, camera.ortho_height)
    return StoredCamera(**asdict(camera))
