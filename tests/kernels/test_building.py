import numpy as np
import pytest

from viewer.kernels.bvh.build import build_blases
from viewer.kernels.bvh.nodes import EMPTY
from viewer.kernels.memory import address_of


def elements_under(tree, corners, node, low=-np.inf, high=np.inf):
    """Checks that each box holds all below it. Returns the elements, and the stack that a traversal needs."""
    found, needs = [], []
    for box, child in zip(tree.nodes["planes"][node].T, tree.nodes["children"][node].tolist(), strict=True):
        bounds = np.maximum(low, box[:3].astype(float)), np.minimum(high, box[3:].astype(float))
        if child >= 0:
            rows, need = elements_under(tree, corners, child, *bounds)
        elif child != EMPTY:
            rows, need = tree.order[~child >> 3 :][: ~child & 7].tolist(), 1
            places = corners[rows] - tree.centre
            assert (bounds[0] <= places).all() and (places <= bounds[1]).all()
        else:
            continue
        found += rows
        needs.append(need)
    return found, max(needs, default=0) + len(needs) - 1


def check(tree, corners, expected):
    found, need = elements_under(tree, corners, tree.root)
    assert sorted(found) == list(expected)
    assert need <= tree.stack_size < 700


def as_arrays(corners):
    return corners.reshape(-1, 3), np.arange(corners.size // 3, dtype=np.int32).reshape(corners.shape[:2])


def build_tree(vertices, elements):
    return build_blases([(np.ascontiguousarray(vertices), elements)]).bvh(0)


RANDOM = np.random.default_rng(0)
AWKWARD = {
    "points": RANDOM.normal(size=(3000, 1, 3)),
    "lines in float32": RANDOM.normal(size=(3000, 2, 3)).astype(np.float32),
    "map coordinates": RANDOM.normal(size=(3000, 3, 3)) + 5e6,
    "one place": np.ones((33_000, 1, 3)),
    "one line": np.arange(3000.0)[:, None, None] * (0, 1, 0),
    "every scale": RANDOM.normal(size=(34_000, 1, 3)) * 10 ** RANDOM.uniform(-30, 30, (34_000, 1, 1)),
    "none": np.empty((0, 3, 3)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_element_is_in_one_leaf_inside_all_its_boxes(name):
    corners = AWKWARD[name]
    check(build_tree(*as_arrays(corners)), corners, range(len(corners)))


def test_unusable_triangles_are_left_out():
    corners = np.random.default_rng(1).normal(size=(6, 3, 3))
    corners[1, 2, 0], corners[3, 0, 1], corners[4] = np.nan, np.inf, [[0, 0, 0], [1, 2, 3], [2, 4, 6]]
    check(build_tree(*as_arrays(corners)), corners, [0, 2, 5])


def test_trees_built_together_keep_apart():
    random = np.random.default_rng(2)
    sets = [random.normal(size=(count, 3, 3)) for count in (5, 0, 33_000, 1, 700)]
    forest = build_blases([as_arrays(each) for each in sets])
    for number, corners in enumerate(sets):
        check(forest.bvh(number), corners, range(len(corners)))


def test_a_bvh_that_outgrows_its_first_array():
    # Each cut of such a run sheds a single point, so that nearly every leaf holds one.
    run = np.geomspace(1e-4, 1, 12)[:, None] * (1, 0, 0)
    corners = (np.indices((1, 70, 70)).reshape(3, -1).T[:, None] * 4.0 + run).reshape(-1, 1, 3)
    tree = build_tree(*as_arrays(corners))
    assert len(tree.nodes) > len(corners) / 12
    check(tree, corners, range(len(corners)))


def test_an_address_is_where_numpy_keeps_the_data():
    array = np.zeros((9, 4))
    for view in (array, array[3:], array[::-1, 2], np.broadcast_to(array[5], (7, 4))):
        assert address_of(view) == view.ctypes.data
