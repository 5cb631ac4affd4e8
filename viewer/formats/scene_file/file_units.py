"""Which unit each file of a scene is in, and setting that."""

import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import UNSET, structs

from viewer.formats.common.atomic import PathLike
from viewer.formats.common.notices import Outcome, notice
from viewer.formats.scene_file.expansion import is_merged, walk
from viewer.formats.scene_file.origin import SceneOrigin, mapped_entries, origin_of
from viewer.formats.scene_file.placement import placements
from viewer.formats.scene_file.schema import Entry, FileFacts, SceneDocument
from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import box_of, diagonal_of
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot, unit_scales_of
from viewer.scene.units import conversion, metres_in, parse_unit, unit_name

UNSTATED = "No unit is stated"


def settle_units(
    document: SceneDocument, models: dict[str, Scene]
) -> tuple[str | None, dict[str, float], list[str]]:
    """The scene's unit, the factor of each file that is in another, and what the user should know of that."""
    scene_unit = None if document.unit is UNSET else document.unit
    if document.version == 1:
        unconverted = [
            f"{_name(file)} says {model.unit}, but this version 1 scene reads it as {scene_unit}"
            for file, model in models.items()
            if conversion(model.unit, scene_unit) != 1
        ]
        return scene_unit, {}, notice(Outcome.UNIT, unconverted)
    facts = {file: document.files.get(file, FileFacts()) for file in models}
    units = {file: unit_taken(facts[file], model) for file, model in models.items()}
    if document.unit is UNSET:
        scene_unit = next(filter(None, units.values()), None)
    factors = {file: factor for file, unit in units.items() if (factor := conversion(unit, scene_unit)) != 1}
    converted = [f"{_name(file)} ({units[file]})" for file in factors if not facts[file].unit]
    notices = notice(f"Converted to {scene_unit}", converted)
    if document.unit is UNSET and scene_unit:
        unstated = [_name(file) for file, unit in units.items() if not unit and len(models[file])]
        notices += notice(f"{UNSTATED}, so {scene_unit} is assumed", unstated)
    return scene_unit, factors, notices


def unit_taken(facts: FileFacts, model: Scene) -> str | None:
    """What the file states, unless the user has corrected that and the correction still applies."""
    restated = conversion(facts.stated_unit, model.unit)
    is_as_corrected = restated == 1 and (facts.stated_unit or not model.unit or facts.size is None)
    if facts.unit is None or is_as_corrected:
        return facts.unit or model.unit
    # An export in another unit has other numbers, and the old fault. One with the old numbers has mended it.
    metres = metres_in(facts.unit)
    if metres and facts.size and math.isclose(_size_of(Snapshot(model)), facts.size * restated, rel_tol=0.25):
        return unit_name(metres / restated) if restated != 1 else model.unit
    return model.unit


def unit_facts(origin: SceneOrigin, file: str, scene_unit: str | None) -> FileFacts:
    """What a scene file must say for this file to be converted as it is now."""
    stated, taken = origin.stated_unit(file), _unit_of(origin, file, scene_unit)
    if conversion(stated or scene_unit, taken) == 1:
        return FileFacts(stated_unit=stated if metres_in(stated) and metres_in(scene_unit) else None)
    return FileFacts(taken, stated, _size_of(origin.model_as_read(file)))


def with_units_as_read(origin: SceneOrigin, document: SceneDocument) -> SceneDocument:
    """A version 1 document cannot tell that a model's unit has changed, but a scene that was open can."""
    earlier = origin.as_stored
    if (
        document.version > 1
        or earlier is None
        or not metres_in(earlier.unit or None)
        or earlier.unit != document.unit
    ):
        return document
    unconverted, files = structs.replace(origin, factors={}), origin.files.keys() - origin.missing
    facts = earlier.files or {file: unit_facts(unconverted, file, earlier.unit or None) for file in files}
    added = {entry.file: FileFacts(earlier.unit or None) for entry, _ in walk(document.objects) if entry.file}
    return structs.replace(document, version=2, files=added | facts)


def file_units(scene: Scene) -> dict[Path, str | None]:
    """The unit that each of the scene's own files is taken to be in."""
    origin = origin_of(scene)
    return {
        path: _unit_of(origin, file, scene.unit)
        for file, path in origin.files.items()
        if file not in origin.missing
    }


def names_the_scene_unit(scene: Scene) -> bool:
    """Whether setting a file's unit only says what the coordinates mean, as the scene has no other unit."""
    origin = origin_of(scene)
    is_alone = len(origin.firsts) == len(origin.files) == 1 and not origin.factors
    return is_alone or metres_in(scene.unit) is None


