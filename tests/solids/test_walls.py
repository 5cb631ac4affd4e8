import numpy as np
import pytest

from tests.picking.by_hand import scene_of
from tests.solids.samples import POSES, SAMPLES, block, soup
from viewer.geometry.transforms import transform_points
from viewer.picking.anchors import anchor_of
from viewer.picking.measuring.measurements import measure
from viewer.picking.picker import Picker
from viewer.scene.annotations.types import Measurement


@pytest.mark.parametrize("pose, dtype", [("as it is", np.float64), ("mirrored", np.float32)])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_wall_is_the_run_of_material_under_the_click(name, pose, dtype):
    sample, place = SAMPLES[name], POSES[pose]
    picker = Picker(scene_of(soup(*sample.parts, pose=place, dtype=dtype)))
    for axis in range(3):
        for side in (1, -1):
            start = np.where(np.arange(3) == axis, 5 - 20 * side, (3.3, 3.6, 3.45))
            column = np.moveaxis(sample.voxels(), axis, 0)[::side, 4, 4]
            wall = np.append(column[column.argmax() :], False).argmin()
            hit = picker.cast(transform_points(place, start), side * place[:3, axis])
            reading = measure(picker, Measurement("thickness", (anchor_of(hit),)))
            assert reading.values["thickness"] == pytest.approx(wall, rel=1e-5)
            assert reading.strokes[0][1] == pytest.approx(hit.point + wall * side * place[:3, axis], abs=1e-4)


def test_an_open_shell_that_is_stored_twice():
    parts = block((0, 0, 0), (8, 8, 2))[2:], block((0, 0, 0), (8, 8, 2), True)[2:]
    place = POSES["turned"]
    picker = Picker(scene_of(soup(*parts, pose=place, dtype=np.float32)))
    for spot in np.random.default_rng(0).uniform(1, 7, (10, 2)):
        hit = picker.cast(transform_points(place, (*spot, 9)), -place[:3, 2])
        reading = measure(picker, Measurement("thickness", (anchor_of(hit),)))
        assert reading.values["thickness"] == pytest.approx(2, rel=1e-5)


@pytest.mark.parametrize("name", ["plain", "inside out", "stored twice"])
def test_a_line_through_the_material_is_not_clear(name):
    picker = Picker(scene_of(soup(*SAMPLES[name].parts)))
    ends = picker.cast((3, 4, 9), (0, 0, -1)), picker.cast((3, 5, -9), (0, 0, 1))
    assert measure(picker, Measurement("distance", tuple(map(anchor_of, ends)))).values["clear"] is False
