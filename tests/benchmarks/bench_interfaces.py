"""Every command and every tool of the window, from a cube to the largest scenes.

As a program, this is the window, with a line in a log for each turn of its loop.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds
from tests.benchmarks.model_files import write_glb, write_ply
from tests.features.parts import bushing, resampled, revolved
from viewer.geometry.transforms import rotation
from viewer.scene.annotations.types import Measurement
from viewer.scene.shapes.primitives import box


class Search(NamedTuple):
    """A command that has no key."""

    words: str


def write_part(path):
    """A finely tessellated bushing, with a field. It has planes, cylinders, cones and a torus."""
    vertices, faces = revolved(resampled(bushing(24), 0.075), 512)
    write_ply(path, vertices, faces, heat=np.sin(vertices[:, 0] / 4) + vertices[:, 2] / 10)


def write_terrain(path):
    """A noisy scan, line by line."""
    random = np.random.default_rng(0)
    x, y = np.indices((1500, 2000)).reshape(2, -1) / 10 + random.normal(0, 0.03, (2, 3_000_000))
    z = 8 * np.sin(x / 30) * np.cos(y / 20) + random.normal(0, 0.005, len(x))
    write_ply(path, np.column_stack([x, y, z]), np.empty((0, 3)), intensity=random.random(len(x)))


def write_measured(path):
    """Short distances all over a model of 100,000 triangles."""
    write_ply(model := path.with_name("measured.ply"), *inputs.bumpy_sphere(100_000))
    scene, random = viewer.load(model), np.random.default_rng(0)
    starts, picker = random.normal(size=(10_000, 1, 3)), viewer.Picker(scene)
    scene.measurements = [
        Measurement("distance", tuple(viewer.anchor_of(picker.cast((0, 0, 0), each)) for each in pair))
        for pair in starts + random.normal(0, 0.03, (10_000, 2, 3))
    ]
    viewer.save(scene, path)


def write_scanned(path):
    """A noisy cloud, which is turned a little, and the mesh that it samples."""
    points = inputs.bumpy_sphere(2_000_000)[0] @ rotation((1, 2, 3), 3)[:3, :3]
    points += np.random.default_rng(0).normal(0, 1e-3, points.shape)
    write_ply(scan := path.with_name("scan.ply"), points, np.empty((0, 3)))
    write_ply(reference := path.with_name("reference.ply"), *inputs.bumpy_sphere(200_000))
    viewer.save(viewer.load(scan, reference), path)


MODELS = {
    "a cube.ply": lambda path: write_ply(path, box().vertices, box().triangles),
    "1M triangles.ply": lambda path: write_ply(path, *inputs.bumpy_sphere(1_000_000)),
    "a part of 1M triangles.ply": write_part,
    "a terrain of 3M points.ply": write_terrain,
    "10M triangles.ply": lambda path: write_ply(path, *inputs.bumpy_sphere(10_000_000)),
    "10M points.ply": lambda path: write_ply(path, inputs.bumpy_sphere(20_000_000)[0], np.empty((0, 3))),
    "100,000 objects.glb": lambda path: write_glb(
        path, *inputs.bumpy_sphere(50), np.random.default_rng(0).uniform(-90, 90, (100_000, 3)).tolist()
    ),
    "10,000 measurements.json": write_measured,
    "a scan of 1M points.json": write_scanned,
}
BOX = (500, 250), (600, 300), (780, 470)
GESTURES = {
    "Click": [(640, 360)],
    "Orbit": [[(600 + 20 * step, 360) for step in range(4)]],
    "Select all, hide": ["ctrl+a", "h"],
    "Undo": ["ctrl+z"],
    "Box, visible faces": ["b", "2", BOX],
    "Box, vertices through": ["t", "3", BOX],
    "Copy the selection": ["ctrl+shift+c"],
    "Landmark": ["1", "p", (650, 370)],
    "Measure": ["m", (620, 340), (680, 400)],
    "Section": ["q", (640, 330), "shift+k"],
    "Move all": ["ctrl+a", "f", "g", [(640 + 10 * step, 360) for step in range(4)]],
    "Show edges": ["q", "5"],
    "Reload": ["F5"],
}
FEATURE_GESTURES = {
    "Next field": ["j"],
    "Select a feature": ["w", (650, 380)],
    "Patch": ["shift+w", (630, 340)],
    "Grow": ["period"],
    "Export the selection": [Search("export selection as a mesh")],
    "Brush": ["d", [(600 + 20 * step, 360) for step in range(4)]],
    "Measure two features": ["1", "m", (620, 340), (680, 400)],
    "Path": [Search("along the surface"), (620, 340), (680, 400)],
    "Volume": ["q", (650, 380), Search("measure volume and area")],
    "Section": ["q", (650, 380), "shift+k"],
    "Report": [Search("save a report")],
}
OWN_GESTURES = {
    "10,000 measurements.json": {
        **{name: GESTURES[name] for name in ("Click", "Orbit", "Measure", "Undo", "Move all", "Reload")},
        "Save": ["ctrl+s"],
    },
    "a scan of 1M points.json": {"Align": ["shift+a", "Return"], "Compare": ["Return"]},
}
WITH_FEATURES = ("a cube", "a part", "a terrain")
"""These get the features' commands and gestures, and all but the cube get no others."""
QUIET_SECONDS = 0.15


