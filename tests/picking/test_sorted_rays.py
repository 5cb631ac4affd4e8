"""Scattered rays on a large scene are traced in sorted order, which must change no digit and no row."""

import numpy as np
import pytest

import viewer
from tests.picking.brute_force import random_rays
from tests.picking.solids import accelerator_of, closed_blob, picker_of
from tests.picking.test_single_level_bvh import assert_same_hits, hurried, tangle
from viewer.kernels.jit.first_run import FOR_MANY_RAYS, FOR_SCATTERED_RAYS, compile_now
from viewer.kernels.workers import core_count
from viewer.picking.rays import batches, sorting

COUNT = 5003


@pytest.fixture(autouse=True, scope="module")
def compiled():
    compile_now(FOR_MANY_RAYS + FOR_SCATTERED_RAYS)


@pytest.fixture
def sorted_counts(monkeypatch):
    """Any scene counts as large, and any batch of 4,000 rays. Lists the length of each sorted run."""
    counts = []

    def counting(trace, order, *rest):
        counts.append(order.shape[1])
        sorting.trace_in_order(trace, order, *rest)

    monkeypatch.setattr(sorting, "_FEWEST_TRIANGLES", 0)
    monkeypatch.setattr(sorting, "FEWEST_SORTED", 4000 // core_count())
    monkeypatch.setattr(batches, "MOST_SORTED", 1000)
    monkeypatch.setattr(batches, "trace_in_order", counting)
    return counts


@pytest.mark.parametrize("make", [viewer.Picker, hurried])
@pytest.mark.parametrize("sections", [[], [viewer.Section((0, 0, 0), (1, 2, 3))]])
def test_each_ray_keeps_its_own_hit_and_its_own_limits(make, sections, sorted_counts):
    random = np.random.default_rng(1)
    scene = tangle(random)
    scene.sections = sections
    picker, (origins, directions) = make(scene), random_rays(random, COUNT, 1)
    least, most = random.uniform(0, 1, COUNT), random.uniform(1, 4, COUNT)
    whole = picker.cast_many(origins, directions, min_distance=least, max_distance=most)
    blocked = picker.blocked_many(origins, origins + directions)
    assert sum(sorted_counts) == 2 * COUNT
    assert 0.1 < whole.hit.mean() < 1
    assert list(whole) == [
        picker.cast(*ray, min_distance=near, max_distance=far)
        for *ray, near, far in zip(origins, directions, least, most, strict=True)
    ]
    assert blocked.tolist() == list(map(picker.blocked, origins, origins + directions))


@pytest.mark.parametrize("layout", ["columns of one table", "fortran", "float32", "reversed"])
def test_arrays_of_any_layout(layout, sorted_counts):
    random = np.random.default_rng(2)
    picker, table = viewer.Picker(tangle(random)), np.hstack(random_rays(random, COUNT, 1))
    table = {
        "fortran": np.asfortranarray(table),
        "float32": table.astype(np.float32),
        "reversed": table[::-1, ::-1],
    }.get(layout, table)
    assert np.isfinite(assert_same_hits(picker, table[:, :3], table[:, 3:])["distance"]).any()
    assert sum(sorted_counts) == COUNT


def test_one_origin_or_one_direction_may_serve_all(sorted_counts):
    picker, targets = (
        picker_of(viewer.Mesh(*closed_blob(1))),
        np.random.default_rng(3).uniform(-1, 1, (COUNT, 3)),
    )
    eye, down = np.broadcast_to((0, 0, 5.0), targets.shape), np.broadcast_to((0, 0, -1.0), targets.shape)
    assert np.isfinite(assert_same_hits(picker, eye, targets - eye)["distance"]).any()
    assert np.isfinite(assert_same_hits(picker, targets + eye, down)["distance"]).any()
    assert sum(sorted_counts) == 2 * COUNT


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_ray_is_named_by_its_own_row(value, sorted_counts):
    random = np.random.default_rng(4)
    picker, (origins, directions) = viewer.Picker(tangle(random)), random_rays(random, COUNT, 1)
    origins[1234, 1], directions[4000] = value, 0
    with pytest.raises(ValueError, match=r"origins\[1234\]"):
        picker.cast_many(origins, directions)
    assert sum(sorted_counts) == COUNT


def test_rays_side_by_side_and_an_empty_scene_are_left_in_order(sorted_counts):
    rays = viewer.Camera((1, 2, 3)).rays(np.indices((400, 400))[::-1].transpose(1, 2, 0), (400, 400))
    assert picker_of(viewer.Mesh(*closed_blob(1))).cast_many(*rays).hit.any()
    assert (
        not viewer.Picker(viewer.Scene())
        .cast_many(*random_rays(np.random.default_rng(5), COUNT, 1))
        .hit.any()
    )
    assert not sorted_counts


def test_the_order_brings_together_the_rays_that_enter_at_one_place():
    points = np.random.default_rng(6).uniform(-0.9, 0.9, (COUNT, 3)) * (1, 1, 0)
    rays = points + np.array([0, 0, 9]), np.broadcast_to((0, 0, -1.0), points.shape)
    rows, places = sorting.sorting_order(accelerator_of(picker_of(viewer.Mesh(*closed_blob(1)))), rays)
    np.testing.assert_array_equal(rows[places], np.arange(COUNT))
    assert np.linalg.norm(np.diff(points[rows], axis=0), axis=1).mean() < 0.1


def test_a_large_mesh_as_users_bring_it():
    vertices, faces = closed_blob(1, splits=8)
    picker = picker_of(viewer.Mesh(vertices, faces))
    origins, directions = random_rays(np.random.default_rng(7), sorting.FEWEST_SORTED * core_count() + 11, 1)
    assert sorting.may_sort(accelerator_of(picker), len(origins) // core_count())
    assert np.isfinite(assert_same_hits(picker, origins, directions)["distance"]).mean() > 0.3
