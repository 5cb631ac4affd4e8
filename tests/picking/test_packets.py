"""Rays side by side share a traversal, and part when that stops paying. Neither may change a digit."""

import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement, soup
from tests.picking.solids import closed_blob, scene_of
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.kernels.traverse.wavefront import WAVEFRONT


def one_mesh(random):
    return scene_of(viewer.Mesh(*closed_blob(3, splits=6)), rotation((1, 2, 3), 25))


def crowd(random):
    """Each is turned its own way, so the rays of a packet seldom agree in all of them."""
    scene, shapes = viewer.Scene(), [soup(random, 300), viewer.Sphere(0.3), soup(random, 40, np.float32)]
    for number in range(60):
        place = translation(random.uniform(-1, 1, 3)) @ scaling((0.2,) * 3) @ placement(random)
        scene.add(shapes[number % 3], transform=place)
    return scene


def bundles(random, spread, count=250):
    """Eight rays at a time from one origin, within an angle of about `spread`."""
    origins = random.normal(size=(count, 3))
    origins *= 5 / np.linalg.norm(origins, axis=1, keepdims=True)
    directions = (random.uniform(-0.7, 0.7, (count, 3)) - origins).repeat(8, 0)
    return origins.repeat(8, 0), directions * random.uniform(1 - spread, 1 + spread, directions.shape)


def packets_begun_and_given_up(picker):
    with picker.reading() as accelerator:
        wave = accelerator.tracer.wavefront[: WAVEFRONT.itemsize].view(WAVEFRONT)
        return wave[["packets_begun", "packets_given_up"]].item()


@pytest.mark.parametrize("make", [one_mesh, crowd])
@pytest.mark.parametrize("spread", [0, 1e-3, 0.03, 0.5])
def test_bundles_of_any_width_hit_what_their_rays_hit_alone(make, spread):
    random = np.random.default_rng(1)
    picker, (origins, directions) = viewer.Picker(make(random)), bundles(random, spread)
    most = random.uniform(4, 9, len(origins))
    hits = picker.cast_many(origins, directions, max_distance=most)
    alone = [picker.cast(*ray, max_distance=end) for *ray, end in zip(origins, directions, most, strict=True)]
    assert hits.hit.mean() > 0.2
    assert list(hits) == alone


def test_narrow_bundles_stay_together_and_wide_ones_part():
    random = np.random.default_rng(2)
    picker = viewer.Picker(one_mesh(random))
    picker.cast_many(*bundles(random, 1e-4, 32))
    begun, given_up = packets_begun_and_given_up(picker)
    assert (begun > 28, given_up) == (True, 0)
    picker.cast_many(*bundles(random, 0.3, 32))
    begun, given_up = packets_begun_and_given_up(picker)
    assert 2 * given_up > begun > 0


@pytest.mark.parametrize("axis", range(3))
def test_parallel_rays_along_an_axis_meet_the_edges_that_they_run_through(axis):
    steps = np.arange(17.0)
    grid = np.stack([*np.meshgrid(steps, steps), np.zeros((17, 17))], -1).reshape(-1, 3)
    cells = (np.arange(16)[:, None] * 17 + np.arange(16)).reshape(-1, 1)
    faces = np.concatenate([cells + np.array([0, 1, 17]), cells + np.array([1, 18, 17])])
    vertices, direction = np.roll(grid, axis, 1), np.roll([0.0, -0.0, -1], axis)
    hits = viewer.Picker(viewer.Mesh(vertices, faces)).cast_many(vertices - 3 * direction, direction)
    assert (hits.distance == 3).all()


def test_which_of_two_close_surfaces_is_drawn_does_not_depend_on_which_is_met_first():
    """They meet at an angle, so each lies within the gap of the other over a different stretch."""
    corners = [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], [[-1, -1, -9], [0, 1, 0], [1, -1, 9]]
    camera = viewer.Camera((0, 0, 20), (0, 0, 0), ortho_height=2.0)
    pixels = np.column_stack([49.5 + np.linspace(-2e-3, 2e-3, 400), np.full(400, 49.5)])
    vertices, sides = np.reshape(corners, (6, 3)).astype(float), []
    for faces in ([[0, 1, 2], [3, 4, 5]], [[3, 4, 5], [0, 1, 2]]):
        sides.append(viewer.Picker(viewer.Mesh(vertices, faces)).pick_many(camera, (100, 100), pixels).front)
    assert 0 < sides[0].mean() < 1
    np.testing.assert_array_equal(*sides)
