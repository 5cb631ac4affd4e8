"""Migrates a version 1 scene whose STEP files are now read with other names, or in their true unit."""

from pathlib import Path

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from viewer.formats.scene_file.expansion import walk
from viewer.formats.scene_file.origin import mapped_entries
from viewer.formats.scene_file.schema import Entry, FileFacts, PartEdit, SceneDocument
from viewer.scene.scene import Scene
from viewer.scene.units import conversion


def migrated(document: SceneDocument, files: dict[str, Path], models: dict[str, Scene]) -> SceneDocument:
    steps = [
        file for file, path in files.items() if path.suffix.lower() in (".step", ".stp") and len(models[file])
    ]
    if document.version > 1 or not steps:
        return document
    from viewer.formats.models.cad.former import was_read_in_millimetres

    misread = [
        file
        for file in steps
        if document.unit == "mm" != models[file].unit and was_read_in_millimetres(files[file])
    ]
    for file in steps:
        factor = conversion(models[file].unit, "mm") if file in misread else 1.0
        document = _with_present_paths(document, file, files[file], models[file], factor)
    if not misread:
        return document
    # Version 2 converts those, and is told to leave the others as they were.
    return replace(
        document, version=2, files={file: FileFacts("mm") for file in files if file not in misread}
    )


def _with_present_paths(
    document: SceneDocument, file: str, path: Path, model: Scene, factor: float
) -> SceneDocument:
    from viewer.formats.models.cad.former import former_parts

    edited = (edit.part for entry, _ in walk(document.objects) if entry.file == file for edit in entry.edits)
    if all(not part or model.number_at(part) is not None for part in edited):
        return document
    former = former_parts(path, model)

    def revised(entry: Entry) -> Entry:
        if entry.file != file:
            return entry
        edits: dict[str, PartEdit] = {}
        # A body's edit comes after its part's, since the two become one.
        for edit in sorted(entry.edits, key=lambda each: each.part.count("/")):
            if (part := former.get(edit.part)) is None:
                edits[edit.part] = edit
                continue
            edit = replace(edit, part=model.paths[part.number])
            if part.is_only_body:
                as_read = model.parent_from_object[part.number].copy()
                as_read[:3, 3] *= factor
                edit = _joined(edits.get(edit.part, PartEdit(edit.part)), edit, as_read.tolist())
            edits[edit.part] = edit
        return replace(entry, edits=tuple(edits.values()))

    return replace(document, objects=mapped_entries(document.objects, revised))


def _joined(part: PartEdit, body: PartEdit, as_read: list[list[float]]) -> PartEdit:
    return replace(
        part,
        matrix=(np.array(part.matrix or as_read) @ body.matrix).tolist() if body.matrix else part.matrix,
        visible=False if body.visible is False else part.visible,
        color=part.color if body.color is UNSET else body.color,
    )
