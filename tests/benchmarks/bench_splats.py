"""Picking a cloud as a surface: its point size, a click, a map and a box of what is visible."""

from functools import partial

import numpy as np

import viewer
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from viewer.picking.regions import select_region
from viewer.scene.visibility.splats import splat_radius

SIZE = (1280, 720)
BOX = [(500.3, 250.3), (780.3, 470.3)]


def ball(count):
    points = np.random.default_rng(0).standard_normal((count, 3), np.float32)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def splats(options):
    """A ball of random points, in no order, that fills half of the picture's height."""
    pixels = np.random.default_rng(1).uniform(*BOX, (200, 2)).tolist()
    for count in (100_000, 10_000_000):
        scene, mesh = viewer.Scene(), viewer.Mesh(ball(count))
        scene.add(mesh)
        picker, camera, name = viewer.Picker(scene), scene.opening_camera(SIZE), f"{count:,} points"
        yield Row(
            f"Point size, {name}", "ms", scaled(best_seconds({OURS: partial(splat_radius, mesh)}, 1), 1e3)
        )
        picker.prepare()
        works = {
            "Click": (partial(clicks, picker, camera, pixels), 1e3 / len(pixels)),
            "Depth map": (partial(picker.pick_many, camera, SIZE), 1e3),
            "Box of visible": (partial(select_region, picker, camera, SIZE, BOX, "vertex"), 1e3),
        }
        for work, (call, factor) in works.items():
            yield Row(f"{work}, {name}", "ms", scaled(best_seconds({OURS: call}, 2), factor))


def clicks(picker, camera, pixels):
    return [picker.pick(camera, pixel, SIZE) for pixel in pixels]


BENCHMARKS = {"splats": splats}
