"""Paths and curves over point clouds, against known lengths."""

import numpy as np
import pytest

import viewer
from viewer.geometry.arrays import unit
from viewer.geometry.transforms import rotation, scaling, transform_points

RANDOM = np.random.default_rng(0)
GRID = np.c_[np.indices((120, 120)).reshape(2, -1).T / 119, np.zeros(120**2)]
SCATTERED = np.c_[RANDOM.random((20_000, 2)), np.zeros(20_000)]
BALL = unit(RANDOM.normal(size=(20_000, 3))) * RANDOM.normal(1, 0.005, (20_000, 1))


def ends_on(points, start, end, transform=None):
    scene = viewer.Scene()
    part = scene.add(viewer.Mesh(np.vstack([start, end, points])), transform=transform)
    picker = viewer.Picker(scene)
    return picker, *map(picker.closest, transform_points(part.world_from_object, [start, end]))


@pytest.mark.parametrize(
    ("points", "start", "end", "length", "error"),
    [
        (GRID, (0, 0, 0), (1, 0.3, 0), np.hypot(1, 0.3), 1e-4),
        (BALL, (1, 0, 0), (-0.6, 0.8, 0), np.arccos(-0.6), 3e-3),
        (
            SCATTERED[np.hypot(*(SCATTERED[:, :2] - 0.5).T) > 0.2],
            (0.1, 0.5, 0),
            (0.9, 0.5, 0),
            2 * 0.12**0.5 + 0.2 * np.pi / 3,
            0.01,
        ),
    ],
    ids=["aslant on a grid", "a noisy ball", "around a hole"],
)
def test_a_path_has_the_length_of_the_sampled_surfaces(points, start, end, length, error):
    picker, *ends = ends_on(points, start, end)
    path = picker.surface_path(*ends)
    assert path.length == pytest.approx(length, rel=error)
    assert np.array_equal(path.points[[0, -1]], [start, end])


def test_a_gap_is_not_bridged():
    picker, *ends = ends_on(SCATTERED[np.abs(SCATTERED[:, 0] - 0.5) > 0.05], (0.1, 0.5, 0), (0.9, 0.5, 0))
    with pytest.raises(ValueError, match="do not touch"):
        picker.surface_path(*ends)


def test_semilandmarks_lie_evenly_between_the_points_of_a_stretched_cloud():
    placement = rotation((1, 2, 3), 40) @ scaling((3, 2, 1))
    picker, start, end = ends_on(SCATTERED, (0.1, 0.2, 0), (0.9, 0.7, 0), placement)
    found = viewer.semilandmarks(picker, viewer.curve("c", [start, end], semilandmarks=7))
    places = [viewer.position_of(picker.scene, each.anchor) for each in found]
    assert np.allclose(places, np.linspace(start.point, end.point, 7), atol=2e-3)
    assert all(each.anchor.object_id == 0 for each in found)
