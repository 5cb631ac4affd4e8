"""What shows where surfaces face away, lie in one place, or are only sampled by points."""

import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import (
    FACING,
    HUES,
    SIZE,
    assert_drawn_is_picked,
    away_from_outlines,
    hues_in,
    scene_of,
    square,
)
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.shapes import primitives as shapes
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.topology import Labels

BEHIND = viewer.Camera((0, 0, -5), ortho_height=2)
TILT = translation((0.3, -0.2, 0.1)) @ rotation((1, 2, 0.5), 37)
QUAD = np.array([[0, 1, 2], [0, 2, 3]])
VIEWS = {
    "square on": ((0, 0, 4), None),
    "orthographic": ((1, -2, 3), 2.5),
    "slanting": ((1, -3, 1.2), None),
    "close": ((0.1, -0.3, 0.25), None),
}


def tilted_camera(eye=(1, -2, 3), height=None, world=TILT):
    return viewer.Camera(*transform_points(world, [eye, (0, 0, 0)]), ortho_height=height)


def placed(corners, world=TILT, **details):
    """Rounded to float32 in the tilted plane, as a file would store it."""
    triangles = np.concatenate([QUAD + first for first in range(0, len(corners), 4)])
    return viewer.Mesh(transform_points(world, corners).astype(np.float32), triangles, **details)


