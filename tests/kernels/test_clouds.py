import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from viewer.kernels.clouds.graph import incoming_links, label_passable, search_route, without_long_links
from viewer.kernels.clouds.neighbours import PointIndex
from viewer.kernels.geodesics.heap import new_heap

CLOUDS = {
    "one point": lambda random: random.normal(size=(1, 3)),
    "a few": lambda random: random.normal(size=(9, 3)),
    "a grid": lambda random: np.indices((30, 30, 1)).reshape(3, -1).T.astype(float),
    "clumps": lambda random: random.normal(size=(3000, 3)) * 10.0 ** random.integers(-6, 3, (3000, 1)),
    "a survey": lambda random: random.random((40_000, 3)) * (50, 50, 0.1) + (5e5, 5e6, 300),
}


@pytest.mark.parametrize("count", [1, 12, 500])
@pytest.mark.parametrize("name", CLOUDS)
def test_the_nearest_neighbours_are_those_of_brute_force(name, count):
    random = np.random.default_rng(0)
    points = np.ascontiguousarray(CLOUDS[name](random))
    places = random.choice(points, 60) + random.normal(size=(60, 3)) * random.choice([0, 1e-3, 100], (60, 1))
    found = PointIndex(points).nearest(places, count)
    distances = np.linalg.norm(points - places[:, None], axis=2)
    assert np.allclose(np.take_along_axis(distances, found, 1), np.sort(distances)[:, :count], 1e-14, 0)
    assert all(len(set(rows)) == min(count, len(points)) for rows in found.tolist())


def test_neighbours_keep_the_shape_and_order_of_their_places():
    points = np.random.default_rng(0).random((20_000, 3))
    index = PointIndex(points)
    assert index.nearest(points, 3)[:, 0].tolist() == list(range(20_000))
    assert index.nearest(points[7], 2).shape == (2,) and index.nearest(points[:0], 2).shape == (0, 2)


def graph_of(seed):
    """Islands of unlike density, so that many links run one way only."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(1500, 3)) * random.choice([0.05, 1], (1500, 1))
    points[:200] += 50
    neighbours = without_long_links(points, PointIndex(points).nearest(points, 6), 2.0)
    lengths = np.linalg.norm(points[neighbours] - points[:, None], axis=2)
    return points, neighbours, lengths


def as_matrix(neighbours, weights):
    count, width = neighbours.shape
    return csr_array((weights.ravel(), neighbours.ravel(), np.arange(count + 1) * width), (count, count))


@pytest.mark.parametrize("seed", range(3))
def test_a_route_is_as_short_as_scipys(seed):
    points, neighbours, lengths = graph_of(seed)
    expected = dijkstra(as_matrix(neighbours, lengths), directed=False, indices=700)
    assert np.isinf(expected[0]) and np.isfinite(expected).sum() > 300
    for last in range(0, 1500, 50):
        heap = new_heap(2 * neighbours.size + 1)
        before = search_route(points, neighbours, *incoming_links(neighbours), 700, last, heap)
        node, length = last, 0.0 if before[last] >= 0 else np.inf
        while before[node] not in (-1, node):
            node, length = before[node], length + np.linalg.norm(points[node] - points[before[node]])
        assert length == pytest.approx(expected[last], rel=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_patches_are_scipys_components(seed):
    _, neighbours, lengths = graph_of(seed)
    passable = np.random.default_rng(seed).random(len(neighbours)) < 0.6
    links = np.where(passable[neighbours] & passable[:, None], neighbours, np.arange(len(passable))[:, None])
    expected = connected_components(as_matrix(links, np.ones_like(lengths)), directed=False)[1]
    assert (
        np.unique(label_passable(neighbours, passable), return_inverse=True)[1].tolist() == expected.tolist()
    )