def model_files(options):
    with tempfile.TemporaryDirectory() as folder:
        for name, write in MODELS.items():
            if options.only in name:
                write(path := Path(folder, name))
                yield path, Path(folder)
                path.unlink()
        yield from ((path, Path(folder)) for path in options.models if options.only in path.name)


def chosen_for(path, basic, features):
    if path.name not in MODELS or path.name.startswith("a cube"):
        return basic | features
    return features if path.name.startswith(WITH_FEATURES) else basic


def gestures_for(path):
    return OWN_GESTURES.get(path.name) or chosen_for(path, GESTURES, FEATURE_GESTURES)


def write_study(path, folder, count=5):
    """A folder of specimens with the same landmarks."""
    shutil.rmtree(study := folder / "study", ignore_errors=True)
    study.mkdir()
    scene = viewer.load(path)
    hits = map(viewer.Picker(scene).closest, np.random.default_rng(0).uniform(*scene.bounds, (20, 3)))
    scene.landmarks = [viewer.Landmark(str(row), viewer.anchor_of(hit)) for row, hit in enumerate(hits)]
    for number in range(count):
        shutil.copy(path, specimen := study / f"{number}{path.suffix}")
        viewer.save_landmarks(scene, f"{specimen}.landmarks.json")
    return study


def commands(options):
    """Each command as a whole process."""
    rays = np.hstack(inputs.scattered_rays(inputs.even(100)))
    for path, folder in model_files(options):
        if path.name in OWN_GESTURES:
            continue
        np.save(folder / "rays.npy", rays)
        (points := folder / "points.csv").write_text("".join(f"{x},{y},{z}\n" for x, y, z in rays[:100, 3:]))
        basic = {
            "info": ("info", path),
            "pick": ("pick", path, "--pixel", 640, 360),
            "cast": ("cast", path, "--rays", folder / "rays.npy", "-o", folder / "hits.npz"),
            "render": ("render", path, "-o", folder / "view.png"),
            "landmarks": ("landmarks", path, "--from", points, "-o", folder / "points.pp"),
        }
        features = {
            "render a field": ("render", path, "--color-by", "z", "-o", folder / "view.png"),
            "closest": ("closest", path, "--points", points),
            "properties": ("properties", path),
            "section": ("section", path, "x"),
            "compare": ("compare", path, path),
            "report": ("report", path, "-o", folder / "report.html"),
            "a study of five": ("landmarks", folder / "study", "-o", folder / "study.tps"),
        }
        for name, words in chosen_for(path, basic, features).items():
            if name == "a study of five":
                write_study(path, folder)
            command = [sys.executable, "-m", "viewer", *map(str, words)]
            run = partial(subprocess.run, command, check=True, capture_output=True)
            repeats = 2 if path.stat().st_size < 30e6 else 1
            yield Row(f"{name}: {path.name}", "s", best_seconds({OURS: run}, repeats))


def tools(options):
    """Gestures in the real window: the time until all is done and drawn, and the longest frame meanwhile."""
    from tests.window.desktop import Desktop

    for path, folder in model_files(options):
        log = folder / "turns"
        with Desktop() as desktop, tempfile.TemporaryDirectory() as os.environ["PICKVIEW_STATE"]:
            began = time.time()
            window = desktop.open(log, path, program=(sys.executable, "-m", __name__))
            for name, gestures in {"Open": [], **gestures_for(path)}.items():
                for gesture in gestures:
                    perform(window, gesture)
                starts, ends, busy = turns_until_idle(window, log, began)
                done, longest = ends[busy > 0].max(initial=began) - began, (ends - starts).max()
                yield Row(f"{name}: {path.name}", f"s, frames up to {1e3 * longest:.0f} ms", {OURS: done})
                began = time.time()
            assert "Traceback" not in window.errors, window.errors


def perform(window, gesture):
    if isinstance(gesture, Search):
        window.keys("ctrl+p")
        window.xdotool("type", "--delay", 2, gesture.words)
        window.keys("Return")
    elif isinstance(gesture, str):
        window.keys(gesture)
    elif isinstance(gesture[0], int):
        window.click(*gesture)
    else:
        window.drag(*gesture, pause=0.02)


def turns_until_idle(window, log, since):
    """Each turn's start, its end, and whether it left work."""
    counted = -1
    while True:
        time.sleep(QUIET_SECONDS)
        assert window.process.poll() is None, window.errors
        turns = np.array([line.split() for line in log.read_text().split("\n")[:-1]], float).reshape(-1, 3)
        turns = turns[turns[:, 1] > since]
        if len(turns) and not turns[-1, 2] and counted == (counted := turns[:, 2].sum()):
            return turns.T


def logged_window(log):
    from viewer.cli import main
    from viewer.editor.controller import Controller

    def step(controller, step=Controller.step):
        began = time.time()
        is_open = step(controller)
        if request := controller.editor.prompts.file_request:
            chosen = Path(log.name).with_name(f"{began}{request.suffixes[0]}")
            controller.post(partial(controller.editor.prompts.choose_files, [chosen]))
        busy = not controller.idle_seconds() or controller.editor.jobs.running
        print(began, time.time(), int(bool(busy)), file=log, flush=True)
        return is_open

    Controller.step = step
    main()


BENCHMARKS = {"commands": commands, "tools": tools}

if __name__ == "__main__":
    with open(sys.argv.pop(1), "w") as file:
        logged_window(file)
