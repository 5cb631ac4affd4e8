"""Rays and pixels to hits."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Pixel, Size, as_triple, as_vectors
from viewer.geometry.spots import difference
from viewer.kernels.records import ANY, BETWEEN_SURFACES, FROM_SURFACE, NEAREST, NO_SURFACE
from viewer.kernels.tree import Tree
from viewer.picking.batches import given_rays, trace_many
from viewer.picking.explanation import Explanation, explain
from viewer.picking.hit import Hit, found_hit
from viewer.picking.hits import Hits
from viewer.picking.view_rays import ViewRays, near_distance, pixel_ray
from viewer.picking.world import World
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene

_CASTS_BETWEEN_REVIEWS = 256
_ON_EDGE = 1e-9
"""A barycentric weight below this puts a crossing on its triangle's edge."""


class Picker:
    """Finds what is drawn in a scene, and follows the scene's changes. Several threads may share one.

    Distances are in world units, whatever the length of a direction. Equal distances go to the lower
    object number, then the lower triangle. `from_surface` says that a ray starts on a surface, which it
    then does not hit at that spot.
    """

    def __init__(self, scene: Scene) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"Picker takes a Scene, not a {type(scene).__name__}")
        self.scene = scene
        self._journal, self._revision = scene.journal, -1
        self._world: Any = None
        self._updating = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Picker, (self.scene,)

    def prepare(self) -> None:
        """Build and compile now what the first click would wait for."""
        if self.world().shapes.has_marks:
            self.pick(self.scene.opening_camera((1, 1)), (0, 0), (1, 1))
        progress.report("Preparing to pick", 1.0)
        self.nearest((0, 0, 0), (0, 0, 1), 0.0)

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
        world = self._world if self._revision == self._journal.revision else self.world()
        ends = FROM_SURFACE if from_surface else NO_SURFACE
        shortcut = world.shortcut
        shortcut.casts += 1
        if shortcut.casts % _CASTS_BETWEEN_REVIEWS == 0:
            shortcut.through(world)
        crossing = shortcut.probe.trace(origin, direction, min_distance, max_distance, NEAREST, ends)
        number = crossing[1]
        return None if number < 0 else found_hit(self.scene, world.placements[number], crossing)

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
        world, ends = self.world(), FROM_SURFACE if from_surface else NO_SURFACE
        hits, edges = [], dict[int, tuple[float, float]]()
        for listed in world.probe.trace_all(origin, direction, min_distance, max_distance, ends):
            distance, number, triangle, u, v, w, _, slack = listed
            if triangle >= 0 and min(u, v, w) < _ON_EDGE:
                last_distance, last_slack = edges.get(number, (-math.inf, 0))
                if distance - last_distance <= min(slack, last_slack):
                    continue
                edges[number] = distance, slack
            hits.append(found_hit(self.scene, world.placements[number], listed[:-1]))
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
        return Hits(self.scene, shape, *trace_many(self.world(), rays, shape, NEAREST, ends, names))

    def blocked(self, start: ArrayLike, end: ArrayLike) -> bool:
        """Whether a surface lies strictly between two points. Either may itself lie on a surface."""
        world, start, end = self.world(), as_triple(start, "start"), as_triple(end, "end")
        return world.probe.trace(start, difference(end, start), 0.0, math.inf, ANY, BETWEEN_SURFACES)[1] >= 0

    def blocked_many(self, starts: ArrayLike, ends: ArrayLike) -> Bools:
        """`blocked` for points (..., 3)."""
        names = "starts", "ends"
        points, shape = given_rays(starts, ends, 0.0, math.inf, names)

        def rays(run: slice) -> tuple[Floats, Floats, Floats, Floats]:
            origins, targets, least, most = points(run)
            with np.errstate(invalid="ignore"):
                return origins, np.subtract(targets, origins, dtype=np.float64), least, most

        return trace_many(self.world(), rays, shape, ANY, BETWEEN_SURFACES, names)[0].reshape(shape) < np.inf

    def pick(self, camera: Camera, pixel: Pixel, size: Size) -> Hit | None:
        """What is drawn at a pixel: a surface, or a point or line within a few pixels.

        An orthographic ray starts on the plane of the eye, so the distance is negative behind it.
        """
        origin, direction = pixel_ray(camera, pixel, size)
        hit = self.nearest(origin, direction, 0.0 if camera.ortho_height is None else -math.inf)
        # Only a hit this close needs the near plane, and so the scene's bounds.
        if hit and hit.distance < camera.unclipped_depth * math.hypot(*direction):
            hit = self.nearest(origin, direction, near_distance(self.scene, camera, direction))
        return self._mark(camera, pixel, size, hit) or hit

    def pick_all(self, camera: Camera, pixel: Pixel, size: Size) -> list[Hit]:
        """What `pick` finds, and then every crossing behind it."""
        origin, direction = pixel_ray(camera, pixel, size)
        hits = self.cast_all(origin, direction, min_distance=near_distance(self.scene, camera, direction))
        mark = self._mark(camera, pixel, size, hits[0] if hits else None)
        return [mark, *hits] if mark else hits

    def pick_many(self, camera: Camera, size: Size, pixels: ArrayLike | None = None) -> Hits:
        """The surfaces at pixels (..., 2), or maps (height, width) of the whole view, with their `depth`."""
        places = None if pixels is None else as_vectors(pixels, "pixels", width=2, finite=True)
        view = ViewRays(self.scene, camera, size, places)
        traced = trace_many(self.world(), view.rays, view.shape, NEAREST, NO_SURFACE, ("eye", "pixels"))
        hits = Hits(self.scene, view.shape, *traced)
        hits.depth = np.divide(traced[0], view.lengths, out=view.lengths).reshape(view.shape)
        return hits

    def explain(self, camera: Camera, pixel: Pixel, size: Size) -> Explanation:
        """The ray of a pick, the bounding spheres about it, and the work that each phase did."""
        origin, direction = pixel_ray(camera, pixel, size)
        return explain(self, origin, direction, near_distance(self.scene, camera, direction))

    def nearest(self, origin: ArrayLike, direction: ArrayLike, min_distance: float) -> Hit | None:
        """`cast` for a click: always in two phases, and never pausing to prepare for more rays."""
        world = self.world()
        crossing = world.probe.trace(origin, direction, min_distance, math.inf, NEAREST, NO_SURFACE)
        return None if crossing[1] < 0 else found_hit(self.scene, world.placements[crossing[1]], crossing)

    def object_tree(self) -> Tree:
        """Over the world boxes of the shown objects, and perhaps of some that have since been hidden."""
        return self.world().tree

    def world(self) -> World:
        """The scene as kernels read it, brought up to date."""
        if self._revision != self._journal.revision:
            with self._updating:
                revision, world = self._journal.revision, self._world
                changed = self._journal.changed_since(self._revision)
                if changed is None or not world.follow(changed):
                    self._world = World(self.scene, world and world.shapes)
                self._revision = revision
        return self._world

    def _mark(self, camera: Camera, pixel: Pixel, size: Size, surface: Hit | None) -> Hit | None:
        if not self._world.shapes.has_marks:
            return None
        from viewer.picking.nearby import nearest_mark

        return nearest_mark(self, camera, pixel, size, surface)
