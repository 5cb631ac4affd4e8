import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement
from tests.picking.by_hand import FRONT_VIEWS, SIZE, pixel_of, scene_of, sheet
from viewer.geometry.transforms import rotation, transform_points
from viewer.picking.regions.selecting import select_region, visible_points
from viewer.scene.visibility import splats
from viewer.scene.visibility.coplanar import longest_axes

both_projections = pytest.mark.parametrize("camera", FRONT_VIEWS, ids=["perspective", "orthographic"])
LARGE = (640, 480)


def ball(count, noise=0.0):
    random = np.random.default_rng(count)
    points = random.normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True) * random.normal(1, noise, (count, 1))


def facing(camera, points):
    """The cosine between a ball's normal and the way to the eye."""
    to_eye = -camera.basis[2] if camera.ortho_height else camera.eye - points
    return np.vecdot(points, to_eye) / np.linalg.norm(to_eye, axis=-1)


def test_the_size_follows_the_density_and_loose_points_stay_dots():
    coarse, fine = (splats.splat_radius(viewer.Mesh(ball(count))) for count in (3_000, 300_000))
    assert coarse == pytest.approx(10 * fine, rel=0.1)
    assert 1 < splats.splat_radius(viewer.Mesh(sheet(100, half=50).vertices)) < 1.5
    spoilt = np.vstack([ball(3_000), np.zeros((3_000, 3)), [(3e5, 0, 0), (np.nan, 0, 0)]])
    assert splats.splat_radius(viewer.Mesh(spoilt)) == pytest.approx(coarse, rel=0.15)
    thrice = np.repeat(ball(300_000), 3, axis=0)
    assert splats.splat_radius(viewer.Mesh(thrice)) == pytest.approx(fine, rel=0.15)
    for loose in (ball(50), np.random.default_rng(0).random((5_000, 3)), np.ones((500, 3))):
        assert splats.splat_radius(viewer.Mesh(loose)) == 0


@pytest.mark.parametrize("seed", range(6))
def test_a_map_agrees_with_testing_every_splat(seed):
    random, camera = np.random.default_rng(seed), viewer.Camera((0, 1, 9), ortho_height=[None, 8][seed % 2])
    scene = viewer.Scene()
    for points in (ball(1500).astype(np.float32), ball(2000), ball(100)):
        scene.add(viewer.Mesh(points), transform=placement(random))
    scene.point_size = [1, 0.4, 3][seed % 3]
    scene.sections = [viewer.Section((2, 0, 0), (1, 0.2, 0))]
    pixels = random.uniform((30, 10), (130, 110), (600, 2))
    depths, keys = [], []
    for part in scene:
        world = transform_points(part.world_from_object, part.shape.vertices)
        centres, depth = camera.project(world, SIZE)
        width, radius = camera.height_at(depth) / SIZE[1], splats.splat_radius(part.shape)
        reach = radius * scene.point_size * longest_axes(part.world_from_object) / width
        reach = np.clip(reach, splats.least_pixels(radius, scene.point_size), splats.MOST_SPLAT_PIXELS)
        gaps = np.linalg.norm(pixels[:, None] - centres, axis=2)
        is_drawn = (gaps <= reach) & ((world - (2, 0, 0)) @ (1, 0.2, 0) <= 0)
        depths.append(
            np.where(is_drawn, depth + splats.CONE_SLOPE * (gaps - splats.LIFT_PIXELS) * width, np.inf)
        )
        keys += [(part.id, row) for row in range(len(world))]
    depths = np.hstack(depths)
    expected = np.where(depths.min(axis=1, keepdims=True) < np.inf, np.array(keys)[depths.argmin(axis=1)], -1)
    hits = viewer.Picker(scene).pick_many(camera, SIZE, pixels)
    assert hits.hit.any() and np.array_equal(np.column_stack([hits.object_id, hits.element]), expected)


@both_projections
@pytest.mark.parametrize(("count", "noise"), [(2_000, 0), (30_000, 0), (30_000, 0.02)])
def test_a_scanned_ball_is_picked_on_its_near_side(camera, count, noise):
    picker = viewer.Picker(scene_of(viewer.Mesh(ball(count, noise))))
    pixels = np.random.default_rng(0).uniform((250, 170), (390, 310), (3000, 2))
    hits = picker.pick_many(camera, LARGE, pixels)
    assert np.mean(hits.point[:, 2] > 0) > 0.99
    for row in np.flatnonzero(hits.hit)[:20]:
        assert picker.pick(camera, pixels[row], LARGE) == hits[row]


@both_projections
def test_a_batch_gives_a_points_own_number_place_and_values(camera):
    points = transform_points(rotation((1, 0, 0), 50), sheet(40).vertices)
    cloud = viewer.Mesh(points, vertex_data={"heat": points[:, 0], "label": np.arange(len(points)) % 7})
    pixels, depths = camera.project(points, LARGE)
    hits = viewer.Picker(scene_of(cloud)).pick_many(camera, LARGE, pixels)
    assert np.array_equal(hits.face, np.arange(len(points))) and np.array_equal(hits.point, points)
    assert np.array_equal(hits.data["heat"], points[:, 0]) and np.array_equal(
        hits.data["label"], hits.face % 7
    )
    assert set(hits.kind) == {"point"} and set(hits.triangle) == {-1} and np.allclose(hits.depth, depths)
    assert np.allclose(
        hits.distance, depths if camera.ortho_height else np.linalg.norm(points - camera.eye, axis=1)
    )
    assert (hits[9].vertices, hits[9].data) == ((9,), {"heat": points[9, 0], "label": 2})


@both_projections
@pytest.mark.parametrize("count", [8_000, 60_000, 600_000])
def test_a_visible_box_takes_the_near_side(camera, count):
    points = ball(count)
    picker, cosines = viewer.Picker(scene_of(viewer.Mesh(points))), facing(camera, points)
    taken = np.zeros(count, bool)
    taken[select_region(picker, camera, LARGE, [(0, 0), LARGE], "vertex").keys] = True
    assert taken[cosines > 0.05].all() and not taken[cosines < -0.25].any()
    assert len(select_region(picker, camera, LARGE, [(0, 0), LARGE], "vertex", through=True)) == count


@both_projections
def test_a_cloud_hides_what_is_behind_it_from_pixels_but_not_from_rays(camera):
    scene = scene_of(
        viewer.Mesh(ball(5_000)),
        sheet(1, half=0.3),
        viewer.Mesh([(0, 0, 0.1), (0.3, 0, 0.1)], lines=[(0, 1)]),
    )
    picker, pixel = viewer.Picker(scene), pixel_of(camera, (0.1, 0, 0.1), LARGE)
    assert [hit.object_id for hit in picker.pick_all(camera, pixel, LARGE)] == [0, 1]
    assert select_region(picker, camera, LARGE, [(0, 0), LARGE]).objects.tolist() == [0]
    assert visible_points(picker, camera, [(0, 0, 1), (0, 0, 0.5)]).tolist() == [True, False]
    assert picker.cast((0, 0, 5), (0, 0, -1)).object_id == 1
    assert picker.pick_many(camera, LARGE, [pixel], clouds=False)[0].object_id == 1


def test_the_point_size_can_be_changed():
    picker, camera = viewer.Picker(scene_of(viewer.Mesh(ball(3_000)))), FRONT_VIEWS[0]
    covered = picker.pick_many(camera, LARGE).hit.sum()
    picker.scene.point_size = 0.2
    assert picker.pick_many(camera, LARGE).hit.sum() < covered / 2
    with pytest.raises(ValueError, match="point_size"):
        picker.scene.point_size = 0
