"""Each feature's first use on a model, from Python: nothing about that model is known yet."""

import tempfile
import time
from pathlib import Path

import numpy as np

import viewer
from tests.benchmarks.bench_interfaces import MODELS, WITH_FEATURES
from tests.benchmarks.harness import OURS, Row
from tests.benchmarks.inputs import bumpy_sphere
from viewer.geometry.transforms import about, rotation
from viewer.picking.patches import select_patch

SIZE = (320, 180)


def uses(scene, folder):
    """Each piece of work, by name. In this order, later ones profit by what earlier ones keep."""
    picker, camera, middle = viewer.Picker(scene), scene.opening_camera(SIZE), scene.bounds.mean(axis=0)
    hits = picker.pick_many(camera, SIZE)
    part = scene[int(np.bincount(hits.object_id[hits.hit]).argmax())]
    pixels = np.argwhere(hits.object_id == part.id)[:, ::-1].tolist()
    first, second = (picker.pick(camera, pixels[len(pixels) * tenths // 10], SIZE) for tenths in (4, 6))
    points = np.random.default_rng(0).uniform(*scene.bounds, (100_000, 3))

    def cut():
        scene.sections = [viewer.Section(middle, (1, 0.1, 0))]
        viewer.cut_of(scene)
        scene.sections = []

    yield "A picture of a field", lambda: (scene.color_by("z"), viewer.render(scene))
    yield "Two features", lambda: (picker.feature_at(first), picker.feature_at(second))
    yield "A patch", lambda: select_patch(picker, first, 20, False)
    yield "Volume and centroid", lambda: viewer.properties(part)
    yield "A section", cut
    yield "A path", lambda: picker.surface_path(first, second)
    yield "100,000 closest points", lambda: picker.closest_many(points)
    yield "A report", lambda: viewer.save_report(scene, folder / "report.html")
    scan = scene.add(
        part.shape, "scan", about(middle, rotation((1, 2, 3), 3)) @ scene.world_from_object[part.id]
    )
    yield "Aligning", lambda: viewer.align(scan, part)
    yield "Comparing", lambda: viewer.compare(scan, part)


def first_uses(options):
    """Fields, features, patches, sections, paths, reports and comparing, from Python."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [folder / each for each in MODELS if each.startswith(WITH_FEATURES) and options.only in each]
        for path in paths:
            MODELS[path.name](path)
        # Small models load the kernels and libraries first.
        for small in (viewer.Mesh(*bumpy_sphere(2000)), viewer.Mesh(bumpy_sphere(20_000)[0])):
            (scene := viewer.Scene()).add(small)
            for _, use in uses(scene, folder):
                use()
        for path in [*paths, *(each for each in options.models if options.only in each.name)]:
            for work, use in uses(viewer.load(path), folder):
                began = time.perf_counter()
                use()
                yield Row(f"{work}: {path.name}", "s", {OURS: time.perf_counter() - began})


BENCHMARKS = {"first-uses": first_uses}
