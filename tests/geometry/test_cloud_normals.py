import numpy as np

from viewer.geometry.cloud_normals import local_planes


def test_the_closed_form_finds_lapacks_normals_on_flat_thin_round_and_coincident_points():
    random = np.random.default_rng(0)
    sets = random.normal(size=(2000, 9, 3)) * random.uniform(0, 1, (2000, 1, 3)) ** 4
    sets = sets @ np.linalg.qr(random.normal(size=(2000, 3, 3)))[0]
    sets[:5], sets[5:10, :, 2] = 1, 0
    offsets = sets - sets.mean(axis=1, keepdims=True)
    expected = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1][:, :, 0]
    normals = local_planes(sets)[1]
    assert np.abs(np.cross(normals, expected)).max() < 1e-8
    assert np.allclose(np.linalg.norm(normals, axis=1), 1)
