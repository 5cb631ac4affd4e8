import numpy as np
import pytest

from viewer.kernels.bvh.nodes import EMPTY, WIDTH
from viewer.kernels.bvh.sah_build import build_sah_bvh

RANDOM = np.random.default_rng(0)
LOW_CORNERS = {
    "none": np.empty((0, 3)),
    "one": np.ones((1, 3)),
    "scattered": RANDOM.uniform(-9, 9, (3000, 3)),
    "far away": RANDOM.uniform(-9, 9, (500, 3)) + 5e9,
    "all in one place": np.zeros((2000, 3)),
    "ever farther apart": 1.1 ** np.arange(700)[:, None] * (1, 0, 0),
}


def leaves_under(bvh, node, low, high, waiting=0):
    """Each leaf with the least box on the way to it. `waiting` entries lie under this node's on the stack."""
    children, planes = bvh.nodes["children"][node], bvh.nodes["planes"][node].astype(float)
    slots = np.flatnonzero(children != EMPTY)
    assert waiting + len(slots) <= bvh.stack_size
    for slot in slots:
        box = np.maximum(low, planes[:3, slot]), np.minimum(high, planes[3:, slot])
        if children[slot] < 0:
            yield -2 - children[slot], *box
        else:
            yield from leaves_under(bvh, children[slot], *box, waiting + len(slots) - 1)


def built(low, high):
    return build_sah_bvh(np.stack([low, high], 1).reshape(-1, 3), -2 - np.arange(len(low), dtype=np.int32))


@pytest.mark.parametrize("name", LOW_CORNERS)
def test_each_box_is_in_one_leaf_and_in_every_box_above_it(name):
    low = LOW_CORNERS[name]
    bvh = built(low, low + 1)
    leaves = list(leaves_under(bvh, bvh.root, -np.inf, np.inf))
    assert sorted(row for row, _, _ in leaves) == list(range(len(low)))
    for row, least, most in leaves:
        assert (least <= low[row] - bvh.centre).all() and (most >= low[row] + 1 - bvh.centre).all()


def test_a_lattice_fills_every_slot():
    low = 2.0 * np.indices((8, 8, 8)).reshape(3, -1).T
    assert len(built(low, low + 1).nodes) == 1 + WIDTH + WIDTH**2


def test_an_empty_box_is_left_out():
    bvh = built(np.array([[np.inf] * 3, [0.0] * 3]), np.array([[-np.inf] * 3, [1.0] * 3]))
    assert [row for row, _, _ in leaves_under(bvh, bvh.root, -np.inf, np.inf)] == [1]
