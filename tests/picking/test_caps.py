import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement
from tests.picking.by_hand import FRONT_VIEWS, SIZE, pixel_of, scene_of
from tests.solids.test_cuts import volume_cube
from viewer.geometry.transforms import rotation, transform_points, translation
from viewer.picking.anchors import anchor_of, hit_of
from viewer.picking.regions import select_region
from viewer.scene.shapes.primitives import box

DOWN = (0, 0, -1)


def cut_cube(cap=True):
    scene = scene_of(box((2, 2, 2)))
    scene.sections = [viewer.Section((0, 0, 0.25), (0, 0, 1), cap=cap)]
    return viewer.Picker(scene)


def test_a_ray_lands_on_the_cap_and_in_the_open_view_on_the_far_wall():
    hit = cut_cube().cast((0.5, 0.25, 5), DOWN)
    assert (hit.kind, hit.object_id, hit.distance, hit.normal, hit.front) == ("cap", 0, 4.75, (0, 0, 1), True)
    assert hit.point == pytest.approx((0.5, 0.25, 0.25), abs=1e-15) and hit.point[2] == 0.25
    assert (hit.face, hit.triangle, hit.vertices, hit.barycentric, hit.data) == (None, None, None, None, {})
    assert '"kind": "cap"' in hit.to_json()
    assert cut_cube(cap=False).cast((0.5, 0.25, 5), DOWN).point == (0.5, 0.25, -1)


@pytest.mark.parametrize("camera", FRONT_VIEWS)
def test_every_kind_of_query_meets_the_cap(camera):
    picker, pixel = cut_cube(), pixel_of(camera, (0.3, 0.1, 0.25))
    hit = picker.pick(camera, pixel, SIZE)
    assert hit.kind == "cap" and hit.point == pytest.approx((0.3, 0.1, 0.25))
    assert picker.pick_many(camera, SIZE, [pixel])[0] == picker.explain(camera, pixel, SIZE).hit == hit
    assert [each.kind for each in picker.pick_all(camera, pixel, SIZE)] == ["cap", "triangle"]
    assert [each.distance for each in picker.cast_all((0, 0, 5), DOWN)] == [4.75, 6]
    assert picker.cast(hit.point, DOWN, from_surface=True).point[2] == -1
    assert picker.blocked((0, 0, 5), (0, 0, 0)) and not picker.blocked((0, 0, 5), hit.point)
    assert picker.blocked_many((0, 0, 5), [(0, 0, 0), hit.point]).tolist() == [True, False]
    assert picker.cast((0, 0, 5), DOWN, max_distance=4) is None
    assert not len(select_region(picker, camera, SIZE, [pixel - 3, pixel + 3], "face"))
    assert len(select_region(picker, camera, SIZE, [pixel - 3, pixel + 3], "object")) == 1


def test_caps_follow_the_scene():
    picker = cut_cube()
    picker.cast((0, 0, 5), DOWN)
    picker.scene.sections = [viewer.Section((0, 0, -0.5), (0, 0, 1))]
    assert picker.cast((0, 0, 5), DOWN).distance == 5.5
    picker.scene[0].pickable = False
    assert picker.cast((0, 0, 5), DOWN) is None
    picker.scene[0].pickable, picker.scene.sections = True, []
    assert picker.cast((0, 0, 5), DOWN).kind == "triangle"


