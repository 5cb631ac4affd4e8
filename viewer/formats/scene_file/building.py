"""A scene from a document and the files that it names."""

from dataclasses import dataclass
from pathlib import Path

from viewer.formats.anchors.restoring import Restorer
from viewer.formats.common.notices import prefixed
from viewer.formats.scene_file.changes import restore_changes
from viewer.formats.scene_file.embedded import mesh_of
from viewer.formats.scene_file.expansion import Expansion
from viewer.formats.scene_file.schema import SceneDocument, StoredCamera
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.source import Snapshot, Source


@dataclass(frozen=True)
class Origin:
    """What a scene was built from. Saving writes it again, with the changes."""

    document: SceneDocument
    firsts: list[int]
    """The number of each entry's first object, in file order."""
    files: dict[str, Path]
    """Where each `file` was found."""
    models: dict[str, Scene]
    """What each `file` holds, unedited."""


def build(document: SceneDocument, files: dict[str, Path], models: dict[str, Scene]) -> Scene:
    meshes = [mesh_of(mesh) for mesh in document.meshes]
    expansion = Expansion(document.objects, models, meshes)
    scene = expansion.scene()
    as_placed = Snapshot(scene)
    restore_changes(scene, document.changes, meshes)
    for file, model in models.items():
        scene.files += model.files
        scene.notices += [prefixed(files[file].name, notice) for notice in model.notices]
    spaces = {model.space for model in models.values()} - {None}
    scene.space = spaces.pop() if len(spaces) == 1 else None
    for entry in document.objects:
        if entry.inline:
            scene.cameras |= models[entry.file or ""].cameras
    _set_view(scene, document)
    restorer = Restorer(scene)
    scene.landmarks = restorer.landmarks(document.landmarks)
    scene.measurements = restorer.measurements(document.measurements)
    scene.notices += restorer.notices()
    as_placed.note_settings(scene)
    scene.source = Source(as_placed, origin=Origin(document, expansion.firsts, files, models))
    return scene


def _set_view(scene: Scene, document: SceneDocument) -> None:
    if document.up is not None and not any(document.up):
        raise ValueError("`up` must not be zero")
    scene.unit, scene.up = document.unit, document.up or scene.up
    scene.cull_backfaces = document.cull_backfaces
    scene.sections = tuple(Section(plane.point, plane.normal) for plane in document.sections)
    scene.camera = _camera(document.camera, scene) if document.camera else None


def _camera(view: StoredCamera, scene: Scene) -> Camera:
    lens = {} if view.fov is None else {"fov": view.fov}
    try:
        return Camera(view.eye, view.target, view.up or scene.up, **lens, ortho_height=view.ortho_height)
    except ValueError as error:
        raise ValueError(f"in `camera`, {error}") from None