def assert_shows(picture, expected):
    inner = away_from_outlines(expected, 3)
    assert (hues_in(picture) == expected)[inner].all()
    return set(expected[inner])


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_single_sided_room_is_open_toward_the_camera(mirrored):
    room = shapes.box((2, 2, 2))
    walls = viewer.Mesh(room.vertices, room.triangles[:, ::-1], materials=(Material(double_sided=False),))
    scene = scene_of(walls, color=HUES[0], transform=scaling((-1 if mirrored else 1, 1, 1)))
    scene.add(shapes.box(), color=HUES[1])
    picked = assert_drawn_is_picked(scene, viewer.Camera((2, 1.5, 4)))
    assert picked[SIZE[1] // 2, SIZE[0] // 2] == 1


@pytest.mark.parametrize("double_sided", [True, None])
def test_only_a_back_that_the_file_did_not_ask_for_is_tinted(double_sided):
    scene = scene_of(square(materials=(Material(double_sided=double_sided),)))
    front, back = (viewer.render(scene, camera, SIZE)[80, 120] for camera in (FACING, BEHIND))
    assert (front == back).all() == bool(double_sided)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("sizes", [(1, 0.6, 0.1), (0.1, 0.6, 1), (50, 0.1, 0.6)])
def test_the_smaller_of_coplanar_objects_shows(view, sizes):
    scene, camera = viewer.Scene(), tilted_camera(*view)
    for size, hue in zip(sizes, HUES, strict=False):
        scene.add(placed(square().vertices * size), color=hue)
    picked = assert_drawn_is_picked(scene, camera)
    assert picked[SIZE[1] // 2, SIZE[0] // 2] == np.argmin(sizes)


def test_ties_stay_settled_while_the_camera_moves(easel):
    scene = scene_of(placed(square().vertices), color=HUES[0])
    scene.add(placed(square().vertices * 0.5), color=HUES[1])
    easel.finished(scene, tilted_camera())
    easel.draw(scene, camera := tilted_camera((2, -1, 3)), moving=True)
    assert_drawn_is_picked(scene, camera, easel.screen.read())


def test_a_front_comes_before_a_back_and_the_first_of_two_copies_before_the_second():
    scene = scene_of(placed(square().vertices[::-1] * 0.5), color=HUES[0])
    scene.add(placed(square().vertices), color=HUES[1])
    scene.add(placed(np.roll(square().vertices, 1, axis=0)), color=HUES[2])
    assert set(assert_drawn_is_picked(scene, tilted_camera()).ravel()) == {-1, 1}


@pytest.mark.parametrize("by_material", [False, True])
def test_a_decal_within_one_mesh(by_material):
    corners = np.vstack([square().vertices * 0.5, square().vertices])
    if by_material:
        materials = tuple(Material(color=(*hue, 1)) for hue in HUES[1::-1])
        mesh = placed(corners, materials=materials, triangle_labels=Labels(materials=np.array([1, 1, 0, 0])))
    else:
        mesh = placed(corners, colors=HUES[:2].repeat(4, axis=0).astype(float))
    scene, camera = scene_of(mesh), tilted_camera()
    picked = viewer.Picker(scene).pick_many(camera, SIZE).triangle // 2
    assert assert_shows(viewer.render(scene, camera, SIZE), picked) == {-1, 0, 1}


def test_a_dense_surface_stored_in_both_windings_shows_no_back():
    vertices, triangles = bumpy_sphere(120_000)
    doubled = viewer.Mesh(vertices, np.vstack([triangles[:, ::-1], triangles]))
    camera, size = viewer.Camera((0, 0, 1.6)), (480, 320)
    once, twice = (
        viewer.render(scene_of(each), camera, size) for each in (viewer.Mesh(vertices, triangles), doubled)
    )
    assert (np.abs(once.astype(int) - twice).max(axis=2) > 12).mean() < 0.002


def test_a_blended_decal_covers_its_wall_evenly():
    scene, camera = scene_of(placed(square().vertices), color=HUES[0]), tilted_camera()
    scene.add(placed(square().vertices * 0.5), color=(0, 1, 0, 0.95))
    assert_drawn_is_picked(scene, camera)


def test_surfaces_that_only_cross_cost_no_second_pass(easel):
    scene = viewer.Scene()
    for degrees, hue in zip(range(0, 90, 15), HUES, strict=True):
        scene.add(shapes.box(), transform=rotation((1, 2, 3), degrees), color=hue)
    easel.finished(scene, viewer.Camera((0, 0, 2.5)))
    assert not easel.renderer._uploader.gpu_scene.has_ties


def ball(count):
    points = np.random.default_rng(0).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.mark.parametrize("count", [12_000, 100_000])
def test_a_cloud_hides_its_far_side(count):
    points = ball(count)
    scene = scene_of(viewer.Mesh(points, colors=HUES[np.where(points[:, 2] > 0, 0, 1)].astype(float)))
    middle = hues_in(viewer.render(scene, viewer.Camera((0, 0, 3)), SIZE))[45:115, 85:155]
    assert (middle == 0).mean() > 0.99


@pytest.mark.parametrize("point_size", [1, 2])
@pytest.mark.parametrize("height", [None, 0.3])
def test_the_point_drawn_is_the_point_picked(point_size, height):
    points = ball(12_000)
    scene = scene_of(viewer.Mesh(points, colors=HUES[np.arange(len(points)) % 6].astype(float)))
    scene.point_size, camera = point_size, viewer.Camera((0.2, 0.3, 1.3), ortho_height=height)
    drawn, picker = hues_in(viewer.render(scene, camera, SIZE)), viewer.Picker(scene)
    pixels = np.argwhere(away_from_outlines(drawn, 1) & (drawn >= 0))[::97]
    picked = np.array([picker.pick(camera, (x, y), SIZE).vertices[0] % 6 for y, x in pixels.tolist()])
    assert len(pixels) > 100
    assert (picked == drawn[tuple(pixels.T)]).mean() > 0.98


def test_the_point_size_scales_loose_points():
    scene = scene_of(viewer.Mesh([[-1, 0, 0], [1, 0, 0]]), color=HUES[0])
    plain = (hues_in(viewer.render(scene, FACING, SIZE)) == 0).sum()
    scene.point_size = 4
    assert (hues_in(viewer.render(scene, FACING, SIZE)) == 0).sum() > 6 * plain > 0


def test_a_stray_point_costs_a_cloud_no_digits():
    points, camera = ball(900), viewer.Camera((0, 0, 4), ortho_height=2.4)
    for cloud in (points, np.vstack([points, [3e7, 1e7, 0]])):
        drawn = hues_in(viewer.render(scene_of(viewer.Mesh(cloud), color=HUES[0]), camera, SIZE))
        x, y = camera.project(points, SIZE)[0].round().astype(int).T
        assert (drawn[y, x] == 0).all()


@pytest.mark.parametrize("sizes", [(1, 0.5), (0.5, 1)])
def test_of_two_blended_surfaces_the_smaller_is_on_top(sizes):
    scene = viewer.Scene()
    for size, hue in zip(sizes, HUES, strict=False):
        scene.add(placed(square().vertices * size), color=(*hue, 0.95))
    assert_drawn_is_picked(scene, tilted_camera())


def test_a_lone_translucent_part_shows_no_tie(easel):
    easel.finished(scene_of(shapes.torus(), color=(1, 0, 0, 0.5)), tilted_camera())
    assert not easel.renderer._uploader.gpu_scene.has_ties
