"""The frame in which the window reads and writes points: that in which the next tool will open the model."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.transforms import IDENTITY
from viewer.scene.scene import Scene


class ExportFrame(NamedTuple):
    scene: Scene
    """With every object where this frame has it."""
    name: str


class _LoneModel(NamedTuple):
    path: Path
    parent_from_object: Floats
    """For each of the scene's objects, as the model's file has it."""
    unit: str | None


def world_frame(scene: Scene) -> ExportFrame:
    return ExportFrame(scene, "world coordinates")


def export_frame(scene: Scene) -> ExportFrame:
    """The model's own frame where the scene is of one model, however that has been moved."""
    model = _lone_model(scene)
    if model is None:
        return world_frame(scene)
    name = f"the coordinates of {model.path.name}"
    moved = (scene.parent_from_object != model.parent_from_object).any(axis=(1, 2)) & scene.exists
    if not moved.any():
        return ExportFrame(scene, name)
    unmoved = scene.copy()
    unmoved.set_transforms(np.flatnonzero(moved), model.parent_from_object[moved])
    if not _is_rigid_motion(scene, unmoved, together=False):
        unmoved.unit = model.unit
    return ExportFrame(unmoved, name)


def measuring_frame(scene: Scene) -> ExportFrame:
    """The model's own frame, unless lengths and angles would there differ from those on the screen."""
    frame = export_frame(scene)
    is_alike = frame.scene is scene or _is_rigid_motion(scene, frame.scene, together=True)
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
    return _LoneModel(source.origin.files[file], transforms, model.unit)


def _is_rigid_motion(scene: Scene, unmoved: Scene, together: bool) -> bool:
    """Whether no shape was scaled and, with `together`, none moved against another."""
    rows = np.flatnonzero((scene.shape_ids >= 0) & scene.exists)
    motions = scene.world_from_object[rows] @ np.linalg.pinv(unmoved.world_from_object[rows])
    turns = motions[:, :3, :3]
    is_rigid = np.allclose(turns @ turns.transpose(0, 2, 1), np.eye(3), 0, 1e-9)
    return is_rigid and (not together or np.allclose(motions, motions[:1], 1e-9, 1e-9))
