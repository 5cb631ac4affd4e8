"""The scene that a newcomer sees first."""

import numpy as np
import pytest

import viewer
from tests.editor.replay import User
from tests.scenes.generating import BOLT_HOLE, BORE, write_models
from tests.ui.harness import panels_of
from viewer.resources import DEMO, SCENES, WELCOME

SIZE = (1280, 720)


def test_it_holds_the_demo_with_its_numbers_places_and_camera():
    demo, scene = viewer.load(DEMO), viewer.load(WELCOME)
    assert list(scene.paths)[: len(demo)] == list(demo.paths) and scene.camera == demo.camera
    assert np.array_equal(scene.world_from_object[: len(demo)], demo.world_from_object)
    assert scene.notices == [] and sum(file.stat().st_size for file in scene.files) < 250_000


def test_its_first_view_shows_holes_a_field_and_a_walker():
    picker = viewer.Picker(scene := viewer.load(WELCOME))
    bore, bolt_hole, plate, robot = (
        picker.pick(scene.camera, pixel, SIZE) for pixel in ((493, 497), (438, 498), (780, 500), (617, 510))
    )
    diameters = [2 * picker.feature_at(hit).radius for hit in (bore, bolt_hole)]
    assert diameters == pytest.approx([BORE, BOLT_HOLE], abs=1e-6)
    assert scene.legend.title in plate.data and robot.joints and "Walk" in scene.animations


def test_its_invitation_goes_at_the_first_click():
    with panels_of(user := User.opening(WELCOME)) as panels:
        panels.frames()
        assert "welcome" in panels.rectangles
        user.click(user.pixel_of(1.15, 1.72, 0))
        panels.frames()
        assert "welcome" not in panels.rectangles


def test_its_models_are_the_generated_ones(tmp_path):
    write_models(tmp_path)
    for path in tmp_path.iterdir():
        (made,), (kept,) = (viewer.load(folder / path.name).shapes for folder in (tmp_path, SCENES))
        np.testing.assert_allclose(made.vertices, kept.vertices, atol=1e-6)
