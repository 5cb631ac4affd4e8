import numpy as np
import pytest

import viewer
from tests.picking.test_clouds import ball
from viewer.scene.visibility.spreads import splat_spreads

SIZE = (320, 240)


def uneven_ball():
    """A cap that faces away has nineteen in twenty of the points."""
    dense = ball(600_000)
    return np.vstack([dense[dense[:, 2] < -0.6], ball(6_000)])


def scanned_hall(count):
    """A scanner's rays, evenly spread, from near the floor at one end of a hall of 40 x 12 x 5."""
    rays = ball(count)
    return rays * np.min(np.where(rays > 0, (36, 6, 4), (-4, -6, -1)) / rays, axis=1, keepdims=True)


def test_even_clouds_keep_one_radius_and_strays_and_wires_do_not_grow():
    random = np.random.default_rng(0)
    strays, wire = random.uniform(-6, 6, (3000, 3)), np.outer(np.linspace(2, 9, 300), (1, 0.2, 0.1))
    for points in (ball(2_000), ball(200_000), ball(30_000, 0.02), np.vstack([ball(100_000), strays, wire])):
        assert splat_spreads(viewer.Mesh(points)) is None


@pytest.mark.parametrize(
    ("points", "camera", "is_near"),
    [
        (uneven_ball, viewer.Camera((0, 0, 4), fov=20), lambda hits: hits.point[:, 2] > 0),
        (
            lambda: scanned_hall(400_000),
            viewer.Camera((46, 0, 1.5), (0, 0, 1.5), (0, 0, 1), fov=22),
            lambda hits: hits.point[:, 0] > 35,
        ),
    ],
)
def test_the_sparse_side_takes_the_clicks_and_is_drawn_so(points, camera, is_near):
    scene, points = viewer.Scene(), points()
    colors = np.random.default_rng(1).integers(0, 2, (len(points), 3)) * np.uint8(255)
    scene.add(viewer.Mesh(points, colors=colors.astype(np.uint8)))
    pixels = np.random.default_rng(0).integers((20, 20), (300, 220), (2000, 2))
    hits = viewer.Picker(scene).pick_many(camera, SIZE, pixels)
    assert is_near(hits).mean() > 0.97
    drawn = viewer.render(scene, camera, SIZE)[pixels[:, 1], pixels[:, 0], :3].astype(int)
    is_lit = drawn > np.maximum(drawn.max(axis=1, keepdims=True) / 2, 10)
    assert (is_lit == (colors[hits.element] > 0)).all(axis=1).mean() > 0.8
