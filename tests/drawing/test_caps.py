import numpy as np
import pytest

import viewer
from tests.drawing.pictures import FACING, HUES, SIZE, assert_drawn_is_picked, hues_in, scene_of, square
from tests.solids.test_cuts import volume_cube
from viewer.drawing.batching.caps import hatch_patterns
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.selection import Selection
from viewer.scene.shapes import primitives as shapes

THROUGH_THE_MIDDLE = viewer.Section((0, 0, 0), (0, 0, 1))


@pytest.mark.parametrize(
    "world", [np.eye(4), translation((5e6, 4e6, 0)) @ rotation((1, 2, 3), 50), scaling(1e-6)]
)
@pytest.mark.parametrize("planes", [1, 2])
def test_the_cap_drawn_is_the_cap_picked(easel, world, planes):
    scene = scene_of(shapes.box((2, 1.5, 1)), transform=world, color=HUES[0])
    scene.add(shapes.cylinder(0.3, 1), transform=world @ translation((-0.3, 0, -0.1)), color=HUES[1])
    scene.add(shapes.box((0.5, 0.5, 0.5)), transform=world @ translation((0.5, 0.4, 0.1)), color=HUES[2])
    normals = np.array([(0, 0, 1), (1, 0, 0.3)]) @ world[:3, :3].T
    points = transform_points(world, [(0, 0, 0), (0.6, 0, 0)])
    scene.sections = list(map(viewer.Section, points, normals))[:planes]
    camera = viewer.Camera(*transform_points(world, [(1.5, 0.5, 2), (0, 0, 0)]), up=world[:3, 1])
    picked = assert_drawn_is_picked(scene, camera, easel.finished(scene, camera))
    assert set(picked.ravel()) == {-1, 0, 1, 2}


def test_a_cap_hides_the_inside_unless_it_is_switched_off(easel):
    scene = scene_of(shapes.box(), color=HUES[0])
    scene.add(shapes.box((0.8, 0.8, 0.2)), transform=translation((0, 0, -0.2)), color=HUES[1])
    for cap, shown in ((True, 0), (False, 1), (True, 0)):
        scene.sections = [viewer.Section((0, 0, 0), (0, 0, 1), cap)]
        assert (hues_in(easel.finished(scene, FACING))[55:105, 95:145] == shown).all()


def strongest_wave(patch):
    spectrum = np.abs(np.fft.rfft2(patch - patch.mean()))
    return np.unravel_index(spectrum.argmax(), spectrum.shape), np.ptp(patch)


def test_neighbours_of_one_colour_are_hatched_differently_and_outlined():
    scene = viewer.Scene()
    for number in range(9):
        scene.add(shapes.box(), transform=translation((number / 8 - 0.5, 0, 0)), visible=number in (0, 8))
    scene.sections = [THROUGH_THE_MIDDLE]
    picture = viewer.render(scene, FACING, SIZE)[..., 0].astype(float)
    (left, contrast), (right, _) = (strongest_wave(picture[48:112, x : x + 64]) for x in (48, 128))
    assert contrast > 40
    assert left != right
    assert picture[45:115, 119:121].min(axis=1).max() < picture[48:112, 48:112].mean() - 30


def test_touching_caps_never_share_a_pattern_while_there_are_enough():
    places = np.indices((6, 6)).reshape(2, -1).T
    corners = places[:, None] + np.array([[0.0, 0], [1, 0], [1, 1]])
    patterns = hatch_patterns(8 * np.arange(36), corners).reshape(6, 6)
    assert (patterns[1:] != patterns[:-1]).all()
    assert (patterns[:, 1:] != patterns[:, :-1]).all()


def test_an_open_surface_gets_no_cap():
    scene = scene_of(square(), transform=rotation((1, 0, 0), 90) @ scaling(0.5), color=HUES[0])
    scene.sections = [THROUGH_THE_MIDDLE]
    assert (hues_in(viewer.render(scene, FACING, SIZE))[:75] == -1).all()


def test_a_cap_is_highlighted_with_its_object(easel):
    scene = scene_of(shapes.box())
    scene.sections = [THROUGH_THE_MIDDLE]
    plain = easel.finished(scene, FACING)
    hovered = easel.finished(scene, FACING, hover=Selection.of("object", 0))
    assert (hovered != plain).any(axis=2)[50:110, 90:150].all()


@pytest.mark.parametrize("field", ["heat", "flow", "label", "y"])
def test_a_volume_meshs_cut_shows_the_value_that_a_pick_reads(field):
    scene = scene_of(volume_cube())
    scene.sections = [viewer.Section((0, 0, 0.3), (0, 0, 1))]
    scene.color_by(field)
    picture, picker = viewer.render(scene, FACING, SIZE).astype(int), viewer.Picker(scene)
    for x, y in ((60, 20), (100, 130), (180, 90), (160, 10), (75, 100)):
        hit = picker.pick(FACING, (x, y), SIZE)
        value = hit.point[1] if field == "y" else hit.data[field]
        expected = scene.legend.colors_of(np.linalg.norm(value) if field == "flow" else value)
        assert hit.kind == "cap"
        assert np.abs(picture[y, x] - expected).max() <= 5
