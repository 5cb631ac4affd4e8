"""Each hand-written fast path beside the plain way that it replaces."""

import tempfile
import zipfile
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.bench_scenes import SIZE
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from tests.benchmarks.model_files import write_obj
from viewer.app.offscreen import offscreen
from viewer.drawing.renderer import Renderer
from viewer.formats.tables.rays import read_rays


def fast_paths(options):
    """The float parser, the 3MF scanner, plain table rows and triangle culling, each on and off."""
    vertices, faces = inputs.bumpy_sphere(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        obj, package, table = (Path(folder, name) for name in ("a.obj", "a.3mf", "rays.csv"))
        write_obj(obj, vertices, faces)
        write_3mf(package, vertices, faces)
        np.savetxt(table, vertices[:400_000].reshape(-1, 6), delimiter=",")
        calls = {OURS: lambda: viewer.load(obj), "numpy.loadtxt": lambda: with_loadtxt(obj, len(vertices))}
        yield Row("The number parser: an OBJ of 1M triangles", "ms", scaled(best_seconds(calls, 3), 1e3))
        scanner = "viewer.formats.models.threemf.rows.ElementRows.extend"
        yield on_and_off("The 3MF scanner: 1M triangles", lambda: viewer.load(package), scanner, False)
        plain_rows = "viewer.formats.tables.reading.read_plain_rows"
        yield on_and_off("Plain table rows: 200,000 rays", lambda: list(read_rays(table)), plain_rows, None)
    scene = viewer.Scene()
    part, camera = scene.add(viewer.Mesh(vertices, faces)), scene.opening_camera(SIZE)
    with offscreen(SIZE) as screen:
        renderer = Renderer(screen.ctx)

        def frame():
            part.visible = True  # Any change asks for a new picture.
            while renderer.draw(screen.framebuffer, scene, camera, SIZE):
                pass
            screen.ctx.finish()

        culling = "viewer.drawing.gpu.triangle_culling.SmallTriangleCulling.pays"
        yield on_and_off("Triangle culling: a frame of 1M triangles", frame, culling, False, repeats=9)
        renderer.release()


def on_and_off(work, call, switch, refusal, repeats=2):
    def run(context):
        with context:
            call()

    calls = {
        OURS: lambda: run(nullcontext()),
        "without": lambda: run(mock.patch(switch, return_value=refusal)),
    }
    return Row(work, "ms", scaled(best_seconds(calls, repeats), 1e3))


def with_loadtxt(path, count):
    """The least that a reader on NumPy would do: it is even told where the faces start."""
    vertices = np.loadtxt(path, usecols=(1, 2, 3), max_rows=count)
    return viewer.Mesh(vertices, np.loadtxt(path, np.int32, usecols=(1, 2, 3), skiprows=count) - 1)


def write_3mf(path, vertices, faces):
    points = '<vertex x="%.6f" y="%.6f" z="%.6f"/>\n' * len(vertices) % tuple(vertices.ravel().tolist())
    triangles = '<triangle v1="%d" v2="%d" v3="%d"/>\n' * len(faces) % tuple(faces.ravel().tolist())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr(
            "3D/3dmodel.model",
            '<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">'
            f'<resources><object id="1"><mesh><vertices>{points}</vertices><triangles>{triangles}</triangles>'
            '</mesh></object></resources><build><item objectid="1"/></build></model>',
        )


BENCHMARKS = {"fast-paths": fast_paths}
