import math

import pytest

import viewer
from tests.editor.replay import User, crates
from tests.formats.models.cad.building import Step
from viewer.picking.anchors import anchor_of
from viewer.picking.measuring import measure
from viewer.scene.annotations import Measurement


@pytest.mark.parametrize(("lower", "upper"), [(5, 5), (4, 7)])
def test_a_cad_part_has_the_volume_and_area_of_its_exact_faces(tmp_path, lower, upper):
    (path := tmp_path / "part.step").write_text(
        Step(solid=lambda step: step.frustum(lower, upper, 12)).text()
    )
    found = viewer.properties(next(each for each in viewer.load(path) if each.shape))
    assert found.size == pytest.approx((2 * upper, 2 * upper, 12), abs=2e-5)
    side = math.pi * (lower + upper) * math.hypot(12, upper - lower)
    assert found.volume == pytest.approx(math.pi * 12 * (lower**2 + lower * upper + upper**2) / 3, rel=1e-5)
    assert found.area == pytest.approx(side + math.pi * (lower**2 + upper**2), rel=1e-5)


def test_a_cad_face_has_its_exact_extent_and_area(tmp_path):
    (path := tmp_path / "rod.step").write_text(Step(solid=lambda step: step.frustum(7.5, 7.5, 12)).text())
    picker = viewer.Picker(viewer.load(path))
    disc = picker.feature_at(picker.cast((1, 1, 20), (0, 0, -1)))
    side = picker.feature_at(picker.cast((20, 1, 4), (-1, 0, 0)))
    assert disc.extent == pytest.approx((15, 15), abs=2e-5)
    assert (disc.cad_area, side.cad_area) == pytest.approx((math.pi * 7.5**2, math.pi * 15 * 12), rel=1e-5)
    assert disc.area < 0.9999 * disc.cad_area


def test_a_click_on_a_walls_cut_gives_its_thickness():
    scene = crates()
    scene["front"].transform = [[0.2, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    scene.sections = [viewer.Section((0, 0, 0.5), (0, 0, 1), cap=True)]
    user = User(scene)
    user.choose("measure_thickness")
    user.click(user.pixel_of(0.05, 0.3, 0.5))
    scene.sections = []
    assert user.readings[0].values["thickness"] == pytest.approx(0.4)


def test_a_cad_wall_is_measured_between_its_exact_faces(tmp_path):
    (path := tmp_path / "rod.step").write_text(Step(solid=lambda step: step.frustum(5, 5, 12)).text())
    picker = viewer.Picker(viewer.load(path))
    for y in (0.1, 1.3, 3.3):
        wall = Measurement("thickness", (anchor_of(picker.cast((20, y, 4), (-1, 0, 0))),))
        assert measure(picker, wall).values["thickness"] == pytest.approx(10, abs=1e-9)
