"""Selected faces and vertices as geometry to draw."""

import numpy as np

from viewer.drawing.pieces import Geometry, in_unit_ball
from viewer.geometry.arrays import Floats
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection


def selected_geometry(scene: Scene, selection: Selection, frames: Floats, step: int = 1) -> Geometry:
    """Every `step`-th element on a shown object. A face that stands for several becomes a point."""
    keys = selection.keys[::step]
    keys = keys[scene.shown[keys >> 32]]
    shape_ids = scene.shape_ids[keys >> 32]
    order = np.argsort(shape_ids, kind="stable")
    corners = 3 if selection.mode == "face" and step == 1 else 1
    positions, objects = [np.empty((0, 3), np.float32)], [np.empty(0, np.int32)]
    for group in np.split(order, np.flatnonzero(np.diff(shape_ids[order])) + 1) if len(keys) else ():
        shape_id = shape_ids[group[0]]
        if shape_id >= 0 and isinstance(mesh := scene.shapes[shape_id], Mesh):
            rows = keys[group] & 0xFFFFFFFF
            if selection.mode == "face":
                rows = mesh.triangles.take(rows, axis=0)[:, :corners].ravel()
            positions.append(in_unit_ball(mesh.vertices.take(rows, axis=0), frames[shape_id]))
            objects.append((keys[group] >> 32).astype(np.int32).repeat(corners))
    points, owners = np.concatenate(positions), np.concatenate(objects)
    if not np.isfinite(points).all():
        finite = np.isfinite(points).reshape(-1, 3 * corners).all(axis=1).repeat(corners)
        points, owners = points[finite], owners[finite]
    return Geometry(points, None, corners, {"object": owners})
