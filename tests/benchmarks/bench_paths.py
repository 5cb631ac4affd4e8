"""A shortest path on a million triangles. It should take under a tenth of potpourri3d's set-up."""

import numpy as np
import trimesh

import viewer
from tests.benchmarks.harness import OURS, Row, best_seconds


def surface_path(options):
    """A quarter of the way around a scanned ring."""
    import potpourri3d

    ring = trimesh.creation.torus(1, 0.4, 1000, 500)
    vertices = ring.vertices + np.random.default_rng(0).normal(0, 3e-4, ring.vertices.shape)
    scene = viewer.Scene()
    scene.add(viewer.Mesh(vertices, ring.faces))
    picker = viewer.Picker(scene)
    start, end = picker.closest((1.3, 0, 0.3)), picker.closest((0, 1.3, -0.3))
    calls = {
        OURS: lambda: picker.surface_path(start, end),
        "potpourri3d's set-up": lambda: potpourri3d.EdgeFlipGeodesicSolver(vertices, ring.faces),
    }
    yield Row("Shortest path, 1M triangles", "s", best_seconds(calls, repeats=2))


BENCHMARKS = {"surface_path": surface_path}
