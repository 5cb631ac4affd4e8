"""A scene from a document and the files that it names."""

from dataclasses import dataclass
from pathlib import Path

from viewer.formats.restoring import Restorer
from viewer.formats.scene_file.embedded import mesh_of
from viewer.formats.scene_file.layout import Layout
from viewer.formats.scene_file.schema import Document, View
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.source import Snapshot, Source


@dataclass(frozen=True)
class Recipe:
    """What a scene was built from. Saving writes it again, with the changes."""

    document: Document
    firsts: list[int]
    """The number of each entry's first object, in file order."""
    files: dict[str, Path]
    """Where each `file` was found."""
    models: dict[str, Scene]
    """What each `file` holds, unedited."""


def build(document: Document, files: dict[str, Path], models: dict[str, Scene]) -> Scene:
    layout = Layout(document.objects, models, [mesh_of(mesh) for mesh in document.meshes])
    scene = layout.scene()
    for file, model in models.items():
        scene.files += model.files
        scene.notices += [f"{files[file].name}: {notice}" for notice in model.notices]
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
    scene.source = Source(Snapshot(scene), recipe=Recipe(document, layout.firsts, files, models))
    return scene


def _set_view(scene: Scene, document: Document) -> None:
    if document.up is not None and not any(document.up):
        raise ValueError("`up` must not be zero")
    scene.unit, scene.up = document.unit, document.up or scene.up
    scene.cull_backfaces = document.cull_backfaces
    scene.sections = tuple(Section(plane.point, plane.normal) for plane in document.sections)
    scene.camera = _camera(document.camera, scene) if document.camera else None


def _camera(view: View, scene: Scene) -> Camera:
    lens = {} if view.fov is None else {"fov": view.fov}
    try:
        return Camera(view.eye, view.target, view.up or scene.up, **lens, ortho_height=view.ortho_height)
    except ValueError as error:
        raise ValueError(f"in `camera`, {error}") from None