@pytest.mark.parametrize("seed", range(6))
def test_rays_agree_with_clipping_by_the_planes_of_a_cut_box(seed):
    random = np.random.default_rng(seed)
    pose = placement(random)
    scene, centre = scene_of(box((2, 2, 2)), transform=pose), pose[:3, 3]
    scene.sections = [viewer.Section(centre + 0.05 * normal, normal) for normal in random.normal(size=(3, 3))]
    inverse = np.linalg.inv(pose)
    planes = [np.append(sign * row[:3], sign * row[3] - 1) for row in inverse[:3] for sign in (1, -1)]
    planes = np.array(planes + [(*cut.normal, -np.dot(cut.normal, cut.point)) for cut in scene.sections])
    directions = random.normal(size=(5000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    origins = centre - 9 * directions + random.normal(size=(5000, 3)) * 0.4
    rates = directions @ planes[:, :3].T
    reaches = -(origins @ planes[:, :3].T + planes[:, 3]) / rates
    entries = np.where(rates < 0, reaches, -np.inf)
    met = entries.max(axis=1) < np.where(rates > 0, reaches, np.inf).min(axis=1)

    picker = viewer.Picker(scene)
    hits = picker.cast_many(origins, directions)
    assert np.array_equal(hits.hit, met)
    assert np.allclose(hits.distance[met], entries.max(axis=1)[met], rtol=0, atol=1e-11)
    assert np.array_equal(hits.kind[met] == "cap", entries.argmax(axis=1)[met] >= 6)
    assert np.allclose(transform_points(pose, hits.local_point[met]), hits.point[met])
    for row in np.flatnonzero(met)[:20]:
        alone = picker.cast(origins[row], directions[row])
        assert alone == hits[row] and alone.point == tuple(hits.point[row])


@pytest.mark.parametrize("offset", [0, 5e6])
@pytest.mark.parametrize("seed", range(4))
def test_no_ray_slips_between_two_caps_or_a_cap_and_a_face(seed, offset):
    random = np.random.default_rng(seed)
    pose = translation(random.normal(size=3) + offset) @ rotation(random.normal(size=3), 50)
    scene = scene_of(box((2, 2, 2)), transform=pose)
    scene.sections = [viewer.Section(pose[:3, 3], pose[:3, axis]) for axis in (0, 1)]
    picker, along = viewer.Picker(scene), random.uniform(-0.9, 0.9, (300, 1)) * (0, 0, 1)
    for seam, outward in (((0, 0, 0), (1, 0.8, 0.1)), ((0, -1, 0), (1, -0.8, 0.1))):
        targets, direction = transform_points(pose, along + seam), -pose[:3, :3] @ outward
        hits = picker.cast_many(targets - 3 * direction, direction)
        assert np.allclose(hits.point, targets, rtol=0, atol=1e-12 + offset * 1e-13)
        assert {len(picker.cast_all(each - 3 * direction, direction)) for each in targets[:30]} == {2}


def test_of_two_caps_in_one_place_the_smaller_part_wins():
    scene = scene_of(box((4, 4, 4)), box((1, 1, 1)))
    scene.sections = [viewer.Section((0, 0, 0), (0.1, 0.2, 1))]
    origins = np.random.default_rng(0).uniform((-0.4, -0.4, 5), (0.4, 0.4, 5), (200, 3))
    assert set(viewer.Picker(scene).cast_many(origins, DOWN).object_id) == {1}


def test_a_volume_meshs_cap_reads_the_field_inside():
    scene = scene_of(volume_cube(), transform=translation((3, 0, 0)))
    scene.sections = [viewer.Section((3, 0, 0), (0.2, 0.1, 1))]
    picker = viewer.Picker(scene)
    hits = picker.cast_many(np.random.default_rng(0).uniform((2.1, -0.9, 5), (3.9, 0.9, 5), (50, 3)), DOWN)
    assert np.allclose(hits.data["heat"], hits.local_point @ (1, 2, 3))
    assert np.allclose(hits.data["flow"], hits.local_point)
    assert np.array_equal(hits.data["label"], 10 * hits.face) and len(set(hits.face)) > 3
    for row, hit in enumerate(hits):
        assert (hit.face, hit.data["corner"]) == (hits.face[row], hits.data["corner"][row])
        assert hit.data["heat"] == pytest.approx(hits.data["heat"][row])


def test_a_landmark_on_a_cap_keeps_its_place_and_value():
    scene = scene_of(volume_cube(), transform=translation((3, 0, 0)))
    scene.sections = [viewer.Section((3, 0, 0), (0, 0, 1))]
    hit = viewer.Picker(scene).cast((3.5, 0.25, 5), DOWN)
    again = hit_of(scene, anchor_of(hit))
    assert (again.kind, again.normal, again.face) == ("cap", (0, 0, 1), hit.face)
    assert again.data["heat"] == pytest.approx(1)
    scene.sections = []
    assert hit_of(scene, anchor_of(hit)).point == pytest.approx((3.5, 0.25, 0))
