import numpy as np
import pytest

from tests.picking.by_hand import (
    FRONT_VIEWS,
    SIZE,
    jumble,
    pixel_of,
    scene_of,
    sheet,
    unhidden,
    world_elements,
)
from viewer.picking.picker import Picker
from viewer.picking.snapping.points_and_lines import nearest_point_or_line
from viewer.scene.section import Section
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels

both_projections = pytest.mark.parametrize("camera", FRONT_VIEWS, ids=["perspective", "orthographic"])


@pytest.mark.parametrize("seed", range(12))
def test_the_nearest_visible_mark_agrees_with_testing_every_one(seed):
    scene, camera, random = jumble(seed, marks=True)
    picker, ends = Picker(scene), world_elements(scene, camera, "line")[2]
    on_lines = ends[:, :1] + np.linspace(0, 1, 1500)[:, None] * (ends[:, 1:] - ends[:, :1])
    points = world_elements(scene, camera, "point")[2][:, 0]
    point_pixels, line_pixels = (
        pixel_of(camera, spots[unhidden(scene, camera, spots)]) for spots in (points, on_lines.reshape(-1, 3))
    )
    for pixel in random.uniform((40, 20), (120, 100), (25, 2)):
        hit = nearest_point_or_line(picker, camera, pixel, SIZE, None, radius=4)
        to_point, to_line = (
            np.hypot(*(each - pixel).T).min(initial=99) for each in (point_pixels, line_pixels)
        )
        if hit is None:
            assert to_point > 4 and to_line > 3
            continue
        gap = np.hypot(*(pixel_of(camera, hit.point) - pixel))
        assert gap <= min(4, max(to_point, 1.5), max(to_line + 1, 1.5)) + 1e-4
        assert np.hypot(*(np.vstack([point_pixels, line_pixels]) - pixel_of(camera, hit.point)).T).min() < 1


@both_projections
def test_a_point_reports_the_files_number_and_digits(camera):
    vertices = np.random.default_rng(0).uniform(-1, 1, (5, 3))
    cloud = Mesh(vertices, vertex_numbers=np.arange(100, 105), point_labels=Labels(faces=np.arange(7, 12)))
    hit = Picker(scene_of(cloud)).pick(camera, pixel_of(camera, vertices[3]).round() + np.array([2, 1]), SIZE)
    assert (hit.kind, hit.element, hit.face, hit.vertices) == ("point", 3, 10, (103,))
    assert hit.point == tuple(vertices[3])
    assert hit.distance == pytest.approx(
        5 - vertices[3, 2] if camera.ortho_height else np.linalg.norm(vertices[3] - camera.eye)
    )


@both_projections
def test_of_the_points_drawn_over_the_cursor_the_front_one_wins(camera):
    picker = Picker(scene_of(Mesh([(0, 0, -1), (0.03, 0, 1), (0.1, 0, 1.5)])))
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)), SIZE).element == 1
    picker.scene.sections = [Section((0, 0, 0), (0, 0, 1))]
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)), SIZE).element == 0


@both_projections
def test_on_a_dense_flat_cloud_the_point_under_the_cursor_wins(camera):
    vertices = sheet(200).vertices
    picker = Picker(scene_of(Mesh(vertices)))
    for row in (0, 777, 20200, 40400):
        assert picker.pick(camera, pixel_of(camera, vertices[row]), SIZE).element == row


@both_projections
def test_a_surface_hides_marks_behind_it_but_not_those_on_it(camera):
    behind = Mesh(np.random.default_rng(1).uniform((-0.9, -0.9, -1), (0.9, 0.9, -0.01), (50_000, 3)))
    scene = scene_of(sheet(1), behind, Mesh([(-1, 0.5, 0), (1, 0.5, 0)], lines=[(0, 1)]))
    picker = Picker(scene)
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)), SIZE).object_id == 0
    assert picker.pick(camera, pixel_of(camera, (1.07, 0, 0)), SIZE) is None
    line = picker.pick(camera, pixel_of(camera, (0.5, 0.55, 0)), SIZE)
    assert (line.kind, line.point) == ("line", pytest.approx((0.5, 0.5, 0)))
    scene[0].visible = False
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)), SIZE).object_id == 1


def test_a_surface_under_the_cursor_beats_a_far_point_beside_it():
    camera, picker = FRONT_VIEWS[1], Picker(scene_of(sheet(1), Mesh([(1.03, 0, -3)])))
    assert picker.pick(camera, pixel_of(camera, (0.97, 0, 0)), SIZE).object_id == 0
    assert picker.pick(camera, pixel_of(camera, (1.1, 0, 0)), SIZE).object_id == 1


def test_a_line_that_passes_the_eye_or_points_at_it_is_picked():
    camera = FRONT_VIEWS[0]
    picker = Picker(
        scene_of(Mesh([(0.5, 0, -50), (0.5, 0, 50), (0, 0, -1), (0, 0, 1)], lines=[(0, 1), (2, 3)]))
    )
    assert picker.pick(camera, pixel_of(camera, (0.5, 0, 2)) + np.array([0, 3]), SIZE).point == pytest.approx(
        (0.5, 0, 2)
    )
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)), SIZE).point == (0, 0, 1)


@both_projections
def test_a_point_on_a_line_wins_over_it(camera):
    picker = Picker(scene_of(Mesh([(-1, 0, 0), (1, 0, 0), (0, 0, 0)], lines=[(0, 1)], points=[2])))
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)) + np.array([1, 0]), SIZE).kind == "point"
    assert picker.pick(camera, pixel_of(camera, (0, 0, 0)) + np.array([3, 0]), SIZE).kind == "line"
