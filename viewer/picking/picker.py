"""Rays and pixels to hits."""

import math
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Pixel, Size, as_triple, as_vectors
from viewer.geometry.componentwise import Vector, difference
from viewer.kernels.traverse.rays import ANY, BETWEEN_SURFACES, DRAWN, FROM_SURFACE, NEAREST, NO_SURFACE
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.acceleration.tracker import SceneTracker
from viewer.picking.hits.batch import Hits
from viewer.picking.hits.hit import Hit, found_hit
from viewer.picking.rays.batches import given_rays
from viewer.picking.rays.camera_rays import (
    CameraRays,
    Footprint,
    near_distance,
    pixel_footprint,
    pixel_ray,
    refuse_swapped,
)
from viewer.picking.rays.caps import nearer_of, trace_with_caps, with_all_caps
from viewer.picking.rays.pixels import crossings_behind, pick_pixels
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene
from viewer.scene.scene import Scene
from viewer.scene.visibility.near_plane import LEAST_DEPTH

if TYPE_CHECKING:
    from viewer.picking.explanation import Explanation
    from viewer.picking.features.feature import Feature
    from viewer.picking.paths.surface_path import SurfacePath

_CASTS_BETWEEN_REVIEWS = 256
"""Of whether a single-level BVH would pay. Fewer notice it sooner, and slow every cast."""
_ON_EDGE = 1e-9
"""A barycentric weight below this puts a crossing on its triangle's edge."""


