"""What shows only in a process of its own."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

import numpy as np
import pytest

import viewer
from viewer.resources import DEMO

PICKVIEW = [sys.executable, "-m", "viewer"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


@pytest.fixture
def rays(tmp_path):
    np.save(tmp_path / "rays.npy", np.random.default_rng(0).normal(size=(20_000, 6)))
    return tmp_path / "rays.npy"


@pytest.mark.parametrize(
    ("words", "says", "unused"),
    [
        (["--version"], f"pickview {version('pickview')}", {"numpy"}),
        (["--help"], "examples:", {"numpy"}),
        (["cast", "--help"], "pickview cast part.stl --ray", {"numpy"}),
        (["info", DEMO], "torus", {"numba", "moderngl"}),
        (["pick", DEMO, "--pixel", "640", "400"], '"distance"', {"moderngl", "imgui_bundle", "glfw"}),
    ],
)
def test_a_command_imports_only_what_it_needs(words, says, unused):
    command = [sys.executable, "-X", "importtime", "-m", "viewer", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert says in done.stdout
    assert not unused & {line.split()[-1] for line in done.stderr.splitlines()}


@posix
@pytest.mark.parametrize("status", [130, 141])
def test_ctrl_c_and_a_closed_pipe_end_quietly(rays, status):
    command = [*PICKVIEW, "cast", DEMO, "--rays", rays]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert process.stdout.readline().startswith(b"distance,")
        if status == 130:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


@posix
def test_a_terminal_gets_a_progress_bar(rays):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [*PICKVIEW, "cast", DEMO, "--rays", rays, "-o", rays.with_name("hits.npz")]
    subprocess.run(command, stderr=terminal, check=True)
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"Casting" in shown and b"%" in shown


def test_scenes_and_hits_travel_between_processes():
    scene = viewer.load(DEMO)
    scene["torus"].visible = False
    picker, ray = viewer.Picker(scene), ((1.15, 9, 0.5), (0, -1, 0))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        hit = pool.submit(picker.cast, *ray).result()
    assert hit == picker.cast(*ray) and hit.object == "plinth"
