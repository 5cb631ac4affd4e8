"""Pictures, frames and highlights, beside F3D and PyVista on the same OpenGL. drawers.py has the settings."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import minimum_filter

import viewer
from tests.benchmarks import drawers, inputs
from tests.benchmarks.drawers import DRAWERS, SIZE
from tests.benchmarks.harness import OURS, Row, best_seconds, in_new_process
from tests.benchmarks.model_files import WRITERS
from viewer.geometry.transforms import about, rotation, transform_points
from viewer.scene.shapes import primitives as shapes

MIDDLE = SIZE[0] // 2, SIZE[1] // 2
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Installed programs start from compiled bytecode.
# A child inherits its parent's peak memory, so a small program starts the one that is measured.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def model_files(options, suffixes=("ply",)):
    """Each chosen model's name and path. A made one lasts until the next is asked for."""
    for suffix in suffixes:
        if options.only in (name := f"1M {suffix.upper()}"):
            with tempfile.TemporaryDirectory() as folder:
                WRITERS[suffix](path := Path(folder, f"model.{suffix}"), *inputs.bumpy_sphere(1_000_000))
                yield name, path
    yield from ((path.name, path) for path in options.models if options.only in path.name)


def to_picture(name, path, **environment):
    """The seconds and the peak MB of a whole process."""
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "picture.png")
        words = ("-m", "viewer", "render", path, "-o") if name == OURS else (drawers.__file__, name, path)
        command = [sys.executable, "-S", "-c", MEASURE, sys.executable, *words, picture]
        output = subprocess.check_output(command, env=os.environ | {"DISPLAY": ""} | environment)
        assert picture.stat().st_size > 5000
    return [float(word) for word in output.split()]


def picture(options):
    """A whole process from file to PNG, and its peak memory."""
    for name, path in model_files(options, WRITERS):
        names = OURS, "F3D", "PyVista"
        best = np.min([[to_picture(each, path) for each in names] for _ in range(3)], axis=0)
        yield Row(f"File to picture: {name}", "s", dict(zip(names, best[:, 0], strict=True)))
        yield Row(f"Peak memory: {name}", "MB", dict(zip(names, best[:, 1], strict=True)))
        if name == "1M PLY":
            cold = {each: to_picture(each, path, MESA_SHADER_CACHE_DISABLE="true")[0] for each in names}
            yield Row(f"File to picture, no shader cache: {name}", "s", cold)


def median_ms(call, arguments):
    return 1e3 * statistics.median(best_seconds({0: partial(call, each)}, 1)[0] for each in arguments)


