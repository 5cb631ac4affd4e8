import numpy as np

from viewer.geometry.quaternions import compose, rotations_of
from viewer.geometry.transforms import rotation, scaling, translation


def test_quaternions_of_any_length_turn_right_handed():
    rng = np.random.default_rng(1)
    axes, degrees = rng.normal(size=(50, 3)), rng.uniform(-360, 360, 50)
    halves = np.radians(degrees)[:, None] / 2
    turns = np.hstack([axes / np.linalg.norm(axes, axis=1, keepdims=True) * np.sin(halves), np.cos(halves)])
    expected = [rotation(axis, angle)[:3, :3] for axis, angle in zip(axes, degrees, strict=True)]
    for length in (1, 1e-200, 1e200):
        np.testing.assert_allclose(rotations_of(turns * length), expected, atol=1e-14)


def test_a_rounded_quarter_turn_is_exact_and_zero_is_no_turn():
    quarter, none = rotations_of(np.array([[0, 0, 0.7071068, 0.7071068], [0, 0, 0, 0]]))
    assert quarter.tolist() == [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    assert none.tolist() == np.eye(3).tolist()


def test_compose_scales_then_rotates_then_moves():
    (matrix,) = compose(
        np.array([[1, 2, 3]]), np.float32([[0.7071068, 0, 0, 0.7071068]]), np.array([[2, 3, 4]])
    )
    assert (matrix == translation((1, 2, 3)) @ rotation((1, 0, 0), 90) @ scaling((2, 3, 4))).all()


def test_compose_distorts_like_an_engine_where_the_length_is_not_one():
    z, w = 0.7, 0.7
    (matrix,) = compose(np.zeros((1, 3)), np.array([[0, 0, z, w]]), np.ones((1, 3)))
    np.testing.assert_allclose(matrix[:2, :2], [[1 - 2 * z * z, -2 * z * w], [2 * z * w, 1 - 2 * z * z]])
