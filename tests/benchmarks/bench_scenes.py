"""Scenes of many objects, the other queries, and the first answer of a new process."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from viewer.geometry.transforms import translation

SIZE = 1280, 720
FIRST_CLICK = """
import viewer
scene = viewer.Scene()
scene.add(viewer.Mesh([[-1, -1, 0], [1, -1, 0], [0, 1, 0]], [[0, 1, 2]]))
picker = viewer.Picker(scene)
assert picker.pick(viewer.Camera(), (4, 4), (9, 9))
assert picker.pick_many(viewer.Camera(), (1280, 720)).hit.any()
"""


def crowd(count):
    """The shapes, names and transforms of `count` small solids that fill a cube at one density."""
    places = np.random.default_rng(6).uniform(-1, 1, (count, 3)) * 2 * count ** (1 / 3)
    transforms = np.tile(np.eye(4), (count, 1, 1))
    transforms[:, :3, 3] = places
    return [viewer.Mesh(*inputs.bumpy_sphere(200))] * count, ["part"] * count, transforms


def ready_picker(*objects):
    scene = viewer.Scene()
    scene.add_many(*objects)
    picker = viewer.Picker(scene)
    picker.prepare()
    return picker


def each_pixel(query, picker, pixels):
    camera = picker.scene.opening_camera(SIZE)
    return lambda: [query(camera, pixel, SIZE) for pixel in pixels]


def middle_pixels(count):
    return np.random.default_rng(7).integers((480, 200), (800, 520), (count, 2)).tolist()


def objects(options):
    """A pick among 100,000 objects, and moving one of them."""
    many, few, pixels = crowd(100_000), crowd(1000), middle_pixels(2000)
    pickers = {OURS: ready_picker(*many), "among 1,000": ready_picker(*few)}
    seconds = best_seconds({name: each_pixel(each.pick, each, pixels) for name, each in pickers.items()})
    yield Row("A pick among 100,000 objects", "µs", scaled(seconds, 1e6 / len(pixels)))

    picker, random = pickers[OURS], np.random.default_rng(8)
    camera, chosen = picker.scene.opening_camera(SIZE), random.integers(100_000, size=len(pixels)).tolist()
    moves = [(picker.scene[at], translation(random.normal(size=3)) @ many[2][at]) for at in chosen]

    def move_and_pick():
        for (part, transform), pixel in zip(moves, pixels, strict=True):
            part.transform = transform
            picker.pick(camera, pixel, SIZE)

    calls = {
        OURS: move_and_pick,
        "a new scene and picker": partial(ready_picker, *many),
        "a new picker alone": lambda: viewer.Picker(picker.scene).prepare(),
    }
    seconds = best_seconds(calls, 3)
    seconds[OURS] /= len(moves)
    yield Row("Move one of 100,000 objects, then pick", "µs", scaled(seconds, 1e6))


def queries(options):
    """pick, cast_all, blocked and whole-view maps."""
    scenes = {
        "200 triangles": lambda: ([viewer.Mesh(*inputs.bumpy_sphere(200))], ["part"]),
        "1M triangles": lambda: ([viewer.Mesh(*inputs.bumpy_sphere(1_000_000))], ["part"]),
        "100,000 objects": partial(crowd, 100_000),
    }
    for name, make in scenes.items():
        if options.only in name:
            for work, (call, count) in _queries(ready_picker(*make())).items():
                call()
                unit, factor = ("µs", 1e6 / count) if count > 1 else ("ms", 1e3)
                yield Row(f"{work}: {name}", unit, scaled(best_seconds({OURS: call}, 2), factor))


def _queries(picker):
    """Each query, and how many times one call does it."""
    camera, pixels = picker.scene.opening_camera(SIZE), middle_pixels(200)
    rays = list(zip(*camera.rays(pixels, SIZE), strict=True))
    segments = [(origin, origin + 2 * camera.distance * direction) for origin, direction in rays]
    return {
        "pick": (each_pixel(picker.pick, picker, pixels), len(pixels)),
        "pick, as JSON": (
            each_pixel(lambda *at: (hit := picker.pick(*at)) and hit.to_json(), picker, pixels),
            len(pixels),
        ),
        "cast_all": (lambda: [picker.cast_all(*ray) for ray in rays], len(rays)),
        "blocked": (lambda: [picker.blocked(*segment) for segment in segments], len(rays)),
        "1280x720 depth map": (lambda: picker.pick_many(camera, SIZE).depth, 1),
        "1280x720 point map": (lambda: picker.pick_many(camera, SIZE).point, 1),
    }


def start(options):
    """A whole process that answers a pick and a depth map: the first of an installation, and later ones."""
    with tempfile.TemporaryDirectory() as cache:
        run = partial(subprocess.run, [sys.executable, "-c", FIRST_CLICK], check=True)
        run = partial(run, env=os.environ | {"NUMBA_CACHE_DIR": cache})
        began = time.perf_counter()
        run()
        yield Row(
            "A process with a pick and a depth map, compiling", "s", {OURS: time.perf_counter() - began}
        )
        yield Row("A process with a pick and a depth map, from then on", "s", best_seconds({OURS: run}, 3))


BENCHMARKS = {"objects": objects, "queries": queries, "start": start}
