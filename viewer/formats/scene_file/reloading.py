"""Reading a scene's files again, and keeping the work done on it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from viewer.formats.anchors.restoring import measurement_label
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import Outcome, notice, outcome_of
from viewer.formats.common.reading import reading
from viewer.formats.models.registry import load_model, load_with
from viewer.formats.scene_file.edits.changes import apply_changes, changes_since, parents_as_added
from viewer.formats.scene_file.edits.poses import posed_afterwards
from viewer.formats.scene_file.file_units import means, set_factor, unit_facts, unit_taken, with_units_as_read
from viewer.formats.scene_file.library import Locations, assemble, in_unit, read
from viewer.formats.scene_file.missing import missing_files
from viewer.formats.scene_file.origin import origin_of
from viewer.scene.annotations.counterparts import (
    Correspondence,
    carry_annotations,
    counterparts,
    take_over,
    trusted,
)
from viewer.scene.annotations.parts import Parts
from viewer.scene.comparison import underived
from viewer.scene.scene import Scene
from viewer.scene.source import VIEW_SETTINGS, Snapshot, baseline_of, placements_of, unit_scales_of
from viewer.scene.units import conversion

_ANNOTATIONS = {"landmarks", "measurements"}


def reload(scene: Scene, locate: Locations | None = None) -> None:
    """Make the scene what its files now say, with its edits and annotations. On a LoadError it stays."""
    take_over(scene, reread(scene, locate))


def reread(scene: Scene, locate: Locations | None = None) -> Scene:
    """A new scene from the files as they are now, with the old one's edits, sections and annotations.

    `locate` gives new paths for files that have moved. Raises LoadError. The old scene is never changed.
    """
    base = baseline_of(scene) if scene.source or scene.stored else Snapshot(Scene())
    fresh = _reopened(scene, {**origin_of(scene).located, **(locate or {})})
    for path in set(missing_files(fresh)) - set(missing_files(scene)):
        raise LoadError(path, "the file is missing")
    if fresh.source and fresh.source.origin and scene.files and scene.files[0].exists():
        fresh.files = list(dict.fromkeys(scene.files[:1] + fresh.files))
    fresh.camera = fresh.camera or scene.camera
    _carry_corrections(scene, fresh)
    # What someone wrote into the scene file meanwhile counts, unless it was changed here too.
    rewritten = is_rewritten(scene, fresh)
    changed = base.changed_settings(scene)
    with posed_afterwards(fresh, like=fresh if rewritten else scene):
        overruled = _carry_objects(scene, base, fresh)
    if rewritten:
        contested = sorted((changed & base.changed_settings(fresh)) - set(VIEW_SETTINGS))
        fresh.notices += notice(Outcome.OVERRULED, contested + overruled)
    for name in changed - _ANNOTATIONS | (set() if rewritten else set(VIEW_SETTINGS)):
        setattr(fresh, name, getattr(scene, name))
    from_file = {name: getattr(fresh, name) for name in _ANNOTATIONS - changed if rewritten}
    if (
        scene.landmarks
        or scene.measurements
        or scene.element_masks
        or fresh.element_masks
        or scene.comparison
    ):
        across = Correspondence(scene, fresh)
        carry_annotations(scene, fresh, across)
        if not rewritten or base.has_other_masks(scene):
            _carry_masks(across)
        if (pair := scene.comparison) and (pair != base.comparison or not rewritten):
            scan, reference = across.heirs[[pair.scan, pair.reference]].tolist()
            fresh.comparison = (
                None if min(scan, reference) < 0 else replace(pair, scan=scan, reference=reference)
            )
    else:
        fresh.landmarks, fresh.measurements = (), ()
    if base.comparison and not scene.comparison:
        fresh.comparison = None
    for name, value in from_file.items():
        setattr(fresh, name, value)
    fresh.notices = [text for text in fresh.notices if outcome_of(text) is not Outcome.DETACHED]
    fresh.notices += [] if missing_files(fresh) else notice(Outcome.DETACHED, _detached(fresh))
    return fresh


def is_rewritten(old: Scene, fresh: Scene) -> bool:
    """Whether the scene file itself has changed between two readings."""
    return bool(old.stored and fresh.stored and old.stored.digest != fresh.stored.digest)


def _detached(scene: Scene) -> list[str]:
    landmarks = [f'"{each.name}"' for each in scene.landmarks if each.anchor and each.anchor.tie]
    return landmarks + [
        measurement_label(each.name, row)
        for row, each in enumerate(scene.measurements)
        if any(anchor.tie for anchor in each.anchors)
    ]


def _reopened(scene: Scene, locate: Locations) -> Scene:
    """The scene without its unsaved work."""
    if scene.stored and scene.stored.path.exists():
        return load_with(
            lambda path: read(path, locate, partial(with_units_as_read, origin_of(scene))), scene.stored.path
        )
    if (source := scene.source) is None:
        return Scene()
    origin = origin_of(scene)
    if source.model:
        (file,) = origin.files
        path = next(
            (Path(new) for old, new in locate.items() if means(old, file, source.model)), source.model
        )
        model = load_model(path)
        # The work was done in the scene's unit, so a file that comes back in another is converted.
        taken = unit_taken(unit_facts(origin, file, scene.unit), model)
        return model if conversion(taken, scene.unit) == 1 else in_unit(model, scene.unit, taken)
    assert origin.as_stored
    with reading(scene.files[0] if scene.files else Path()):
        return assemble(origin.as_stored, None, origin.files, locate, may_lack=missing_files(scene))


def _carry_corrections(old: Scene, fresh: Scene) -> None:
    """A unit that was set here holds for as long as the file states the one that it did."""
    was, now = origin_of(old), origin_of(fresh)
    files: Mapping[Path, str] = {path: file for file, path in now.files.items()}
    for file in was.corrected:
        heir = files.get(was.files[file], file)
        if heir in now.models and was.stated_unit(file) == now.stated_unit(heir):
            set_factor(fresh, heir, was.factors.get(file, 1.0))


def _carry_masks(across: Correspondence) -> None:
    old, fresh, lost = across.old, across.new, []
    fresh.notices = [text for text in fresh.notices if outcome_of(text) is not Outcome.SHOWN_AGAIN]
    for number in set(across.heirs.tolist()) & fresh.element_masks.keys():
        fresh.set_hidden_elements(number, None)
    for number, mask in old.element_masks.items():
        carried = across.mask(number, mask)
        if carried is not None:
            fresh.set_hidden_elements(int(across.heirs[number]), carried)
        if carried is None or carried.sum() < mask.sum():
            lost.append(f'"{old.paths[number]}"')
    fresh.notices += notice(Outcome.SHOWN_AGAIN, lost)


def _carry_objects(old: Scene, base: Snapshot, fresh: Scene) -> list[str]:
    """Repeat the edits since `base` on each object's counterpart, and add what was added.

    Returns the objects for which that overrules a change in the files.
    """
    setters = {
        "parent_from_object": fresh.set_transforms,
        "visible": fresh.set_visible,
        "paints": fresh.set_paints,
    }
    edited = {column: base.changed_objects(old, column).tolist() for column in setters}
    changes = changes_since(base, old)
    if old.row_count == base.count and not (changes or any(edited.values())):
        return []
    added = np.flatnonzero(old.exists[base.count :]) + base.count
    heirs = np.full(old.row_count + 1, -1)  # The last entry serves the roots' parent, -1.
    heirs[: base.count] = counterparts(trusted(base.parts, old), Parts.of(fresh), fresh)
    heirs[added] = fresh.row_count + np.arange(len(added))
    transforms = old.parent_from_object.copy()
    added_parents = parents_as_added(base, old)[added - base.count]
    if base.count:
        placements, moved = (
            (placements_of(old), placements_of(fresh)),
            np.array(edited["parent_from_object"], int),
        )
        transforms[moved] = placements[0].carried_to(placements[1], moved, heirs[moved], transforms[moved])
        scales = (
            unit_scales_of(old)[added_parents],
            unit_scales_of(fresh)[np.minimum(heirs[added_parents], fresh.row_count)],
        )
        transforms[added, :3] *= (scales[0] / scales[1])[:, None, None]
    lost, overruled = [], []

    def counterpart(number: int) -> int:
        if number >= 0 > heirs[number] and old.exists[number]:
            lost.append(f'"{old.paths[number]}"')
        return int(heirs[number])

    for column, assign in setters.items():
        if kept := {number: heir for number in edited[column] if (heir := counterpart(number)) >= 0}:
            then, now = base.columns[column], getattr(fresh, column)
            overruled += [
                f'"{old.paths[number]}"'
                for number, heir in kept.items()
                if not np.array_equal(then[number], now[heir], equal_nan=True)
            ]
            assign(
                list(kept.values()),
                (transforms if column == "parent_from_object" else getattr(old, column))[list(kept)],
            )
    if len(added):
        fresh.add_many(
            [underived(old.shape_of(number)) for number in added],
            [old.names[number] for number in added],
            transforms[added],
            parents=[counterpart(parent) for parent in added_parents.tolist()],
            visible=old.visible[added],
            paints=old.paints[added],
        )
    carried = {
        heir: change | ({"parent": counterpart(change["parent"])} if "parent" in change else {})
        for number, change in changes.items()
        if (heir := counterpart(number)) >= 0
    }
    apply_changes(fresh, carried)
    fresh.notices += notice(Outcome.PART_GONE, lost)
    return overruled
