"""The three intersection tests in their textbook form, with the numbers of one ray.

The kernels use other forms, which round better (see `kernels/intersect/`), and come to the same results.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Triple, as_triple
from viewer.geometry.transforms import transform_points
from viewer.picking.hits.hit import Hit
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere


@dataclass(frozen=True)
class SphereTest:
    """|o + t d - c|² = r² has the roots t = middle ± √discriminant."""

    origin: Triple
    direction: Triple
    centre: Triple
    radius: float
    middle: float
    """(c - o)·d / d·d"""
    discriminant: float
    """(r² - |o + middle d - c|²) / d·d, which is negative on a miss."""

    @property
    def roots(self) -> tuple[float, ...]:
        if self.discriminant < 0:
            return ()
        half = math.sqrt(self.discriminant)
        return self.middle - half, self.middle + half


@dataclass(frozen=True)
class PlaneTest:
    """t = n·(a - o) / n·d"""

    corners: tuple[Triple, ...]
    """The triangle's a, b and c in the world. For the cap of a section, one point of its plane."""
    normal: Triple
    """The cross product of b - a and c - a."""
    numerator: float
    denominator: float

    @property
    def distance(self) -> float:
        return self.numerator / self.denominator


@dataclass(frozen=True)
class BarycentricTest:
    """u = n·cross(b - p, c - p) / n·n, and v and w likewise."""

    point: Triple
    numerators: Triple
    denominator: float

    @property
    def weights(self) -> Triple:
        return as_triple(np.divide(self.numerators, self.denominator), "weights")


@dataclass(frozen=True)
class NarrowPhase:
    """The tests that found a hit. Those that its kind does not need are None."""

    sphere: SphereTest | None = None
    """In the object's coordinates, where even a stretched sphere is round. Its t is still the world's."""
    plane: PlaneTest | None = None
    barycentric: BarycentricTest | None = None


def sphere_test(origin: ArrayLike, direction: ArrayLike, centre: ArrayLike, radius: float) -> SphereTest:
    o, d, c = (np.asarray(each, np.float64) for each in (origin, direction, centre))
    middle = float((c - o) @ d / (d @ d))
    closest = o - c + middle * d
    discriminant = float((radius**2 - closest @ closest) / (d @ d))
    line = as_triple(o, "origin"), as_triple(d, "direction")
    return SphereTest(*line, as_triple(c, "centre"), radius, middle, discriminant)


def narrow_phase(scene: Scene, origin: Triple, direction: Triple, hit: Hit | None) -> NarrowPhase:
    """`direction` is of unit length, and `hit` is any crossing of the ray."""
    if hit is None:
        return NarrowPhase()
    o, d = np.array(origin), np.array(direction)
    shape, world_from_object = scene.shape_of(hit.object_id), scene.world_from_object[hit.object_id]
    if hit.kind == "cap" and scene.sections:
        section = min(scene.sections, key=lambda each: abs(np.subtract(hit.point, each.point) @ each.normal))
        n = np.array(section.normal)
        return NarrowPhase(plane=PlaneTest((section.point,), section.normal, n @ (section.point - o), n @ d))
    if isinstance(shape, Sphere):
        linear = world_from_object[:3, :3]
        local_origin, local_direction = np.linalg.solve(
            linear, np.array([o - world_from_object[:3, 3], d]).T
        ).T
        return NarrowPhase(sphere=sphere_test(local_origin, local_direction, (0, 0, 0), shape.radius))
    if hit.triangle is None or not isinstance(shape, Mesh):
        return NarrowPhase()
    corners = transform_points(world_from_object, shape.vertices[shape.triangles[hit.triangle]])
    a, b, c = corners
    n = np.cross(b - a, c - a)
    if not n @ d:  # Seen so nearly edge-on that only the kernel's exact signs can tell.
        return NarrowPhase()
    listed = tuple(as_triple(corner, "corner") for corner in corners)
    plane = PlaneTest(listed, as_triple(n, "normal"), float(n @ (a - o)), float(n @ d))
    # The corners as seen from p, without rounding p itself to coordinates that may be huge.
    a, b, c = corners - o - plane.distance * d
    areas = as_triple(np.cross([b, c, a], [c, a, b]) @ n, "areas")
    point = as_triple(o + plane.distance * d, "point")
    return NarrowPhase(plane=plane, barycentric=BarycentricTest(point, areas, float(n @ n)))
