"""Landmarks in and out of files, tied to the model where they lie on it."""

from pathlib import Path
from typing import TYPE_CHECKING

from viewer.formats.anchors.restoring import Restorer
from viewer.formats.common.atomic import PathLike
from viewer.formats.common.notices import Outcome, notice, prefixed
from viewer.formats.common.reading import reading
from viewer.formats.common.text import assumed_encodings, encoding_notices
from viewer.formats.landmarks import read_landmarks, write_landmarks
from viewer.progress import report
from viewer.scene.annotations.types import Landmark
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def load_landmarks(scene: Scene, path: PathLike, picker: "Picker | None" = None) -> tuple[Landmark, ...]:
    """The file's landmarks on this scene, ready to be assigned to `scene.landmarks`. Raises LoadError.

    Those that moved with their surface, lost it or lie off the model are named in `scene.notices`.
    """
    with assumed_encodings() as encodings:
        entries, restorer = read_landmarks(path, scene.space), Restorer(scene, from_other_model=True)
    scene.notices += [prefixed(Path(path).name, text) for text in encoding_notices(encodings)]
    with reading(Path(path)):
        landmarks = list(restorer.landmarks(entries))
    scene.notices += restorer.notices()
    positions = {
        number: entry.position
        for number, entry in enumerate(entries)
        if entry.position and not entry.is_tied and not entry.detached
    }
    if positions:
        # Only bare positions need a search of the model, and with it the compiled kernels.
        from viewer.picking.anchors import attach
        from viewer.picking.picker import Picker

        picker, afloat = picker or Picker(scene), []
        for number, position in positions.items():
            report("Placing landmarks", number / len(entries))
            anchor = attach(picker, position)
            landmarks[number] = Landmark(entries[number].name, anchor)
            if anchor.object_id is None:
                afloat.append(f'"{entries[number].name}"')
        scene.notices += notice(Outcome.OFF_MODEL, afloat)
    return tuple(landmarks)


def save_landmarks(scene: Scene, path: PathLike) -> None:
    """Write `scene.landmarks` in the format that the name ends in. Raises SaveError."""
    write_landmarks(scene, path)


def unmoved(scene: Scene) -> Scene:
    """One model's scene with its landmarks, and with every object where the model's file puts it."""
    source = scene.source
    if source and source.origin and (entries := source.origin.document.objects) and entries[0].inline:
        source = source.origin.models[entries[0].file].source  # recovered work names its model this way
    if not (source and source.model and len(source.as_read.changed_objects(scene, "parent_from_object"))):
        return scene
    plain, moved = scene.copy(), source.as_read.changed_objects(scene, "parent_from_object")
    plain.set_transforms(moved, source.as_read.columns["parent_from_object"][moved])
    return plain


def sidecar_of(model_path: PathLike) -> Path:
    """The landmark file beside a model. It holds the whole name, so skull.ply and skull.stl have one each."""
    path = Path(model_path)
    return path.with_name(f"{path.name}.landmarks.json")
