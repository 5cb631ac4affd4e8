"""Which world points lie inside the solids of objects."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.solid import is_inside


def object_contains(scene: Scene, number: int, points: Floats) -> Bools:
    """For points (n, 3), whatever is cut or hidden."""
    shape, matrix = scene.shape_of(number), scene.world_from_object[number]
    if shape is None or np.linalg.det(matrix) == 0:
        return np.zeros(len(points), bool)
    local = (points - matrix[:3, 3]) @ np.linalg.inv(matrix[:3, :3]).T
    if isinstance(shape, Mesh):
        return is_inside(shape, local)
    return np.linalg.norm(local, axis=1) < shape.radius
