"""Pixels' rays against clouds, which stand for the surfaces that they sample."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Ints, Size
from viewer.kernels.bvh.traversal import STACK_ENTRY
from viewer.kernels.frustum.splats import FRONTMOST, SPLAT_QUERY, SURROUNDED, trace_splats
from viewer.kernels.memory import address_of
from viewer.kernels.records import one_record
from viewer.kernels.workers import share
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.rays.camera_rays import CameraRays
from viewer.scene.camera import Camera
from viewer.scene.visibility.coplanar import longest_axes
from viewer.scene.visibility.splats import CONE_SLOPE, LIFT_PIXELS, MOST_SPLAT_PIXELS, least_pixels

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_CHUNK = 1 << 12


def frontmost_points(accelerator: Accelerator, view: CameraRays, depths: Floats) -> tuple[Ints, Floats]:
    """The object and the point (n, 2) that are drawn before `depths`, or -1; and where the points lie.

    That is (n, 3), from each ray's origin: right as the lens stretches it, up and forward.
    """
    return _trace(accelerator, view, depths, FRONTMOST)


def hidden_by_clouds(picker: "Picker", camera: Camera, size: Size, pixels: Floats, depths: Floats) -> Bools:
    """Whether a cloud hides the place at each pixel and depth. It does not hide its own near side."""
    with picker.reading() as accelerator:
        if not (accelerator.shapes.has_clouds and len(depths)):
            return np.zeros(len(depths), bool)
        view = CameraRays(picker.scene, camera, size, pixels)
        return _trace(accelerator, view, depths, SURROUNDED)[0][:, 0] >= 0


def widest_splat(picker: "Picker", pixel_width: float | Floats) -> float | Floats:
    """The largest radius in the world, where a pixel is this wide. 0 without clouds."""
    with picker.reading() as accelerator:
        if not accelerator.shapes.has_clouds:
            return 0.0
        mirror = accelerator.mirror
        objects = np.flatnonzero(mirror.hittable & (mirror.shape_ids >= 0))
        table, slots = accelerator.shapes.elements("point"), mirror.shape_ids[objects]
        radii = table.splat_radii[slots] * table.widest_spreads[slots]
        widest = mirror.point_size * (radii * longest_axes(mirror.world_from_object[objects])).max(initial=0)
    return np.clip(widest, least_pixels(0, mirror.point_size) * pixel_width, MOST_SPLAT_PIXELS * pixel_width)


def _trace(accelerator: Accelerator, view: CameraRays, depths: Floats, goal: int) -> tuple[Ints, Floats]:
    mirror, table, count = accelerator.mirror, accelerator.shapes.elements("point"), len(depths)
    found, places = np.empty((count, 2), np.int32), np.empty((count, 3))
    basis = np.zeros((3, 4))
    basis[:, :3] = view.camera.basis
    basis[0] = view.camera.lens(view.size)[:2] @ basis[:2]  # A splat is round in the picture.
    settings = one_record(
        SPLAT_QUERY,
        goal=goal,
        basis=basis,
        near=view.near,
        pixel_width=view.footprint[0],
        pixel_growth=view.footprint[1],
        point_size=mirror.point_size,
        cone_slope=CONE_SLOPE,
        lift_pixels=LIFT_PIXELS,
        dot_pixels=least_pixels(0, mirror.point_size),
        least_splat_pixels=least_pixels(1, mirror.point_size),
        most_pixels=MOST_SPLAT_PIXELS,
        tlas=accelerator.address,
        blases=address_of(table.blases),
        radii=address_of(table.splat_radii),
        spreads=address_of(table.spreads),
        widest_spreads=address_of(table.widest_spreads),
        matrices=address_of(mirror.world_from_object),
        shape_ids=address_of(mirror.shape_ids),
        hittable=address_of(mirror.hittable),
    )

    def work(numbers: Iterator[int]) -> None:
        query, stacks = (
            settings.copy(),
            np.empty((2, max(accelerator.stack_size, table.stack_size)), STACK_ENTRY),
        )
        query["stack"], query["blas_stack"] = address_of(stacks[0]), address_of(stacks[1])
        for number in numbers:
            run = slice(number * _CHUNK, min(number * _CHUNK + _CHUNK, count))
            rays = np.empty((run.stop - run.start, 7))
            (rays[:, :3], rays[:, 3:6]), rays[:, 6] = view.lines(run), depths[run]
            results = address_of(found[run]), address_of(places[run])
            trace_splats(address_of(query), address_of(rays), len(rays), *results)

    share(-(-count // _CHUNK), work, lambda done: progress.report("Casting rays", done) if done else None)
    return found, places
