import numpy as np

from viewer.geometry.cloud_normals import local_planes, normals_by_cell


def test_the_closed_form_finds_lapacks_normals_on_flat_thin_round_and_coincident_points():
    random = np.random.default_rng(0)
    sets = random.normal(size=(2000, 9, 3)) * random.uniform(0, 1, (2000, 1, 3)) ** 4
    sets = sets @ np.linalg.qr(random.normal(size=(2000, 3, 3)))[0]
    sets[:5], sets[5:10, :, 2] = 1, 0
    offsets = sets - sets.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)
    normals = local_planes(sets.reshape(-1, 3), np.arange(18_000, dtype=np.int32).reshape(-1, 9))[1]
    # Rounding of the covariance turns an eigenvector by its share of the gap to the next eigenvalue.
    errors, gaps = np.abs(np.cross(normals, vectors[:, :, 0])).max(axis=1), values[:, 1] - values[:, 0]
    assert (errors * gaps <= 1e-8 * gaps + 1e-14 * values[:, 2]).all()
    assert np.allclose(np.linalg.norm(normals, axis=1), 1)


def test_cells_give_the_normals_of_a_far_slope_and_none_for_strays_and_gaps():
    across = np.random.default_rng(0).random((20_000, 2)) * 10
    slope = np.column_stack([across, across @ (0.3, -0.2)]) + np.array([5e5, 5e6, 300])
    normals = normals_by_cell(np.vstack([[[np.nan, 0, 0], [0, np.inf, 0], [0, 0, 0]], slope]), 0.5)
    assert np.isnan(normals[:3]).all() and np.isnan(normals[3:, 0]).mean() < 0.002
    assert np.nanmax(np.abs(np.cross(normals[3:], (0.3, -0.2, -1)))) < 1e-6
    assert np.isnan(normals_by_cell(np.full((2, 3), np.nan), 1.0)).all()
