"""Landmarks in and out of files, tied to the model where they lie on it."""

from pathlib import Path
from typing import TYPE_CHECKING

from viewer.formats.atomic import PathLike
from viewer.formats.landmarks import read_landmarks, write_landmarks
from viewer.formats.notices import OFF_MODEL, notice
from viewer.formats.reading import reading
from viewer.formats.restoring import Restorer
from viewer.progress import report
from viewer.scene.annotations import Landmark
from viewer.scene.counterparts import carry_annotations
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def load_landmarks(scene: Scene, path: PathLike, picker: "Picker | None" = None) -> tuple[Landmark, ...]:
    """The file's landmarks on this scene, ready to be assigned to `scene.landmarks`. Raises LoadError.

    Those that moved with their surface, lost it or lie off the model are named in `scene.notices`.
    """
    spots, restorer = read_landmarks(path, scene.space), Restorer(scene, from_other_model=True)
    with reading(Path(path)):
        landmarks = list(restorer.landmarks(spots))
    scene.notices += restorer.notices()
    positions = {
        number: spot.position
        for number, spot in enumerate(spots)
        if spot.position and not spot.is_tied and not spot.detached
    }
    if positions:
        # Only bare positions need a search of the model, and with it the compiled kernels.
        from viewer.picking.anchors import attach
        from viewer.picking.picker import Picker

        picker, afloat = picker or Picker(scene), []
        for number, position in positions.items():
            report("Placing landmarks", number / len(spots))
            anchor = attach(picker, position)
            landmarks[number] = Landmark(spots[number].name, anchor)
            if anchor.object_id is None:
                afloat.append(f'"{spots[number].name}"')
        scene.notices += notice(OFF_MODEL, afloat)
    return tuple(landmarks)


def save_landmarks(scene: Scene, path: PathLike) -> None:
    """Write `scene.landmarks` in the format that the name ends in. Raises SaveError."""
    write_landmarks(scene, path)


def unmoved(scene: Scene) -> Scene:
    """One model's scene with its landmarks, and with every object where the model's file puts it."""
    source = scene.source
    if source and source.recipe and (entries := source.recipe.document.objects) and entries[0].inline:
        source = source.recipe.models[entries[0].file].source  # recovered work names its model this way
    if not (source and source.model and len(source.as_read.changed_objects(scene, "parent_from_object"))):
        return scene
    matrices = scene.parent_from_object.copy()
    matrices[: source.as_read.count] = source.as_read.columns["parent_from_object"]
    plain, shapes = Scene(), [part.shape for part in scene]
    plain.add_many(shapes, scene.names, matrices, parents=scene.parents, instances=scene.instances)
    plain.unit, plain.files = scene.unit, scene.files
    carry_annotations(scene, plain)
    return plain


def sidecar_of(model_path: PathLike) -> Path:
    """The landmark file beside a model. It holds the whole name, so skull.ply and skull.stl have one each."""
    path = Path(model_path)
    return path.with_name(f"{path.name}.landmarks.json")
