"""Reading a scene's files again, and keeping the work done on it."""

from pathlib import Path

import numpy as np

from viewer.formats.loading import load
from viewer.formats.notices import DETACHED, OVERRULED, PART_GONE, notice
from viewer.formats.reading import reading
from viewer.formats.scene_file.library import assemble
from viewer.scene.annotations import Landmark
from viewer.scene.counterparts import carry_annotations, counterparts
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot

_ANNOTATIONS = {"landmarks", "measurements"}


def reload(scene: Scene) -> Scene:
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
        fresh.notices += notice(OVERRULED, sorted(changed & base.changed_settings(fresh)) + overruled)
    for name in changed - _ANNOTATIONS:
        setattr(fresh, name, getattr(scene, name))
    from_file = {name: getattr(fresh, name) for name in _ANNOTATIONS - changed if rewritten}
    carry_annotations(scene, fresh)
    if "landmarks" not in from_file:
        pairs = zip(scene.landmarks, fresh.landmarks, strict=True)
        loose = [f'"{new.name}"' for old, new in pairs if _is_detached(new) and not _is_detached(old)]
        fresh.notices = list(dict.fromkeys(fresh.notices + notice(DETACHED, loose)))
    vars(fresh).update(from_file)
    return fresh


def _is_detached(landmark: Landmark) -> bool:
    return landmark.anchor is not None and landmark.anchor.detached


def _reopened(scene: Scene) -> tuple[Scene, Snapshot]:
    """The scene without its unsaved work, and how the old one stood before that work."""
    if scene.stored and scene.stored.path.exists():
        return load(scene.stored.path), scene.stored.snapshot
    if (source := scene.source) is None:
        return Scene(), Snapshot(Scene())
    if source.model:
        return load(source.model), source.as_read
    with reading(scene.files[0] if scene.files else Path()):
        return assemble(source.recipe.document, None, source.recipe.files), source.as_read


def _carry_objects(old: Scene, base: Snapshot, fresh: Scene) -> list[str]:
    """Repeat the moves, hidings and colourings since `base` by path, and add what was added.

    Returns the objects for which that overrules a change in the files.
    """
    edited = {column: base.changed_objects(old, column).tolist() for column in base.columns}
    if len(old) == base.count and not any(edited.values()):
        return []
    heirs, lost, overruled = counterparts(old, fresh).tolist(), [], []

    def counterpart(number: int) -> int:
        if heirs[number] < 0:
            lost.append(f'"{old.paths[number]}"')
        return heirs[number]

    setters = {
        "parent_from_object": fresh.set_transforms,
        "visible": fresh.set_visible,
        "colors": fresh.set_colors,
    }
    for column, assign in setters.items():
        if kept := {number: heir for number in edited[column] if (heir := counterpart(number)) >= 0}:
            then, now = base.columns[column], getattr(fresh, column)
            overruled += [
                f'"{old.paths[number]}"'
                for number, heir in kept.items()
                if not np.array_equal(then[number], now[heir], equal_nan=True)
            ]
            assign(list(kept.values()), getattr(old, column)[list(kept)])
    if added := range(base.count, len(old)):
        shift = len(fresh) - base.count
        parents = [
            parent + shift if parent >= base.count else -1 if parent < 0 else counterpart(parent)
            for parent in old.parents[base.count :].tolist()
        ]
        fresh.add_many(
            [old[number].shape for number in added],
            old.names[base.count :],
            old.parent_from_object[base.count :],
            parents=parents,
            visible=old.visible[base.count :],
            colors=old.colors[base.count :],
        )
    fresh.notices += notice(PART_GONE, lost)
    return overruled
