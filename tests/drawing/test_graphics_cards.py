"""The path that a graphics card takes. Mesa draws it, and a simulated card says how long that took."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import PLAIN, SIZE, Easel, assembly, scene_of
from tests.drawing.test_large_scenes import crowd
from viewer.app.offscreen import offscreen
from viewer.drawing import renderer
from viewer.drawing.gpu import programs
from viewer.drawing.gpu.buffers import GeometryBuffers
from viewer.drawing.lod.gpu_timer import GpuTimer
from viewer.drawing.lod.pacing import Pacing
from viewer.scene.selection import Selection

QUICK, SLOW = 1e-9, 5e-8
"""Seconds for each element."""


class SimulatedCard:
    """It takes the place of the timer and of the draw calls, which take no time until they are waited for."""

    def __init__(self, seconds_each):
        self.seconds_each, self.now = seconds_each, 0.0
        self.calls, self.queued, self.most_queued = [], 0.0, 0.0

    def draw(self, program, part, instances):
        self.calls.append(len(part) * instances)
        self.queued += self.calls[-1] * self.seconds_each
        self.most_queued = max(self.most_queued, self.queued)

    @contextmanager
    def timing(self):
        before = self.queued
        yield
        self._timed = self.queued - before

    def wait(self):
        self.now, self.queued = self.now + self.queued, 0.0
        return self._timed


@pytest.fixture
def on_card(monkeypatch):
    monkeypatch.setattr(programs, "_SOFTWARE", ())
    with offscreen(SIZE) as screen:
        made = []

        def start(seconds_each):
            card = SimulatedCard(seconds_each)
            monkeypatch.setattr(renderer, "GpuTimer", lambda ctx: card)
            monkeypatch.setattr(renderer, "perf_counter", lambda: card.now)
            monkeypatch.setattr(GeometryBuffers, "draw", card.draw)
            made.append(renderer.Renderer(screen.ctx))
            return Easel(screen, made[-1]), card

        yield start
        made.pop().release()


def instances(count, triangles):
    scene = crowd([viewer.Mesh(*bumpy_sphere(triangles))] * count)
    return scene, count * len(scene.shapes[0].triangles)


def orbit(easel, card, scene, frames):
    """The draw calls of each frame."""
    camera, found = scene.opening_camera(SIZE), []
    for step in range(frames):
        card.calls.clear()
        eye = np.add(camera.eye, (0.01 * (step + 1), 0, 0))
        easel.draw(scene, viewer.Camera(eye, camera.target, camera.up), moving=True)
        found.append(list(card.calls))
    return found


@pytest.mark.parametrize(("count", "triangles"), [(1000, 12_000), (150, 60_000)])
def test_a_quick_card_orbits_at_full_detail_from_the_first_frame(on_card, count, triangles):
    (easel, card), (scene, total) = on_card(QUICK), instances(count, triangles)
    assert total > 2 * Pacing(False).budget
    easel.finished(scene, scene.opening_camera(SIZE))
    for calls in orbit(easel, card, scene, 5):
        assert sum(calls) == total
        assert len(calls) <= 3


def test_a_slow_card_gets_what_it_can_draw_in_a_frame(on_card):
    (easel, card), (scene, total) = on_card(SLOW), instances(200, 12_000)
    easel.finished(scene, scene.opening_camera(SIZE))
    for calls in orbit(easel, card, scene, 30)[10:]:
        assert 0 < sum(calls) * SLOW < 0.025 < total * SLOW
        assert len(calls) <= 8


def test_a_click_waits_behind_one_slice_at_most(on_card):
    (easel, card), (scene, total) = on_card(SLOW), instances(200, 12_000)
    easel.finished(scene, scene.opening_camera(SIZE))
    orbit(easel, card, scene, 10)
    camera, frames = viewer.Camera((0, 0, 60)), 0
    card.most_queued = 0
    card.calls.clear()
    while easel.draw(scene, camera, PLAIN, Selection.of("face", 0, frames // 3)):
        frames += 1
    assert sum(card.calls) > 5 * total, "the picture was not supersampled"
    assert card.most_queued < 0.025
    assert frames > 5 * total * SLOW / 0.025


def frame_times(seconds_each, levels):
    pacing, times = Pacing(False), []
    for _ in range(200):
        elements = max(level for level in levels if level <= pacing.budget)
        times.append(0.001 + elements * seconds_each)
        pacing.learn(times[-1], elements, simplified=elements < max(levels))
    return np.array(times)


def test_the_budget_crosses_a_wide_gap_between_levels_and_stays_only_if_that_fits():
    levels = 30_000, 300_000, 20_000_000
    assert (frame_times(5e-10, levels)[5:] == 0.001 + 20_000_000 * 5e-10).all()
    assert 0 < (frame_times(5e-9, levels) > 0.025).sum() <= 2


def test_the_picture_is_the_same_on_both_paths(monkeypatch):
    scene, camera = assembly(), viewer.Camera((2, 1, 5))
    in_software = viewer.render(scene, camera, SIZE)
    monkeypatch.setattr(programs, "_SOFTWARE", ())
    with offscreen(SIZE) as screen:
        easel = Easel(screen, renderer.Renderer(screen.ctx))
        easel.draw(scene, viewer.Camera(), moving=True)
        assert np.abs(easel.finished(scene, camera).astype(int) - in_software).mean() < 0.05
        easel.renderer.release()


def test_the_timer_waits_for_the_drawing(easel):
    timer, scene = GpuTimer(easel.screen.ctx), scene_of(viewer.Mesh(*bumpy_sphere(2000)))
    with timer.timing():
        easel.finished(scene, viewer.Camera())
    assert timer.wait() > 0
    assert easel.screen.ctx.error == "GL_NO_ERROR"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Mesa")
def test_mesas_no_op_driver_takes_the_path_of_a_card():
    environment = os.environ | {"GALLIUM_NOOP": "1"}
    output = subprocess.check_output([sys.executable, "-m", __name__], env=environment)
    name, total, calls = json.loads(output)
    if "noop" not in name.lower():
        pytest.skip(f"{name} is not Mesa's")
    assert calls == [total]


def orbit_on_the_real_driver():
    (scene, total), card, draw = instances(1000, 20_000), SimulatedCard(0), GeometryBuffers.draw
    GeometryBuffers.draw = lambda buffers, *arguments: (card.draw(*arguments), draw(buffers, *arguments))
    with offscreen(SIZE) as screen:
        easel = Easel(screen, renderer.Renderer(screen.ctx))
        easel.finished(scene, scene.opening_camera(SIZE))
        return screen.ctx.info["GL_RENDERER"], total, orbit(easel, card, scene, 20)[-1]


if __name__ == "__main__":
    print(json.dumps(orbit_on_the_real_driver()))