class Picker:
    """Finds what is drawn in a scene, and follows the scene's changes. Several threads may share one.

    Distances are in world units, whatever the length of a direction. A ray meets both sides of a face, and
    equal distances go to the lower object number, then the lower triangle. `from_surface` says that it starts
    on a surface, which it then does not hit at that point. A pixel gives what the picture shows there.
    """

    __slots__ = ("__weakref__", "_scene", "_tracker")

    def __init__(self, scene: Any) -> None:
        """Takes a Scene, a path, a shape, or a trimesh, PyVista or Open3D object."""
        scene = as_scene(scene)
        self._scene, self._tracker = scene, SceneTracker(scene)

    @property
    def scene(self) -> Scene:
        return self._scene

    def __repr__(self) -> str:
        return f"Picker({self.scene!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Picker, (self.scene,)

    def prepare(self) -> None:
        """Build and compile now what the first click would wait for."""
        with self.reading() as accelerator:
            has_points_or_lines = accelerator.shapes.has_points_or_lines
        if has_points_or_lines:
            from viewer.picking.rays.points import prepare_points

            prepare_points(self)
        progress.report("Preparing to pick", 1.0)
        self._drawn((0, 0, 0), (0, 0, 1), 0.0, (0.0, 0.0))

    def cast(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        *,
        min_distance: float = 0.0,
        max_distance: float = math.inf,
        from_surface: bool = False,
    ) -> Hit | None:
        """The nearest hit within the two distances, or None."""
        accelerator = self._tracker.acquire()
        try:  # Not `reading`, which would take a fifth of a cast.
            heuristic, ends = accelerator.heuristic, FROM_SURFACE if from_surface else NO_SURFACE
            heuristic.casts += 1
            if heuristic.casts % _CASTS_BETWEEN_REVIEWS == 0:
                heuristic.quickest(accelerator)
            raw = heuristic.tracer.trace(origin, direction, min_distance, max_distance, NEAREST, ends)
            if accelerator.caps:
                return nearer_of(accelerator, raw, origin, direction, min_distance, max_distance, ends)
            return None if raw[1] < 0 else found_hit(accelerator.mirror[raw[1]], raw)
        finally:
            accelerator.readers.pop()

    def cast_all(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        *,
        min_distance: float = 0.0,
        max_distance: float = math.inf,
        from_surface: bool = False,
    ) -> list[Hit]:
        """Every crossing once, nearest first, also where triangles share the edge or vertex crossed."""
        hits, edges, ends = [], dict[int, tuple[float, float]](), FROM_SURFACE if from_surface else NO_SURFACE
        accelerator = self._tracker.acquire()
        try:
            for listed in accelerator.tracer.trace_all(origin, direction, min_distance, max_distance, ends):
                distance, number, triangle, u, v, w, _, error_bound = listed
                if triangle >= 0 and min(u, v, w) < _ON_EDGE:
                    last_distance, last_bound = edges.get(number, (-math.inf, 0))
                    if distance - last_distance <= min(error_bound, last_bound):
                        continue
                    edges[number] = distance, error_bound
                hits.append(found_hit(accelerator.mirror[number], listed[:-1]))
            if accelerator.caps:
                return with_all_caps(accelerator, hits, origin, direction, min_distance, max_distance, ends)
        finally:
            accelerator.readers.pop()
        return hits

    def cast_many(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = math.inf,
        from_surface: bool = False,
    ) -> Hits:
        """`cast` for rays (..., 3), on all cores. One origin, direction or distance may serve all."""
        names, ends = ("origins", "directions"), FROM_SURFACE if from_surface else NO_SURFACE
        rays, shape = given_rays(origins, directions, min_distance, max_distance, names)
        with self.reading() as accelerator:
            return Hits(
                accelerator.mirror, shape, trace_with_caps(accelerator, rays, shape, NEAREST, ends, names)
            )

    def blocked(self, start: ArrayLike, end: ArrayLike) -> bool:
        """Whether a surface lies strictly between two points. Either may itself lie on a surface."""
        start, end = as_triple(start, "start"), as_triple(end, "end")
        ray = start, difference(end, start), 0.0, math.inf, ANY, BETWEEN_SURFACES
        accelerator = self._tracker.acquire()
        try:
            caps = accelerator.caps
            return accelerator.tracer.trace(*ray)[1] >= 0 or bool(caps and caps.tracer.trace(*ray)[1] >= 0)
        finally:
            accelerator.readers.pop()

    def blocked_many(self, starts: ArrayLike, ends: ArrayLike) -> Bools:
        """`blocked` for points (..., 3)."""
        names = "starts", "ends"
        points, shape = given_rays(starts, ends, 0.0, math.inf, names)

        def rays(run: slice) -> tuple[Floats, Floats, Floats, Floats]:
            origins, targets, least, most = points(run)
            with np.errstate(invalid="ignore"):
                return origins, np.subtract(targets, origins, dtype=np.float64), least, most

        with self.reading() as accelerator:
            return (
                trace_with_caps(accelerator, rays, shape, ANY, BETWEEN_SURFACES, names).distances.reshape(
                    shape
                )
                < np.inf
            )

    def closest(self, point: ArrayLike, *, max_distance: float = math.inf) -> Hit | None:
        """The nearest point of any surface, line or cloud within a distance, whatever is cut or culled."""
        from viewer.picking.closest import closest_hit

        with self.reading() as accelerator:
            return closest_hit(accelerator, as_triple(point, "point"), max_distance)

    def closest_many(
        self, points: ArrayLike, *, max_distance: float = math.inf, signed: bool = False
    ) -> Hits:
        """`closest` for points (..., 3), on all cores. With `signed`, the hits have a `signed_distance`."""
        from viewer.picking.closest import closest_hits

        with self.reading() as accelerator:
            return closest_hits(accelerator, points, max_distance, signed)

    def signed_distance(self, points: ArrayLike, *, max_distance: float = math.inf) -> Floats:
        """To the closest surface: negative inside a solid, and behind an open surface."""
        return self.closest_many(points, max_distance=max_distance, signed=True).signed_distance

    def contains(self, points: ArrayLike) -> Bools:
        """Whether each of points (..., 3) lies inside a solid, whatever is cut."""
        from viewer.picking.closest import query_points
        from viewer.picking.solids.containing import scene_contains

        rows, shape = query_points(points)
        with self.reading() as accelerator:
            return scene_contains(accelerator, rows).reshape(shape)

    def pick(self, camera: Camera, pixel: Pixel, size: Size) -> Hit | None:
        """What is drawn at a pixel: a surface or a cloud, or a point or line within a few pixels.

        An orthographic ray starts on the plane of the eye, so the distance is negative behind it.
        """
        hit = self._surface_at(camera, pixel, size)
        return self._point_or_line(camera, pixel, size, hit) or hit

    def pick_all(self, camera: Camera, pixel: Pixel, size: Size) -> list[Hit]:
        """What `pick` finds, and then every crossing behind it, on either side of a face."""
        surface = self._surface_at(camera, pixel, size)
        if (first := self._point_or_line(camera, pixel, size, surface) or surface) is None:
            return []
        origin, direction = pixel_ray(camera, pixel, size)
        hits = self.cast_all(origin, direction, min_distance=near_distance(self.scene, camera, direction))
        if surface is None:
            return [first, *(hit for hit in hits if hit.distance >= first.distance)]
        drawn = [surface] if first is surface else [first, surface]
        return drawn + crossings_behind(self.scene, surface, hits, first.distance)

    def pick_many(
        self, camera: Camera, size: Size, pixels: ArrayLike | None = None, *, clouds: bool = True
    ) -> Hits:
        """The surfaces and clouds at pixels (..., 2), or maps (height, width) of the view, with `depth`."""
        places = None if pixels is None else as_vectors(pixels, "pixels", width=2, finite=True)
        if pixels is not None:
            refuse_swapped(size, np.asarray(pixels))
        view = CameraRays(self.scene, camera, size, places)
        with self.reading() as accelerator:
            return pick_pixels(accelerator, view, clouds)

    def feature_at(self, hit: Hit) -> "Feature":
        """The plane, cylinder, cone, sphere, torus or freeform patch that a hit lies on, with its sizes."""
        from viewer.picking.features.finding import feature_at  # Its kernels load slowly.

        return feature_at(self.scene, hit)

    def surface_path(self, start: Hit, end: Hit) -> "SurfacePath":
        """The shortest path between two hits that stays on their object. ValueError if there is none."""
        from viewer.picking.paths.surface_path import path_between  # Its kernels load slowly.

        if not (isinstance(start, Hit) and isinstance(end, Hit)):
            raise TypeError("a path runs between two hits; `closest` gives the hit at a point")
        return path_between(self.scene, start, end)

    def edge_at(self, hit: Hit) -> "Feature | None":
        """The line, circle, arc or curve along the nearest side of the hit's triangle that is an edge."""
        from viewer.picking.features.finding import edge_at

        return edge_at(self.scene, hit)

    def find_texel(self, texture: str, texel: tuple[int, int]) -> list[Hit]:
        """Each shown point that the centre of a texel is drawn on, by a hit's `texture` and `texel`."""
        from viewer.picking.uvs.finding import find_texel

        return find_texel(self.scene, texture, texel)

    def explain(self, camera: Camera, pixel: Pixel, size: Size) -> "Explanation":
        """The ray of a pick, the bounding spheres about it, and the work that each phase did."""
        origin, direction = pixel_ray(camera, pixel, size)
        near = near_distance(self.scene, camera, direction)
        from viewer.picking.explanation import explain

        return explain(self, origin, direction, near, pixel_footprint(camera, size))

    def reading(self) -> AbstractContextManager[Accelerator]:
        """The scene as the kernels read it. It stays as it is within, whatever another thread changes."""
        return self._tracker.reading()

    def _surface_at(self, camera: Camera, pixel: Pixel, size: Size) -> Hit | None:
        origin, direction = pixel_ray(camera, pixel, size)
        footprint = pixel_footprint(camera, size)
        near = 0.0 if camera.ortho_height is None else -math.inf
        hit, radius = self._drawn(origin, direction, near, footprint)
        # Only a hit this close needs the near plane, and so the scene's bounds. A box spans at most 6 radii.
        unclipped = max(camera.unclipped_depth, 6 * LEAST_DEPTH * radius) if near == 0 else near
        if hit and hit.distance < unclipped * math.hypot(*direction):
            hit, _ = self._drawn(origin, direction, near_distance(self.scene, camera, direction), footprint)
        return hit

    def _drawn(
        self, origin: Vector, direction: Vector, near: float, footprint: Footprint
    ) -> tuple[Hit | None, float]:
        """The hit, and the bounding radius of the object that the ray meets first.

        Unlike `cast`, it always takes two phases, and never pauses to prepare for more rays.
        """
        accelerator = self._tracker.acquire()
        try:
            raw = accelerator.tracer.trace(origin, direction, near, math.inf, DRAWN, NO_SURFACE, footprint)
            radius = 0.0 if raw[1] < 0 else accelerator.radii.item(raw[1])
            if accelerator.caps:
                return nearer_of(accelerator, raw, origin, direction, near, math.inf, NO_SURFACE), radius
            return None if raw[1] < 0 else found_hit(accelerator.mirror[raw[1]], raw), radius
        finally:
            accelerator.readers.pop()

    def _point_or_line(self, camera: Camera, pixel: Pixel, size: Size, surface: Hit | None) -> Hit | None:
        if not self._tracker.has_points_or_lines:
            return None
        from viewer.picking.rays.points import point_or_line_at  # Its kernels load slowly.

        return point_or_line_at(self, camera, pixel, size, surface)
