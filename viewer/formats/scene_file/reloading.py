"""Reading a scene's files again, and keeping the work done on it."""

from pathlib import Path

from viewer.formats.loading import load
from viewer.formats.reading import reading
from viewer.formats.scene_file.library import assemble
from viewer.formats.spots import Restorer, listing, measured_spots, named_spots
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot


def reload(scene: Scene) -> Scene:
    """A new scene from the files as they are now, with the old one's edits, sections and annotations.

    Raises LoadError. The old scene is never changed.
    """
    fresh, base = _reopened(scene)
    fresh.files = list(dict.fromkeys(scene.files[:1] + fresh.files))
    fresh.camera = fresh.camera or scene.camera
    _carry_objects(scene, base, fresh)
    # What someone wrote into the scene file meanwhile counts, unless it was changed here too.
    rewritten = scene.stored and fresh.stored and scene.stored.digest != fresh.stored.digest
    changed = base.changed_settings(scene)
    for name in changed - {"landmarks", "measurements"}:
        setattr(fresh, name, getattr(scene, name))
    restorer = Restorer(fresh, from_other_model=len(scene) == len(fresh) == 1)
    if "landmarks" in changed or not rewritten:
        fresh.landmarks = restorer.landmarks(named_spots(scene))
    if "measurements" in changed or not rewritten:
        fresh.measurements = restorer.measurements(measured_spots(scene))
    fresh.notices = list(dict.fromkeys(fresh.notices + restorer.notices()))
    return fresh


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


def _carry_objects(old: Scene, base: Snapshot, fresh: Scene) -> None:
    """Repeat the moves, hidings and colourings since `base` by path, and add what was added."""
    alone, lost = base.count == len(fresh) == 1, []

    def counterpart(number: int) -> int | None:
        if (found := 0 if alone else fresh.number_at(old.paths[number])) is None:
            lost.append(f'"{old.paths[number]}"')
        return found

    setters = {
        "parent_from_object": fresh.set_transforms,
        "visible": fresh.set_visible,
        "colors": fresh.set_colors,
    }
    for column, assign in setters.items():
        pairs = [(number, counterpart(number)) for number in base.changed_objects(old, column).tolist()]
        if kept := {number: found for number, found in pairs if found is not None}:
            assign(list(kept.values()), getattr(old, column)[list(kept)])
    if added := range(base.count, len(old)):
        shift = len(fresh) - base.count
        parents = [
            parent + shift if parent >= base.count else None if parent < 0 else counterpart(parent)
            for parent in old.parents[base.count :].tolist()
        ]
        fresh.add_many(
            [old[number].shape for number in added],
            old.names[base.count :],
            old.parent_from_object[base.count :],
            parents=[-1 if parent is None else parent for parent in parents],
            visible=old.visible[base.count :],
            colors=old.colors[base.count :],
        )
    if lost:
        fresh.notices.append(f"Edits have no effect where their part is gone: {listing(lost)}.")
