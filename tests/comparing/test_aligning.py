import numpy as np
import pytest
import trimesh

import viewer
from tests.comparing.models import error_of, lump, pose, sampled, scene_of
from viewer.geometry.transforms import scaling, transform_points, translation


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", [lump(), trimesh.creation.box((3, 2, 1))], ids=["lump", "box"])
def test_an_exact_copy_comes_back_exactly(model, seed):
    scan, reference = scene_of(model, model, placement := pose(seed, 12, 0.1))
    result = viewer.align(scan, reference)
    assert error_of(scan) < 1e-7 and result.rms < 1e-7 and result.overlap == 1 and result.determined
    assert result.transform @ placement == pytest.approx(np.eye(4), abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("as_cloud", [False, True])
def test_a_noisy_partial_scan_with_outliers_on_a_partial_reference(seed, as_cloud):
    whole, random = lump(), np.random.default_rng(seed)
    points = sampled(whole, 8000, 0.002, seed)
    points = points[points[:, 0] > -0.5]
    half = whole.submesh([whole.triangles_center[:, 0] < 0.5], append=True)
    strays = random.uniform(-1.5, 1.5, (len(points) // 5, 3))
    model = sampled(half, 40_000, seed=9) if as_cloud else half
    scan, reference = scene_of(np.vstack([points, strays]), model, placement := pose(seed, 140, 30))
    ends = points[points[:, 0] < 0.4][:4]
    pairs = np.stack([transform_points(placement, ends + random.normal(0, 0.02, (4, 3))), ends], axis=1)
    result = viewer.align(scan, reference, pairs)
    assert error_of(scan) < 0.003 and result.rms == pytest.approx(0.002, rel=0.35)
    assert result.overlap == pytest.approx(np.mean(points[:, 0] < 0.5) / 1.2, abs=0.05)
    assert result.residuals.max() < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_scan_needs_no_pairs_wherever_it_lies(seed):
    scan, reference = scene_of(sampled(model := lump(), 3000, 0.002), model, pose(seed, 150, 100))
    viewer.align(scan, reference)
    assert error_of(scan) < 0.002


@pytest.mark.parametrize("seed", range(2))
def test_a_one_sided_scan_of_a_machined_part_finds_its_place(seed):
    sizes = [(9, 7, 1), (0.6, 5, 4), (0.6, 3, 2.5), (7, 0.5, 0.5)]
    places = [(0, 0, 0), (-3, 0.5, 2.5), (2, -1, 1.75), (0, 0, 2.8)]
    model = trimesh.util.concatenate(
        [trimesh.creation.box(*each) for each in zip(sizes, map(translation, places), strict=True)]
    )
    points, faces = trimesh.sample.sample_surface(model, 6000, seed=seed)
    scan, reference = scene_of(
        points[model.face_normals[faces] @ (0.3, -0.5, 1) > 0], model, pose(seed, 100, 5)
    )
    assert not viewer.align(scan, reference).poor and error_of(scan) < 1e-6


def test_another_shape_is_a_poor_fit():
    assert viewer.align(*scene_of(lump(2), trimesh.creation.box((3, 2, 1)))).poor


def test_scaling_is_off_unless_asked_for():
    scan, reference = scene_of(sampled(model := lump(), 2000), model, scaling(1.03))
    assert viewer.align(scan, reference).scale == pytest.approx(1)
    assert (
        viewer.align(scan, reference, scale=True).scale == pytest.approx(1 / 1.03) and error_of(scan) < 1e-6
    )


def test_map_coordinates_and_a_parent():
    scan, reference = scene_of(sampled(model := lump(), 2000), model)
    far = reference.transform = translation((5e5, 4e6, 300))
    scan.parent = scan.scene.add(None, "site", far @ pose(0, 5, 0.05))
    viewer.align(scan, reference)
    assert error_of(scan, far) < 1e-6


@pytest.mark.parametrize(
    ("model", "keep", "loose"),
    [
        (trimesh.creation.box((4, 4, 1)), lambda x, y, z: (z > 0.49) & (np.hypot(x, y) < 1), 3),
        (trimesh.creation.cylinder(1, 6, 96), lambda x, y, z: abs(z) < 2, 2),
        (trimesh.creation.icosphere(4), lambda x, y, z: z < 9, 3),
        (trimesh.creation.box((20, 1, 1.5)), lambda x, y, z: z < 9, 0),
    ],
    ids=["plane", "cylinder", "sphere", "bar"],
)
def test_a_fit_that_is_not_determined_says_so_and_does_not_drift(model, keep, loose):
    points = sampled(model, 6000, 0.002)
    scan, reference = scene_of(points[keep(*points.T)], model, translation((0.01, 0.02, 0.03)))
    assert viewer.align(scan, reference).loose_motions == loose and error_of(scan) < 0.1


def test_pairs_alone_never_mirror_and_wrong_input_moves_nothing():
    scan, reference = scene_of(lump(2), lump(2))
    for arguments, message in [
        ((reference, [[(0, 0, 0)] * 2, [(1, 1, 1)] * 2, [(2, 2, 2)] * 2]), "one line"),
        ((reference, np.eye(3)), r"shape \(n, 2, 3\)"),
        ((scan,), "two objects"),
    ]:
        with pytest.raises(ValueError, match=message):
            viewer.align(scan, *arguments)
    assert error_of(scan) == 0
    corners = np.vstack([np.eye(3), np.zeros(3)])
    result = viewer.align(scan, reference, np.stack([corners, corners * (1, 1, -1)], 1), best_fit=False)
    assert result.scale == pytest.approx(1) and result.residuals.max() > 0.1
