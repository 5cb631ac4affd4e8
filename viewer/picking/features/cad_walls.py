"""A wall's thickness between the exact faces of a CAD model."""

import numpy as np

from viewer.geometry.arrays import Floats, unit
from viewer.geometry.fitting.least_squares import distances_to, normals_at
from viewer.geometry.transforms import transform_points
from viewer.picking.solids.apart import picker_of_one
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_NEWTON_STEPS = 4
_LARGEST_CHANGE = 0.1
"""Of the thickness. More means that the exact line meets another face than the triangles' line did."""


def exact_wall(scene: Scene, number: int, triangle: int, ends: Floats) -> Floats:
    """`ends` (2, 3) run through a wall from one of its triangles. They stay where a face is free-form."""
    mesh, world_from_object = scene.shape_of(number), scene.world_from_object[number]
    if not (isinstance(mesh, Mesh) and mesh.cad_faces):
        return ends
    behind, faces = picker_of_one(scene, number).closest(ends[1]), mesh.cad_faces
    if behind is None or behind.triangle is None:
        return ends
    near, far = (faces.surfaces[faces.of_triangle[row]] for row in (triangle, behind.triangle))
    if near is None or far is None:
        return ends
    object_from_world = np.linalg.pinv(world_from_object)
    start, end = transform_points(object_from_world, ends)[:, None]
    normal = normals_at(near, start)
    start = start - distances_to(near, start) * normal
    # Square to the face in the world, which a stretched object's own normal is not.
    direction = unit(normal @ object_from_world[:3, :3] @ object_from_world[:3, :3].T)
    reach = np.vdot(end - start, direction)
    with np.errstate(divide="ignore", invalid="ignore"):
        for _ in range(_NEWTON_STEPS):
            point = start + reach * direction
            reach -= distances_to(far, point)[0] / np.vdot(normals_at(far, point), direction)
    exact = transform_points(world_from_object, np.vstack([start, start + reach * direction]))
    lengths = [np.linalg.norm(each[1] - each[0]) for each in (ends, exact)]
    return exact if abs(lengths[1] - lengths[0]) <= _LARGEST_CHANGE * lengths[0] else ends