def set_file_unit(scene: Scene, file: PathLike, unit: str) -> None:
    """Say which unit one of the scene's files is in, by its path or its name. Raises ValueError.

    Among other files its objects are scaled to fit. Alone, its numbers stay and the scene takes the unit.
    """
    unit, named = parse_unit(unit), files_named(origin_of(scene).files, file)
    with scene.lock:
        if names_the_scene_unit(scene):
            scene.unit = unit
            return
        for each in named:
            set_factor(scene, each, conversion(unit, scene.unit))


def files_named(files: dict[str, Path], given: PathLike) -> list[str]:
    """The keys of the files that a path or a bare name means. Raises ValueError if there is none."""
    if not (found := [file for file, path in files.items() if means(given, file, path)]):
        known = ", ".join(dict.fromkeys(map(_name, files))) or "none"
        raise ValueError(f"{os.fspath(given)} is not one of the scene's files, which are: {known}")
    return found


def means(given: PathLike, file: str, path: Path) -> bool:
    text = os.fspath(given)
    return (
        text in (file, _name(file), path.name)
        or Path(os.path.realpath(Path(text).parent), Path(text).name) == path
        or Path(text) == path
    )


def set_factor(scene: Scene, file: str, factor: float) -> None:
    """Scale a file's objects in place. It is no edit of theirs, so the scene as read is scaled with them."""
    assert scene.source
    source, origin = scene.source, origin_of(scene)
    if (change := factor / origin.factors.get(file, 1.0)) == 1:
        return
    as_read, old_scales = source.as_read, unit_scales_of(scene)
    scales, pivots, ends = (
        old_scales.copy(),
        np.zeros((scene.row_count, 3)),
        [*origin.firsts[1:], as_read.count],
    )
    for (entry, _), first, end in zip(walk(origin.document.objects), origin.firsts, ends, strict=True):
        if entry.file == file:
            is_own = is_merged(entry, origin.models[file])
            scales[first + (not entry.inline and not is_own) : end] = factor
            pivots[first] = placements([entry])[0, :3, 3] if is_own else 0
    ratios = scales / old_scales
    parents = np.concatenate([as_read.columns["parents"], scene.parents[as_read.count :]])
    # How far its file places each object, which grows with the file. What the user placed stays put.
    offsets = np.zeros((scene.row_count, 3))
    offsets[: as_read.count] = as_read.columns["parent_from_object"][:, :3, 3]
    offsets -= pivots / old_scales[parents, None]

    def scaled(matrices: Floats) -> Floats:
        count, matrices = len(matrices), matrices.copy()
        own, above = ratios[:count, None], ratios[parents[:count], None]
        rows = np.flatnonzero(own != above)
        matrices[rows, :3, :3] *= (own / above)[rows, None]
        matrices[rows, :3, 3] = ((matrices[:, :3, 3] + (own - 1) * offsets[:count]) / above)[rows]
        return matrices

    def with_scaled_edits(entry: Entry) -> Entry:
        if entry.file != file:
            return entry
        stretch = np.where(np.arange(16).reshape(4, 4) % 4 == 3, change, 1.0)
        stretch[3, 3] = 1
        edits = (
            structs.replace(each, matrix=each.matrix and np.multiply(each.matrix, stretch).tolist())
            for each in entry.edits
        )
        return structs.replace(entry, edits=tuple(edits))

    document = structs.replace(
        origin.document, objects=mapped_entries(origin.document.objects, with_scaled_edits)
    )
    factors = {key: value for key, value in (origin.factors | {file: factor}).items() if value != 1}
    scene.source = replace(
        source,
        as_read=as_read.with_transforms(scaled(as_read.columns["parent_from_object"])),
        origin=structs.replace(
            origin, document=document, factors=factors, corrected=origin.corrected | {file}
        ),
        unit_scales=scales[: as_read.count],
        unedited=None if source.unedited is None else scaled(source.unedited),
    )
    if stored := scene.stored:
        snapshot = stored.snapshot.with_transforms(scaled(stored.snapshot.columns["parent_from_object"]))
        scene.stored = structs.replace(stored, snapshot=snapshot)
    moved = np.flatnonzero((ratios[:-1] != ratios[parents]) & scene.exists)
    scene.set_transforms(moved, scaled(scene.parent_from_object)[moved])


def _unit_of(origin: SceneOrigin, file: str, scene_unit: str | None) -> str | None:
    metres = metres_in(scene_unit)
    return unit_name(origin.factors[file] * metres) if metres and file in origin.factors else scene_unit


def _size_of(model: Snapshot) -> float:
    return diagonal_of(box_of(model.parts.boxes.reshape(-1, 3)))


def _name(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2]
