"""Adjacency and creases beside VTK's feature edges, and the wait for a feature under the cursor."""

import time

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from tests.features.parts import BUSHING, Posed, bushing, resampled, revolved
from viewer.picking.measuring.targets import target_at
from viewer.scene.connectivity.creases import creases_of

SIZE = (1280, 720)


def creases(options):
    """Welded adjacency and creases of a million triangles."""
    import pyvista

    vertices, faces = inputs.bumpy_sphere(1_000_000)
    shuffled = np.random.default_rng(0).permutation(faces)
    for name, triangles in (("in order", faces), ("shuffled", shuffled)):
        mesh, theirs = (
            viewer.Mesh(vertices, triangles),
            pyvista.PolyData.from_regular_faces(vertices, triangles),
        )
        calls = {
            OURS: lambda mesh=mesh: creases_of(mesh.with_vertices(mesh.vertices)),
            "VTK": theirs.extract_feature_edges,
        }
        yield Row(f"Adjacency and creases, 1M triangles {name}", "ms", scaled(best_seconds(calls, 3), 1e3))


def parts():
    """A million triangles each."""
    fine = revolved(resampled(bushing(24), 0.15), 1000)
    yield "a tessellated part", Posed(*fine, store=np.float32)
    yield "a scan of it", Posed(*fine, noise=0.01, store=np.float32)
    yield "a freeform scan", Posed(*inputs.bumpy_sphere(1_000_000), store=np.float32)


def features(options):
    """The first hover on each face of a million triangles, and every later hover."""
    for name, part in parts():
        if options.only not in name:
            continue
        # The first feature of a mesh also builds its tables, as the window does in the background.
        part.feature_on_profile(*BUSHING["bottom"][0])
        firsts = []
        for (radius, z), _ in list(BUSHING.values())[:-1]:
            hit, began = part.hit(radius, 0.1, z), time.perf_counter()
            part.picker.feature_at(hit)
            firsts.append(time.perf_counter() - began)
        yield Row(f"A face's first feature, on {name}: median", "ms", {OURS: 1e3 * np.median(firsts)})
        yield Row(f"A face's first feature, on {name}: slowest", "ms", {OURS: 1e3 * max(firsts)})
        camera, hovers = part.scene.opening_camera(SIZE), []
        for pixel in np.random.default_rng(7).uniform((490, 210), (790, 510), (60, 2)).tolist():
            began = time.perf_counter()
            target_at(part.picker, camera, pixel, SIZE)
            hovers.append(time.perf_counter() - began)
        yield Row(f"Hovering over {name}: median", "ms", {OURS: 1e3 * np.median(hovers)})


BENCHMARKS = {"creases": creases, "features": features}
