"""What it costs to keep the work on a model that has changed, and to keep its history."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds
from tests.formats.scene_file.files import anchor_on, put_assembly, put_stl
from viewer.editor.state.history import History, assignment
from viewer.formats.scene_file import reread


def reloading(options):
    """Reloading with landmarks and edits, beside opening the same file with none."""
    vertices, faces = inputs.bumpy_sphere(500_000)
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        scene = viewer.load(path := put_stl(Path(folder, "ball.stl"), vertices[faces]))
        rows = random.integers(len(faces), size=1000).tolist()
        scene.landmarks = [viewer.Landmark(str(row), anchor_on(scene, 0, row)) for row in rows]
        yield _row(f"Reload {len(faces):,} facets with 1,000 landmarks", scene, path)
        put_stl(path, vertices[random.permutation(faces)])
        yield _row("The same, written in another order", scene, path)
        nodes = [{"name": "bolt", "mesh": 0, "translation": [2 * x, 0, 0]} for x in range(20_000)]
        scene = viewer.load(path := put_assembly(Path(folder, "bolts.gltf"), nodes))
        scene[9].visible = False
        put_assembly(path, nodes[1:])
        yield _row("Reload 20,000 parts of one name, the first deleted", scene, path)
    yield Row("The undo history of 10,000 landmarks", "MB", {OURS: _history_bytes(10_000) / 1e6})


def _row(work, scene, path):
    return Row(
        work, "s", best_seconds({OURS: lambda: reread(scene), "opening": lambda: viewer.load(path)}, 2)
    )


def _history_bytes(count):
    history = History(scene := viewer.Scene())
    tracemalloc.start()
    for number in range(count):
        history.apply(
            assignment(scene, "Add", "landmarks", (*scene.landmarks, viewer.Landmark(str(number), None)))
        )
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held


BENCHMARKS = {"reloading": reloading}
