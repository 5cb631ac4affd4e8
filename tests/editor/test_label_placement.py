from itertools import combinations

import numpy as np
import pytest

from viewer.editor.overlay.label_placement import LabelPlacer

FRAME, PANEL = (800, 600), np.array([[520.0, 30, 790, 300]])


def place(points, placer=None, **options):
    placer = placer or LabelPlacer()
    return placer.place(
        points, np.arange(len(points)), lambda row: (40 + 9 * (row % 7), 19), FRAME, points, PANEL, **options
    )


def assert_nothing_is_covered(points, placed):
    low, high = placed.boxes[:, :2], placed.boxes[:, 2:]
    assert (low >= 0).all()
    assert (high <= FRAME).all()
    assert not ((points[:, None] > low - 5) & (points[:, None] < high + 5)).all(axis=2).any()
    boxes = np.vstack([placed.boxes, PANEL])
    overlaps = ((boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, None, 2:] > boxes[:, :2])).all(axis=2)
    assert overlaps.sum() == len(boxes)


@pytest.mark.parametrize(("count", "spread", "least"), [(2, 1, 2), (10, 0, 10), (30, 50, 30), (5000, 60, 15)])
def test_labels_cover_no_label_point_or_panel(count, spread, least):
    points = np.random.default_rng(count).normal((300, 300), spread, (count, 2))
    placed = place(points)
    assert len(placed.rows) >= least
    assert_nothing_is_covered(points, placed)


def test_leaders_of_close_points_do_not_cross():
    def turn(a, b, c):
        return np.linalg.det([b - a, c - a])

    for seed in range(20):
        points = np.random.default_rng(seed).normal((300, 300), 15, (6, 2))
        placed = place(points)
        for (a, b), (c, d) in combinations(zip(points[placed.rows], placed.leader_ends, strict=True), 2):
            assert turn(a, b, c) * turn(a, b, d) >= 0 or turn(c, d, a) * turn(c, d, b) >= 0


def test_labels_seldom_jump_during_an_orbit_and_are_still_at_rest():
    cloud, placer = np.random.default_rng(1).uniform(-140, 140, (25, 3)), LabelPlacer()
    offsets = np.full((90, len(cloud), 2), np.nan)
    for frame, angle in enumerate(np.radians(np.arange(len(offsets)))):
        points = np.column_stack([cloud[:, [0, 2]] @ (np.cos(angle), np.sin(angle)), cloud[:, 1]]) + 300
        placed = place(points, placer)
        assert_nothing_is_covered(points, placed)
        offsets[frame, placed.rows] = placed.leader_ends - points[placed.rows]
    stays = np.isclose(offsets[1:], offsets[:-1]).all(axis=2)
    assert stays.mean() > 0.95
    place(points, placer)
    assert np.array_equal(place(points, placer).boxes, place(points, placer).boxes)


def test_a_search_with_no_time_goes_on_in_later_frames_and_ends_as_one_at_leisure():
    points, placer = np.random.default_rng(3).normal((300, 300), 50, (40, 2)), LabelPlacer()
    frames = [place(points, placer, seconds=0)]
    while placer.is_unfinished:
        frames.append(place(points, placer, seconds=0))
        assert_nothing_is_covered(points, frames[-1])
    assert len(frames[0].rows) == 1 and len(frames) > 40
    assert np.array_equal(frames[-1].boxes, place(points).boxes)
