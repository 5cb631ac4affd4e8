import warnings

import numpy as np
import pytest

import viewer


@pytest.mark.parametrize("copies", [1, 6000])
@pytest.mark.parametrize("scale", [2, 1e200, 1.5e308])
def test_a_model_that_reaches_past_float64_gives_no_warning(copies, scale):
    corners = np.tile([[1e308, 1e308, 0], [-1e308, 1e308, 1], [0, -1e308, 0]], (copies, 1))
    turned = np.eye(4)
    turned[:2, :2], turned[0, 3] = np.multiply([[0.8, -0.6], [0.6, 0.8]], scale), 1e308
    scene = viewer.Scene()
    scene.add(viewer.Mesh(corners, np.arange(len(corners)).reshape(-1, 3)), transform=turned)
    scene.add(viewer.Mesh(corners / 1e308, [(0, 1, 2)]), transform=turned)
    with warnings.catch_warnings(action="error"):
        assert scene.bounds.shape == (2, 3)
