"""Migrates a version 1 scene whose STEP files are now read with other names, or in their true unit."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from viewer.formats.scene_file.expansion import walk
from viewer.formats.scene_file.origin import mapped_entries
from viewer.formats.scene_file.schema import Entry, FileFacts, PartEdit, SceneDocument
from viewer.scene.scene import Scene
from viewer.scene.units import conversion

if TYPE_CHECKING:
    from viewer.formats.models.cad.former import FormerPart


def migrated(
    document: SceneDocument, files: dict[str, Path], models: dict[str, Scene]
) -> tuple[SceneDocument, dict[str, dict[str, int]]]:
    """Also gives, for each file, the numbers of its parts by the former paths that a `parent` may name."""
    steps = [
        file for file, path in files.items() if path.suffix.lower() in (".step", ".stp") and len(models[file])
    ]
    if document.version > 1 or not steps:
        return document, {}
    from viewer.formats.models.cad.former import former_parts, was_read_in_millimetres

    misread = [
        file
        for file in steps
        if document.unit == "mm" != models[file].unit and was_read_in_millimetres(files[file])
    ]
    renamed = {}
    for file in steps:
        if _names_former_paths(document, file, models[file]):
            former = former_parts(files[file], models[file])
            factor = conversion(models[file].unit, "mm") if file in misread else 1.0
            document = _with_present_paths(document, file, former, models[file], factor)
            renamed[file] = {path: part.number for path, part in former.items()}
    if not misread:
        return document, renamed
    # Version 2 converts those, and is told to leave the others as they were.
    return replace(
        document, version=2, files={file: FileFacts("mm") for file in files if file not in misread}
    ), renamed


def _names_former_paths(document: SceneDocument, file: str, model: Scene) -> bool:
    """Whether it may. Finding them takes as long as reading the file again."""
    entries = [entry for entry, _ in walk(document.objects)]
    edited = [edit.part for entry in entries if entry.file == file for edit in entry.edits if edit.part]
    # A parent's path starts with that of the file's own object, unless the file is inline.
    parents = [entry.parent.split("/") for entry in entries if isinstance(entry.parent, str)]
    return any(model.number_at(part) is None for part in edited) or any(
        all(model.number_at("/".join(names[start:])) is None for start in range(len(names)))
        for names in parents
    )


def _with_present_paths(
    document: SceneDocument, file: str, former: "dict[str, FormerPart]", model: Scene, factor: float
) -> SceneDocument:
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
