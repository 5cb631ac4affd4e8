"""Snapping, picks of points, and box and lasso selection."""

import time
from functools import partial

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from viewer.picking.regions.selecting import prepare, select_region
from viewer.picking.snapping.snaps import snap
from viewer.scene.shapes.primitives import box

SIZE = (1280, 720)
BOX = [(400.3, 150.3), (900.3, 500.3)]


def cube():
    scene = viewer.Scene()
    scene.add(box())
    return scene


def cloud():
    scene = viewer.Scene()
    scene.add(viewer.Mesh(inputs.bumpy_sphere(20_000_000)[0]))
    return scene


def crates(count=100_000):
    scene, places = viewer.Scene(), np.tile(np.eye(4), (count, 1, 1))
    places[:, :3, 3] = np.random.default_rng(6).uniform(-0.7, 0.7, (count, 3))
    scene.add_many([box([0.015] * 3)] * count, ["crate"] * count, places)
    return scene


def prepared_pickers(options):
    """Each chosen input's name, its picker, a camera, and its Model if it has one."""
    own = {"cube": cube, "10M points": cloud, "100,000 objects": crates}
    chosen = [(name, make) for name, make in own.items() if options.only in name]
    for name, make in chosen + inputs.models(options, large=True):
        scene = model = make()
        if isinstance(model, inputs.Model):
            scene = viewer.Scene()
            scene.add_many([viewer.Mesh(*part) for part in model.parts], ["part"] * len(model.parts))
        else:
            model = inputs.Model([])
        picker = viewer.Picker(scene)
        prepare(picker)
        yield name, picker, inputs.camera_for(model), model


def snapping(options):
    """A snap, and a pick in a cloud, at 300 pixels: the median and the 99th percentile."""
    pixels = np.random.default_rng(7).uniform((340, 60), (940, 660), (300, 2)).tolist()
    for name, picker, camera, _ in prepared_pickers(options):
        calls = {"Snap": partial(snap, picker)} | ({"Pick": picker.pick} if "points" in name else {})
        for work, call in calls.items():
            times = []
            for pixel in pixels:
                began = time.perf_counter()
                call(camera, pixel, SIZE)
                times.append(time.perf_counter() - began)
            for label, share in (("median", 50), ("slowest 1%", 99)):
                yield Row(f"{work}, {name}, {label}", "ms", {OURS: 1e3 * np.percentile(times, share)})


def regions(options):
    """A box of 500x350 pixels, through and visible; through is also timed in VTK, and must agree."""
    for name, picker, camera, model in prepared_pickers(options):
        mode = "vertex" if "points" in name else "object" if "objects" in name else "face"
        select = partial(select_region, picker, camera, SIZE, BOX, mode)
        calls = {OURS: partial(select, True)}
        if model.parts:
            calls["VTK"] = vtk_box(model, camera)
            corners = np.take(*model.merged(), axis=0)
            has_area = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
            ours, theirs = len(calls[OURS]()), np.count_nonzero(calls["VTK"]() & has_area)
            assert abs(ours - theirs) <= 0.01 * theirs, (name, ours, theirs)
        yield Row(f"Box through, {mode} mode, {name}", "ms", scaled(best_seconds(calls, 2), 1e3))
        yield Row(f"Box of visible, {mode} mode, {name}", "ms", scaled(best_seconds({OURS: select}, 2), 1e3))


def vtk_box(model, camera):
    """A call that marks the triangles behind the box, as PyVista's through selection does."""
    import pyvista
    from vtkmodules.vtkFiltersGeneral import vtkExtractSelectedFrustum

    (left, top), (right, bottom) = BOX
    origins, directions = camera.rays([(left, bottom), (left, top), (right, bottom), (right, top)], SIZE)
    corners = origins[:, None] + directions[:, None] * np.array([[1e-2], [1e4]]) * model.radius
    extractor = vtkExtractSelectedFrustum()
    extractor.CreateFrustum(np.insert(corners, 3, 1, axis=2).ravel().tolist())
    extractor.PreserveTopologyOn()
    extractor.SetInputData(pyvista.PolyData.from_regular_faces(*model.merged()))

    def select():
        extractor.Modified()
        extractor.Update()
        return pyvista.wrap(extractor.GetOutput()).cell_data["vtkInsidedness"] > 0

    return select


BENCHMARKS = {"snapping": snapping, "regions": regions}
