"""Templates and landmark files, at two sizes so that their growth shows."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from viewer.editor.tools.landmark import with_template


def landmarks(options):
    """Tying a table of points to 200,000 triangles, ordering them by a template, and writing them."""
    vertices, faces = inputs.bumpy_sphere(200_000)
    scene = viewer.Scene()
    scene.add(viewer.Mesh(vertices, faces), "ball")
    picker = viewer.Picker(scene)
    picker.closest((0, 0, 0))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.csv")
        for count in (1_000, 10_000):
            np.savetxt(path, 1.001 * np.random.default_rng(0).choice(vertices, count), delimiter=",")
            scene.landmarks = viewer.load_landmarks(scene, path, picker)
            names = [each.name for each in reversed(scene.landmarks)]
            for work, call in {
                "Import and tie": partial(viewer.load_landmarks, scene, path, picker),
                "Apply a template of": partial(with_template, scene.landmarks, names),
                "Export": partial(viewer.save_landmarks, scene, Path(folder, "out.csv")),
            }.items():
                yield Row(f"{work} {count:,} landmarks", "ms", scaled(best_seconds({OURS: call}, 2), 1e3))


BENCHMARKS = {"landmarks": landmarks}
