"""Every command and every tool of the window, from a cube to the largest scenes.

As a program, this is the window, with a line in a log for each turn of its loop.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds
from tests.benchmarks.model_files import write_glb, write_ply
from viewer.scene.shapes.primitives import box

MODELS = {
    "a cube.ply": lambda path: write_ply(path, box().vertices, box().triangles),
    "1M triangles.ply": lambda path: write_ply(path, *inputs.bumpy_sphere(1_000_000)),
    "10M triangles.ply": lambda path: write_ply(path, *inputs.bumpy_sphere(10_000_000)),
    "10M points.ply": lambda path: write_ply(path, inputs.bumpy_sphere(20_000_000)[0], np.empty((0, 3))),
    "100,000 objects.glb": lambda path: write_glb(
        path, *inputs.bumpy_sphere(50), np.random.default_rng(0).uniform(-90, 90, (100_000, 3)).tolist()
    ),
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
QUIET_SECONDS = 0.4


def model_files(options):
    with tempfile.TemporaryDirectory() as folder:
        for name, write in MODELS.items():
            if options.only in name:
                write(path := Path(folder, name))
                yield path, Path(folder)
                path.unlink()
        yield from ((path, Path(folder)) for path in options.models if options.only in path.name)


def commands(options):
    """Each command as a whole process."""
    rays = np.hstack(inputs.scattered_rays(inputs.even(100)))
    for path, folder in model_files(options):
        np.save(folder / "rays.npy", rays)
        (folder / "points.csv").write_text("".join(f"{x},{y},{z}\n" for x, y, z in rays[:100, 3:]))
        for name, words in {
            "info": (),
            "pick": ("--pixel", 640, 360),
            "cast": ("--rays", folder / "rays.npy", "-o", folder / "hits.npz"),
            "render": ("-o", folder / "view.png"),
            "landmarks": ("--from", folder / "points.csv", "-o", folder / "points.pp"),
        }.items():
            command = [sys.executable, "-m", "viewer", name, path, *map(str, words)]
            run = partial(subprocess.run, command, check=True, capture_output=True)
            yield Row(f"{name}: {path.name}", "s", best_seconds({OURS: run}, 3))


def tools(options):
    """Gestures in the real window: the time until all is done and drawn, and the longest frame meanwhile."""
    from tests.window.desktop import Desktop

    for path, folder in model_files(options):
        log = folder / "turns"
        with Desktop() as desktop, tempfile.TemporaryDirectory() as os.environ["PICKVIEW_STATE"]:
            began = time.time()
            window = desktop.open(log, path, program=(sys.executable, "-m", __name__))
            for name, gestures in {"Open": [], **GESTURES}.items():
                for gesture in gestures:
                    if isinstance(gesture, str):
                        window.keys(gesture)
                    elif isinstance(gesture[0], int):
                        window.click(*gesture)
                    else:
                        window.drag(*gesture, pause=0.02)
                starts, ends, busy = turns_until_idle(window, log, began)
                done, longest = ends[busy > 0].max(initial=began) - began, (ends - starts).max()
                yield Row(f"{name}: {path.name}", f"s, frames up to {1e3 * longest:.0f} ms", {OURS: done})
                began = time.time()
            assert not window.errors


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
        busy = not controller.idle_seconds() or controller.editor.jobs.running
        print(began, time.time(), int(bool(busy)), file=log, flush=True)
        return is_open

    Controller.step = step
    main()


BENCHMARKS = {"commands": commands, "tools": tools}

if __name__ == "__main__":
    with open(sys.argv.pop(1), "w") as file:
        logged_window(file)
