import numpy as np
import pytest

import viewer
from tests.editor.replay import User
from tests.picking.by_hand import scene_of
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.picking.measuring.measurements import measure
from viewer.scene.shapes.primitives import cylinder


def values(scene):
    readings = [measure(viewer.Picker(scene), each) for each in scene.measurements]
    return [each.values.get(each.headline, each.problem) for each in readings]


def test_measurements_on_a_cut_outlast_its_planes(tmp_path):
    scene = scene_of(cylinder(1, 4), transform=translation((0, 0.25, 0)))
    scene.sections = [viewer.Section((0, 0, 0), (0, 0, 1)), viewer.Section((0, 1.5, 0), (0, 1, 0))]
    user = User(scene)
    user.keys("M")
    for point in (-1, 0.7, 0), (1, -0.9, 0), (0.4, 0.6, 0):
        user.click(user.pixel_of(*point))
    user.keys("Enter")
    width_and_area = np.array([2, 6.5])
    assert values(scene) == pytest.approx(width_and_area)

    for sections in [viewer.Section((0, 0.7, 0), (0, 1, 0))], [viewer.Section((0, 0, 0.5), (0, 0, 1))], []:
        scene.sections = sections
        assert values(scene) == pytest.approx(width_and_area)
    scene[0].transform = translation((5, 6, 7)) @ rotation((1, 2, 3), 40) @ scaling((2, -2, 2))
    scene[0].visible = False
    viewer.save(scene, tmp_path / "scene.json")
    assert values(viewer.load(tmp_path / "scene.json")) == pytest.approx(width_and_area * (2, 4))
