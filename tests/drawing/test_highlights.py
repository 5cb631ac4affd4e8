import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import FACING, PLAIN, SIZE, assembly, away_from_outlines, scene_of
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.renderer import EMPTY
from viewer.geometry.transforms import scaling, translation
from viewer.scene.selection import Selection
from viewer.scene.shapes import primitives as shapes

CAMERA = viewer.Camera((0.6, 0.9, 4.5))
ORANGE, PALE_BLUE = (255, 166, 48), (158, 209, 255)


def near(picture, color):
    return np.abs(picture.astype(int) - color).max(axis=2) < 12


def change(easel, scene, camera, selection):
    plain = easel.finished(scene, camera)
    return (easel.finished(scene, camera, PLAIN, selection) != plain).any(axis=2)


@pytest.mark.parametrize("number", range(6))
def test_hover_marks_the_pixels_that_pick_its_object(easel, number):
    scene = assembly()
    picked, plain = viewer.Picker(scene).pick_many(CAMERA, SIZE).object_id, easel.finished(scene, CAMERA)
    hovered = easel.finished(scene, CAMERA, hover=Selection.of("object", number))
    inner = away_from_outlines(picked == number, 3)
    assert ((hovered != plain).any(axis=2) == (picked == number))[inner].all()
    assert near(hovered, PALE_BLUE).sum() > 20
    assert (easel.finished(scene, CAMERA) == plain).all()


def test_a_selection_is_outlined_and_shows_faintly_when_buried(easel):
    scene = scene_of(shapes.box())
    scene.add(shapes.box(), transform=scaling(0.5))
    outer = easel.finished(scene, FACING, PLAIN, Selection.of("object", 0))
    assert near(outer, ORANGE)[80, 78:82].any()
    assert not near(outer, ORANGE)[50:110, 90:150].any()
    buried = change(easel, scene, FACING, Selection.of("object", 1))
    assert buried[62:98, 102:138].all()
    assert not buried[:, :95].any()
    scene[1].visible = False
    assert not change(easel, scene, FACING, Selection.of("object", 1)).any()


def test_faces_and_vertices_show_only_where_they_are_in_sight(easel):
    scene = scene_of(shapes.box(), transform=translation((0.5, 0, 0)))
    camera = viewer.Camera((0.5, 0, 3), (0.5, 0, 0))
    front, back = Selection.of("face", 0, [8, 9]), Selection.of("face", 0, [10, 11])
    assert change(easel, scene, camera, front)[45:115, 85:155].all()
    assert not change(easel, scene, camera, back).any()
    x, y = camera.project((1, 0.5, 0.5), SIZE)[0].round().astype(int)
    assert near(easel.finished(scene, camera, PLAIN, Selection.of("vertex", 0, 7)), ORANGE)[y, x]
    assert not change(easel, scene, camera, Selection.of("vertex", 0, 6)).any()
    scene.sections = [viewer.Section((0.5, 0, 0), (1, 0, 0))]
    assert not change(easel, scene, camera, front)[:, 125:].any()


@pytest.mark.parametrize("mode", ["face", "vertex"])
def test_a_huge_selection_is_sketched_and_then_completed(easel, mode):
    mesh = viewer.Mesh(*bumpy_sphere(300_000))
    scene, camera = scene_of(mesh), viewer.Camera((0, 0, 3))
    everything = Selection.of(mode, 0, np.arange(len(mesh.triangles if mode == "face" else mesh.vertices)))
    plain = easel.finished(scene, camera)
    assert easel.draw(scene, camera, PLAIN, everything)
    assert (easel.screen.read() != plain).any(axis=2)[50:110, 90:150].mean() > 0.5
    assert change(easel, scene, camera, everything)[50:110, 90:150].all()


def test_highlights_do_not_draw_the_scene_again(easel, monkeypatch):
    scene = assembly()
    easel.finished(scene, CAMERA)
    monkeypatch.setattr(GpuScene, "draw", lambda *_: pytest.fail("the scene was drawn again"))
    for hover in (Selection.of("object", 2), Selection.of("face", 2, [0, 1]), EMPTY):
        assert not easel.draw(scene, CAMERA, hover=hover)
