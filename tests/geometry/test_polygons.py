import numpy as np
import pytest

from viewer.geometry.polygons import segments_of, triangulate

ELL = [[0, 0], [2, 0], [2, 2], [1, 2], [1, 1], [0, 1]]
SHAPES = {
    "dart": [[0, 0], [2, 1], [0, 2], [1, 1]],
    "ell": ELL,
    "cup": [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]],
    "straight corners": [[0, 0], [1, 0], *ELL[1:2], [2, 1], *ELL[2:]],
    "repeated corner": [*ELL[:5], *ELL[4:]],
    "keyhole": [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]],
}


def split(*outlines):
    points = np.concatenate(outlines).astype(float)
    return triangulate(points, np.arange(len(points)), np.array([len(each) for each in outlines]))


def assert_covered(outlines, lifted):
    """Triangles that all face one way and add up to the polygon's area cover it exactly."""
    triangles, polygons = split(*lifted)
    assert polygons.tolist() == [number for number, each in enumerate(outlines) for _ in each[2:]]
    a, b, c = np.concatenate(outlines)[triangles].transpose(1, 2, 0)
    areas = (b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0]
    wanted = [x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in (each.T for each in outlines)]
    assert (areas * np.sign(wanted)[polygons] > -1e-9).all()
    np.testing.assert_allclose(np.bincount(polygons, areas), wanted)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_concave_from_any_corner_in_any_plane(shape, scale):
    rng, outline = np.random.default_rng(0), np.array(SHAPES[shape], float)
    outlines = [np.roll(outline, shift, axis=0)[::way] for shift in range(len(outline)) for way in (1, -1)]
    for plane in (np.eye(3)[:2], np.eye(3)[1:], np.eye(3)[::-2], *rng.normal(size=(3, 2, 3))):
        assert_covered(outlines, [(each @ plane + 5) * scale for each in outlines])


def test_random_stars_of_mixed_sizes():
    rng, outlines = np.random.default_rng(1), []
    for size in rng.integers(3, 40, 600):
        angles = (np.arange(size) + rng.random(size) / 3) * 2 * np.pi / size
        outlines.append(np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0.1, 1, (size, 1)))
    assert_covered(outlines, [each @ rng.normal(size=(2, 3)) for each in outlines])


def test_convex_is_a_fan_also_with_straight_corners_or_a_warp():
    straight = np.array([[0, 0], [1, 0], [2, 0], [2, 2], [0, 2], [0, 1]]) @ [[0.1, 0.7, 0.3], [0.9, 0.2, 0.1]]
    assert split(straight)[0].tolist() == [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5]]
    assert split([[0, 0, 0], [1, 0, 0.4], [1, 1, 0], [0, 1, 0.4]])[0].tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize("corner", range(5))
def test_every_triangle_holds_a_corner_that_is_not_finite(corner):
    outline = np.c_[np.cos(range(5)), np.sin(range(5)), np.zeros(5)]
    outline[corner, 1] = np.nan
    assert (split(outline)[0] == corner).any(axis=1).all()


def test_short_and_flat_polygons_keep_the_numbering():
    assert split(np.zeros((2, 3)), np.zeros((4, 3)), np.eye(3))[1].tolist() == [1, 1, 2]


def test_segments():
    segments, polylines = segments_of(np.array([3, 1, 0, 2]))
    assert segments.tolist() == [[0, 1], [1, 2], [4, 5]] and polylines.tolist() == [0, 0, 3]
