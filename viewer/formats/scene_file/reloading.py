"""Reading a scene's files again, and keeping the work done on it."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from viewer.formats.common.notices import Outcome, notice
from viewer.formats.common.reading import reading
from viewer.formats.models.registry import load_model, load_with
from viewer.formats.scene_file.changes import apply_changes, changes_since, parents_as_added
from viewer.formats.scene_file.library import assemble, read
from viewer.scene.annotations.counterparts import carry_annotations, counterparts, take_over
from viewer.scene.annotations.types import Landmark
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot

_ANNOTATIONS = {"landmarks", "measurements"}


def reload(scene: Scene) -> None:
    """Make the scene what its files now say, with its edits and annotations. On a LoadError it stays."""
    take_over(scene, reread(scene))


def reread(scene: Scene) -> Scene:
    """A new scene from the files as they are now, with the old one's edits, sections and annotations.

    Raises LoadError. The old scene is never changed.
    """
    fresh, base = _reopened(scene)
    fresh.files = list(dict.fromkeys(scene.files[:1] + fresh.files))
    fresh.camera = fresh.camera or scene.camera
    # What someone wrote into the scene file meanwhile counts, unless it was changed here too.
    rewritten = scene.stored and fresh.stored and scene.stored.digest != fresh.stored.digest
    changed = base.changed_settings(scene)
    overruled = _carry_objects(scene, base, fresh)
    if rewritten:
        fresh.notices += notice(Outcome.OVERRULED, sorted(changed & base.changed_settings(fresh)) + overruled)
    for name in changed - _ANNOTATIONS:
        setattr(fresh, name, getattr(scene, name))
    from_file = {name: getattr(fresh, name) for name in _ANNOTATIONS - changed if rewritten}
    carry_annotations(scene, fresh)
    if "landmarks" not in from_file:
        pairs = zip(scene.landmarks, fresh.landmarks, strict=True)
        loose = [f'"{new.name}"' for old, new in pairs if _is_detached(new) and not _is_detached(old)]
        fresh.notices = list(dict.fromkeys(fresh.notices + notice(Outcome.DETACHED, loose)))
    for name, value in from_file.items():
        setattr(fresh, name, value)
    return fresh


def _is_detached(landmark: Landmark) -> bool:
    return landmark.anchor is not None and landmark.anchor.detached


def _reopened(scene: Scene) -> tuple[Scene, Snapshot]:
    """The scene without its unsaved work, and how the old one stood before that work."""
    if scene.stored and scene.stored.path.exists():
        return load_with(read, scene.stored.path), scene.stored.snapshot
    if (source := scene.source) is None:
        return Scene(), Snapshot(Scene())
    if source.model:
        return load_model(source.model), source.as_read
    with reading(scene.files[0] if scene.files else Path()):
        return assemble(
            replace(source.origin.document, changes=()), None, source.origin.files
        ), source.as_read


def _carry_objects(old: Scene, base: Snapshot, fresh: Scene) -> list[str]:
    """Repeat the edits since `base` by path, and add what was added.

    Returns the objects for which that overrules a change in the files.
    """
    setters = {
        "parent_from_object": fresh.set_transforms,
        "visible": fresh.set_visible,
        "colors": fresh.set_colors,
    }
    edited = {column: base.changed_objects(old, column).tolist() for column in setters}
    changes = changes_since(base, old)
    if old.row_count == base.count and not (changes or any(edited.values())):
        return []
    added = np.flatnonzero(old.exists[base.count :]) + base.count
    heirs = np.full(old.row_count + 1, -1)  # The last entry serves the roots' parent, -1.
    heirs[: base.count], heirs[added] = counterparts(base, fresh), fresh.row_count + np.arange(len(added))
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
            assign(list(kept.values()), getattr(old, column)[list(kept)])
    if len(added):
        fresh.add_many(
            [old.shape_of(number) for number in added],
            [old.names[number] for number in added],
            old.parent_from_object[added],
            parents=[
                counterpart(parent) for parent in parents_as_added(base, old)[added - base.count].tolist()
            ],
            visible=old.visible[added],
            colors=old.colors[added],
        )
    carried = {
        heir: change | ({"parent": counterpart(change["parent"])} if "parent" in change else {})
        for number, change in changes.items()
        if (heir := counterpart(number)) >= 0
    }
    apply_changes(fresh, carried)
    fresh.notices += notice(Outcome.PART_GONE, lost)
    return overruled
