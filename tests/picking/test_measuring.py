import math
import subprocess
import sys

import numpy as np
import pytest

from tests.picking.by_hand import scene_of, sheet
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.picking.anchors import anchor_of, attach
from viewer.picking.hits.hit import hit_at
from viewer.picking.measuring.measurements import KINDS, measure, measurement_table
from viewer.picking.picker import Picker
from viewer.scene.annotations.anchoring import detached
from viewer.scene.annotations.types import Anchor, Measurement
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.sphere import Sphere

CORNER = np.array([(0, 0, 0), (3, 0, 0), (3, 4, 0)], float)
PLACES = [
    np.eye(4),
    translation((5e6, 4e6, 0)) @ rotation((1, 2, 3), 40),
    scaling(1e-9) @ rotation((3, 1, 1), 70),
]


def free(kind, points):
    return measure(Picker(Scene()), Measurement(kind, tuple(Anchor(tuple(point)) for point in points)))


def on(scene, kind, *local_points):
    picker = Picker(scene)
    points = transform_points(scene.world_from_object[0], local_points)
    return measure(picker, Measurement(kind, tuple(attach(picker, point) for point in points)))


def test_the_three_four_five_triangle():
    assert free("distance", CORNER[[0, 2]]).values == {
        "distance": 5,
        "dx": 3,
        "dy": 4,
        "dz": 0,
        "clear": True,
    }
    assert free("polyline", CORNER).values == {"length": 7, "end_to_end": 5}
    assert free("angle", CORNER).values == {"degrees": 90}
    circle = free("circle", CORNER)
    assert [circle.values[key] for key in (circle.headline, "centre_x", "centre_y", "normal_z")] == [
        2.5,
        1.5,
        2,
        1,
    ]
    assert np.linalg.norm(circle.strokes[0] - (1.5, 2, 0), axis=1) == pytest.approx(2.5)


@pytest.mark.parametrize("scale", [1e-150, 1e-9, 1e12, 1e150])
def test_no_size_is_too_small_or_too_large(scale):
    assert free("circle", CORNER * scale).values["radius"] / scale == pytest.approx(2.5)
    assert free("angle", CORNER * scale).values["degrees"] == pytest.approx(90)


@pytest.mark.parametrize("place", PLACES)
def test_collinear_and_coincident_points_give_a_message(place):
    line = transform_points(place, [(0.1, 0.2, 0.3), (0.2, 0.4, 0.6), (0.7, 1.4, 2.1)])
    assert "one line" in free("circle", line).problem
    assert "coincide" in free("circle", line[[0, 1, 0]]).problem
    assert "no angle" in free("angle", line[[0, 0, 1]]).problem
    assert free("angle", line).values["degrees"] == pytest.approx(180)
    assert free("distance", line[[0, 0]]).values["distance"] == 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", range(4))
def test_no_reading_holds_nan(kind, count):
    reading = on(scene_of(box()), kind, *[(0.5, 0.5, 0.5)] * count) if count else free(kind, [])
    assert bool(reading.values) != bool(reading.problem)
    assert all(
        np.isfinite(each).all() for each in (*reading.values.values(), *reading.strokes, reading.label_at)
    )


def test_a_tiny_angle_keeps_its_digits():
    assert free("angle", [(1, 0, 0), (0, 0, 0), (1, 1e-10, 0)]).values["degrees"] == pytest.approx(
        math.degrees(1e-10)
    )


