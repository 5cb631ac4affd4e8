"""The shortest way from one picked point to another that stays on their object."""

import math
from dataclasses import dataclass

import numpy as np

from viewer.geometry.arrays import Floats, Triple, as_triple, read_only, unit
from viewer.geometry.polylines import length_of
from viewer.geometry.transforms import transform_points
from viewer.picking.hits.hit import Hit
from viewer.picking.paths.cloud_geodesics import cloud_geodesic
from viewer.picking.paths.ends import check_ends
from viewer.picking.paths.geodesics import geodesic
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_ARC_POINTS = 129
_REPEAT = 1e-9
"""A point this near to the one before it, as a share of the path's length, is left out."""


@dataclass(frozen=True, eq=False)
class SurfacePath:
    length: float
    """In the world."""
    points: Floats
    """In the world (k, 3): the two ends and, on a mesh, each place between where it crosses an edge."""


def path_between(scene: Scene, start: Hit, end: Hit) -> SurfacePath:
    """Raises ValueError, with a message fit for a user, where there is no such path."""
    check_ends(start, end)
    shape, world_from_object = scene.shape_of(start.object_id), scene.world_from_object[start.object_id]
    if not isinstance(shape, Mesh):
        return _great_circle(world_from_object, start.point, end.point)
    count = len(shape.points if start.kind == "point" else shape.triangles)
    if start.element is None or end.element is None or max(start.element, end.element) >= count:
        raise ValueError("A point's face is gone from the model")
    ends = as_triple(start.point, "start"), as_triple(end.point, "end")
    if start.kind == "point":
        points = cloud_geodesic(shape, world_from_object, (start.element, end.element), *ends)
    else:
        vertices = np.ascontiguousarray(transform_points(world_from_object, shape.vertices))
        points = geodesic(shape, read_only(vertices), (start.element, end.element), *ends)
    if points is None:
        raise ValueError("The points lie on pieces of the surface that do not touch")
    length, steps = length_of(points), np.linalg.norm(np.diff(points, axis=0), axis=1)
    kept = points[np.append(True, steps > _REPEAT * length)]
    return SurfacePath(length, read_only(np.vstack([kept[: max(len(kept) - 1, 1)], points[-1]])))


def _great_circle(world_from_object: Floats, start: Triple, end: Triple) -> SurfacePath:
    scales = np.linalg.svd(world_from_object[:3, :3], compute_uv=False)
    if not math.isclose(scales[0], scales[2], rel_tol=1e-9):
        raise ValueError("A path along a stretched sphere is not measured")
    center = world_from_object[:3, 3]
    first, last = start - center, end - center
    radius, normal = float(np.linalg.norm(first)), np.cross(first, last)
    angle = math.atan2(float(np.linalg.norm(normal)), first @ last)
    if np.linalg.norm(normal) <= 1e-12 * radius**2:  # Between opposite points, any way round is as short.
        normal = np.eye(3)[np.abs(first).argmin()]
    angles = np.linspace(0, angle, _ARC_POINTS)[:, None]
    points = center + np.cos(angles) * first + np.sin(angles) * radius * unit(np.cross(normal, first))
    return SurfacePath(radius * angle, read_only(points))
