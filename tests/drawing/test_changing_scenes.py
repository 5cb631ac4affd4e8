import numpy as np
import pytest

import viewer
from tests.drawing.pictures import Easel, scene_of, square
from tests.picking.brute_force import random_scene, soup
from tests.picking.changes import change_at_random
from viewer.drawing.gpu import uploader
from viewer.drawing.gpu.buffers import GeometryBuffers
from viewer.drawing.renderer import Renderer
from viewer.geometry.transforms import translation
from viewer.scene.style import Style

CAMERA = viewer.Camera((3, 4, 14))


def from_scratch(easel, scene):
    other = Easel(easel.screen, Renderer(easel.screen.ctx))
    picture = other.finished(scene, CAMERA)
    other.renderer.release()
    return picture


@pytest.fixture
def uploads(monkeypatch):
    """The name and the rows of each array that is written to a vertex buffer."""
    written, write = [], GeometryBuffers._write

    def noted(buffers, buffer, name, values):
        written.append((name, len(values)))
        return write(buffers, buffer, name, values)

    monkeypatch.setattr(GeometryBuffers, "_write", noted)
    return written


@pytest.mark.parametrize("seed", range(2))
def test_a_changed_scene_is_drawn_like_a_new_one(easel, seed):
    random = np.random.default_rng(seed)
    scene = random_scene(random, 12)
    scene.add(soup(random, 5000).with_vertices(random.normal(size=(15_000, 3)) * 0.05))
    for turn in range(80):
        change_at_random(scene, random)
        easel.draw(scene, CAMERA)
        if turn % 16 == 15:
            differences = np.abs(easel.finished(scene, CAMERA).astype(int) - from_scratch(easel, scene))
            assert (differences > 24).mean() < 1e-3


def test_a_change_uploads_only_what_it_touches(easel, uploads, monkeypatch):
    monkeypatch.setattr(uploader, "_SETTLING_SECONDS", 1e9)  # Or a slow run would upload LODs too.
    random = np.random.default_rng(0)
    vertices = random.normal(size=(120_000, 3)) * 0.01
    large = viewer.Mesh(vertices, np.arange(120_000).reshape(-1, 3), colors=random.random((120_000, 3)))
    easel.finished(scene := scene_of(large), CAMERA)

    def uploaded():
        uploads.clear()
        easel.draw(scene, CAMERA, Style(creases=False))
        return uploads

    added = scene.add(square())
    assert uploaded() == [("position", 4)]
    twin = scene.add(large, transform=translation((2, 0, 0)))
    scene.remove(added)
    assert uploaded() == []
    scene.remove(twin)
    scene[0].shape = large.with_vertices(vertices * 2)
    assert uploaded() == [("position", 120_000)]


def test_objects_added_one_by_one_share_draw_calls(easel, monkeypatch):
    scene, calls, draw = viewer.Scene(), [], GeometryBuffers.draw
    for step in range(150):
        scene.add(square(), transform=translation((0, 0, -step / 100)))
        easel.draw(scene, CAMERA)
    monkeypatch.setattr(GeometryBuffers, "draw", lambda *given: calls.append(1) or draw(*given))
    easel.draw(scene, viewer.Camera((0, 0, 9)), moving=True)
    assert 0 < len(calls) <= 34
