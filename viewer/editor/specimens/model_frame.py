"""The frame in which the window reads and writes points: that in which the next tool will open the model."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.transforms import IDENTITY
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.editor.files.landmark_files import Imported


class ExportFrame(NamedTuple):
    scene: Scene
    """With every object where this frame has it."""
    name: str


class _LoneModel(NamedTuple):
    path: Path
    parent_from_object: Floats
    """For each of the scene's objects, as the model's file has it."""
    stated_unit: str | None
    converted_from: str | None = None
    """The unit that the model is taken to be in, where the scene is in another."""


def world_frame(scene: Scene) -> ExportFrame:
    return ExportFrame(scene, "world coordinates")


def export_frame(scene: Scene) -> ExportFrame:
    """The model's own frame where the scene is of one model, however that has been moved."""
    model = _lone_model(scene)
    if model is None:
        return world_frame(scene)
    name = f"the coordinates of {model.path.name}{', as posed' if scene.is_posed else ''}"
    moved = (scene.parent_from_object != model.parent_from_object).any(axis=(1, 2)) & scene.exists
    if not moved.any():
        return ExportFrame(scene, name)
    unmoved = scene.copy()
    if model.converted_from:
        _convert(unmoved, model.converted_from)
    placed, rows = unmoved.copy(), np.flatnonzero(scene.exists)
    unmoved.set_transforms(rows, model.parent_from_object[rows])
    if not _is_rigid_motion(placed, unmoved, together=False):
        unmoved.unit = model.converted_from or model.stated_unit
    return ExportFrame(unmoved, name)


def as_its_file_states(scene: Scene) -> Scene:
    """The export frame's scene in the unit and the pose that the file states, whatever is set here."""
    own, model = export_frame(scene).scene, _lone_model(scene)
    if model and own.unit != model.stated_unit:
        own = own.copy()
        own.unit = model.stated_unit
    if own.is_posed:
        own = own.copy()
        own.pose(None)
    return own


def brought_into(scene: Scene, imported: "Imported") -> "Imported":
    """What was imported in the export frame. Tied points follow by themselves, and others need the unit."""
    model = _lone_model(scene)
    if not (model and model.converted_from and scene.unit):
        return imported
    own = export_frame(scene).scene
    own.landmarks, own.measurements = imported.landmarks, imported.measurements
    _convert(own, scene.unit)
    return replace(imported, landmarks=own.landmarks, measurements=own.measurements)


def measuring_frame(scene: Scene) -> ExportFrame:
    """The model's own frame, unless lengths and angles would there differ from those on the screen."""
    frame = export_frame(scene)
    is_alike = frame.scene is scene or _is_rigid_motion(scene, frame.scene, together=True)
    is_alike = is_alike and all(scene.shape_of(each) is frame.scene.shape_of(each) for each in scene.skins)
    return frame if is_alike else world_frame(scene)


def _lone_model(scene: Scene) -> _LoneModel | None:
    source = scene.source
    if source is None or scene.row_count != source.as_read.count:
        return None
    if len(source.as_read.changed_objects(scene, "parents")):
        return None
    if source.model:
        transforms = source.as_read.columns["parent_from_object"]
        return _LoneModel(source.model, transforms, source.as_read.settings["unit"])
    if source.origin is None or len(source.origin.models) != 1:
        return None
    ((file, model),) = source.origin.models.items()
    rows, own_rows = np.flatnonzero(source.as_read.shape_ids >= 0), np.flatnonzero(model.shape_ids >= 0)
    # With more shapes, the file is placed twice, or stands among other things.
    if not (model.source and model.source.model and len(rows) == len(own_rows) > 0):
        return None
    transforms = np.tile(IDENTITY, (scene.row_count, 1, 1))
    first = rows[0] - own_rows[0]
    transforms[first : first + model.row_count] = model.parent_from_object
    from viewer.formats.scene_file.file_units import file_units

    path = source.origin.files[file]
    return _LoneModel(
        path, transforms, model.unit, file_units(scene)[path] if source.origin.factors else None
    )


def _convert(scene: Scene, unit: str) -> None:
    from viewer.formats.scene_file.rescaling import convert  # Only now, as the window starts without it.

    convert(scene, unit)


def _is_rigid_motion(scene: Scene, unmoved: Scene, together: bool) -> bool:
    """Whether no shape was scaled and, with `together`, none moved against another."""
    rows = np.flatnonzero((scene.shape_ids >= 0) & scene.exists)
    motions = scene.world_from_object[rows] @ np.linalg.pinv(unmoved.world_from_object[rows])
    turns = motions[:, :3, :3]
    is_rigid = np.allclose(turns @ turns.transpose(0, 2, 1), np.eye(3), 0, 1e-9)
    return is_rigid and (not together or np.allclose(motions, motions[:1], 1e-9, 1e-9))