def test_point_to_plane_and_the_angle_of_faces_follow_a_stretch():
    roof = Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 2, 1), (1, 2, 3)])
    scene = scene_of(roof, transform=scaling((1, 1, -2)))
    floor, slope = (0.2, 0.2, 0), (0.25, 0.25, 0.5)
    assert on(scene, "point_to_plane", slope, floor).values == {"distance": 1, "signed_distance": -1}
    assert on(scene, "face_angle", floor, slope).values["supplement_degrees"] == pytest.approx(
        math.degrees(math.acos(1 / 3))
    )
    assert "not on a face" in on(scene, "face_angle", floor, (5, 5, 5)).problem


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("surface_point", [(0.3, 0.1, 0.005), (0, 0, 0.005)])
def test_wall_thickness(place, surface_point):
    thickness = on(scene_of(box((2, 2, 0.01)), transform=place), "thickness", surface_point).values[
        "thickness"
    ]
    assert thickness / np.linalg.norm(place[:3, 0]) == pytest.approx(0.01, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_thickness_at_a_corner_or_edge_of_a_float32_part(seed):
    plate, place = box((2, 2, 0.25)), rotation(np.random.default_rng(seed).normal(size=3), 50)
    scene = scene_of(Mesh(transform_points(place, plate.vertices).astype(np.float32), plate.triangles))
    for weights in [*np.eye(3), *(0.5 - np.eye(3) / 2)]:
        wall = Measurement("thickness", (anchor_of(hit_at(scene, 0, "triangle", 8, weights)),))
        assert measure(Picker(scene), wall).values["thickness"] == pytest.approx(0.25, rel=1e-5)


def test_a_thickness_follows_a_stretch():
    scene = scene_of(box())
    assert on(scene, "thickness", (0.1, 0.2, 0.5)).values == {"thickness": 1}
    scene[0].transform = scaling((1, 1, 3))
    assert on(scene, "thickness", (0.1, 0.2, 0.5)).values == {"thickness": 3}


def test_the_view_and_other_parts_do_not_change_a_thickness():
    scene = scene_of(box((2, 2, 2)), box((1, 1, 1)))
    picker = Picker(scene)
    wall = Measurement("thickness", (anchor_of(picker.cast((0.1, 0.2, 5), (0, 0, -1))),))
    scene.sections, scene.cull_backfaces, scene[0].visible = [Section((0, 0, 0), (0, 0, -1))], True, False
    assert measure(picker, wall).values == {"thickness": 2}


def test_thickness_of_a_sphere_a_solid_in_pieces_and_an_open_sheet():
    assert on(scene_of(Sphere(2)), "thickness", (0, 2, 0)).values["thickness"] == pytest.approx(4)
    cube = box((2, 2, 2))
    stretches = scene_of(*(Mesh(cube.vertices, pair) for pair in cube.triangles.reshape(6, 2, 3)))
    assert on(stretches, "thickness", (0.1, 0.2, 1)).values == {"thickness": 2}
    assert "open" in on(scene_of(sheet(1), sheet(1, z=-1)), "thickness", (0.1, 0.2, 0)).problem


@pytest.mark.parametrize("place", PLACES)
def test_line_of_sight(place):
    scene = scene_of(box((2, 2, 2)), transform=place)
    for start, end, clear in [
        ((-0.5, 0.7, 1), (0.6, -0.2, 1), True),
        ((-1, 1, 1), (1, 1, 1), True),
        ((0, 0.3, 1), (0, 0, 5), True),
        ((0, 0.3, 1), (0, 0, -5), False),
        ((0, 0.3, 1), (0.2, 0, -1), False),
        ((1, 1, 1), (-1, -1, -1), False),
    ]:
        assert on(scene, "distance", start, end).values["clear"] is clear, (start, end)


def test_a_line_along_a_face_that_float32_has_warped_is_clear():
    flat, random = sheet(12), np.random.default_rng(0)
    place = rotation((1, 2, 3), 40)
    scene = scene_of(Mesh(transform_points(place, flat.vertices).astype(np.float32), flat.triangles))
    for ends in random.uniform(-1, 1, (20, 2, 3)) * (1, 1, 0):
        assert on(scene, "distance", *transform_points(place, ends)).values["clear"]


def test_the_table_has_a_row_for_each_measurement():
    scene, anchors = Scene(), tuple(Anchor(tuple(point)) for point in CORNER)
    scene.unit = "mm"
    scene.measurements = (
        Measurement("distance", (anchors[0], detached(anchors[2].position))),
        Measurement("angle", anchors),
        Measurement("circle", anchors[:1] * 3),
    )
    table = measurement_table(Picker(scene))
    assert (table["value"], table["unit"][:2], table["dx"]) == (
        [5, 90, None],
        ["mm", "degrees"],
        [3, None, None],
    )
    assert [note is not None for note in table["note"]] == [True, False, True]


def test_importing_needs_no_numba():
    modules = ", ".join(f"viewer.picking.{name}" for name in ("anchors", "elements", "measuring"))
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'numba' not in sys.modules"], check=True
    )