def time_frames(drawer, camera, pixel=MIDDLE):
    def turned(degrees):
        eye = transform_points(about(camera.target, rotation(camera.up, degrees)), camera.eye)
        return viewer.Camera(eye, camera.target, camera.up, camera.fov)

    drawer.frame(camera)
    orbit = [turned(2 * step) for step in range(1, 61 if isinstance(drawer, drawers.Pickview) else 7)]
    for each in orbit[: len(orbit) // 3]:
        drawer.frame(each, moving=True)
    times = {
        "A frame while orbiting": median_ms(partial(drawer.frame, moving=True), orbit[len(orbit) // 3 :])
    }
    times["A full-detail frame"] = median_ms(drawer.frame, [turned(step) for step in range(4, -1, -1)])
    if hasattr(drawer, "click"):
        times["Click to highlighted frame"] = median_ms(drawer.click, [pixel] * 7)
    return times


def time_file(name, path, camera, pixel):
    os.environ["DISPLAY"] = ""
    return time_frames(DRAWERS[name](path), camera, pixel)


def pixel_on(scene, camera):
    """The middle of the picture, unless the model has a hole there."""
    hit = viewer.Picker(scene).pick_many(camera, SIZE).hit
    return MIDDLE if hit[MIDDLE[::-1]] else np.argwhere(hit)[hit.sum() // 2, ::-1].tolist()


def frames(options):
    """Full-detail frames, frames while orbiting, and a click up to its highlight."""
    for name, path in model_files(options):
        camera = (scene := viewer.load(path)).opening_camera(SIZE)
        pixel = pixel_on(scene, camera)
        times = {each: in_new_process(time_file, each, path, camera, pixel) for each in DRAWERS}
        for work in times[OURS]:
            yield Row(f"{work}: {name}", "ms", {each: ms[work] for each, ms in times.items() if work in ms})


def crowd(meshes):
    scene, matrices = viewer.Scene(), np.tile(np.eye(4), (len(meshes), 1, 1))
    matrices[1:, :3, 3] = np.random.default_rng(0).uniform(-2, 2, (len(meshes) - 1, 3)) * len(meshes) ** (
        1 / 3
    )
    scene.add_many(meshes, ["part"] * len(meshes), matrices)
    return scene


SCENES = {
    "a cube": lambda: crowd([shapes.box()]),
    "10M triangles": lambda: crowd([viewer.Mesh(*inputs.bumpy_sphere(10_000_000))]),
    "10M points": lambda: crowd([viewer.Mesh(inputs.bumpy_sphere(20_000_000)[0])]),
    "100,000 instances": lambda: crowd([shapes.box()] * 100_000),
    "10,000 meshes of 200": lambda: crowd([viewer.Mesh(*inputs.bumpy_sphere(200)) for _ in range(10_000)]),
}


def time_scene(name):
    scene = SCENES[name]()
    return time_frames(drawers.Pickview(scene=scene), scene.opening_camera(SIZE))


def frame_sizes(options):
    """The same frames in pickview alone, from a cube to ten million triangles."""
    for name in SCENES:
        for work, ms in in_new_process(time_scene, name).items() if options.only in name else ():
            yield Row(f"{work}: {name}", "ms", {OURS: ms})


def pixel_on_model(path):
    """The nearest to the middle that has the model on all sides."""
    scene = viewer.load(path)
    depth = viewer.Picker(scene).pick_many(scene.opening_camera(SIZE), SIZE).depth
    pixels = np.argwhere(minimum_filter(np.isfinite(depth), 9))[:, ::-1]
    return pixels[np.linalg.norm(pixels - MIDDLE, axis=1).argmin()].tolist()


def time_first_frame(desktop, path, pixel):
    from PIL import ImageGrab

    wanted = viewer.render(path, size=SIZE)[pixel[1], pixel[0]].astype(int)
    began = time.perf_counter()
    window = desktop.open(path, "--size", *SIZE, at_once=True)
    place = tuple(np.add(window.geometry[:2], pixel))
    shown = time.perf_counter() - began
    while np.abs(ImageGrab.grab(xdisplay=desktop.display).getpixel(place)[:3] - wanted).max() > 12:
        shown = time.perf_counter() - began
        assert shown < 60, "the model never showed"
    window.kill()
    return shown


def time_panels(desktop, path):
    """The title changes with the first frame that has them."""
    began = time.perf_counter()
    window = desktop.open(path, "--size", *SIZE)
    window.wait_for_title(path.name)
    shown = time.perf_counter() - began
    window.kill()
    return shown


def time_first_click(desktop, path, pixel):
    """The click is made on the empty window, and waits. Grabbing the screen would take one of the cores."""
    began = time.time()
    window = desktop.open(path, "--print-picks", "--size", *SIZE, at_once=True)
    window.click(*pixel)
    assert window.next_line() != "null"
    answered = window.printed_at - began
    window.kill()
    return answered


def window(options):
    """The window's first frame with the model and its first answered click, beside F3D's first picture."""
    from tests.window.desktop import Desktop

    for name, path in model_files(options, WRITERS):
        pixel = pixel_on_model(path)
        with Desktop() as desktop, tempfile.TemporaryDirectory() as os.environ["PICKVIEW_STATE"]:
            runs = [[time_first_click(desktop, path, pixel), to_picture("F3D", path)[0]] for _ in range(5)]
            shown = min(time_first_frame(desktop, path, pixel) for _ in range(3))
            panels = min(time_panels(desktop, path) for _ in range(3))
        answered, theirs = np.min(runs, axis=0)
        yield Row(f"The window's first frame: {name}", "s", {OURS: shown, "F3D's picture": theirs})
        yield Row(f"The first answered click: {name}", "s", {OURS: answered, "F3D's picture": theirs})
        yield Row(f"The panels, with the model: {name}", "s", {OURS: panels, "F3D's picture": theirs})


BENCHMARKS = {"picture": picture, "frames": frames, "frame-sizes": frame_sizes, "window": window}
