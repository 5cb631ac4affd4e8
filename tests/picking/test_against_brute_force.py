import numpy as np
import pytest

import viewer
from tests.picking.brute_force import crossings, placement, random_rays, random_scene, soup
from tests.picking.solids import scene_of


def check(picker, origins, directions):
    """Every way of casting against brute force. Returns how many rays hit."""
    many = picker.cast_many(origins, directions)
    ends = origins + 2 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    blocked = picker.blocked_many(origins, ends)
    for row, (origin, direction) in enumerate(zip(origins, directions, strict=True)):
        expected, hits = crossings(picker.scene, origin, direction), picker.cast_all(origin, direction)
        assert [(hit.object_id, hit.triangle, hit.front) for hit in hits] == [each[1:] for each in expected]
        assert [hit.distance for hit in hits] == pytest.approx([each[0] for each in expected], abs=1e-8)
        assert picker.cast(origin, direction) == many[row] == (hits[0] if hits else None)
        assert picker.blocked(origin, ends[row]) == blocked[row] == any(each[0] < 2 for each in expected)
    return many.hit.sum()


@pytest.mark.parametrize(("seed", "objects"), [(0, 1), (1, 2), (2, 9), (3, 70)])
def test_random_scenes(seed, objects):
    random = np.random.default_rng(seed)
    assert check(viewer.Picker(random_scene(random, objects)), *random_rays(random, 80)) >= 5


def test_sections_culling_and_hiding():
    random = np.random.default_rng(4)
    scene = random_scene(random, 30)
    picker = viewer.Picker(scene)
    picker.prepare()
    scene.cull_backfaces = True
    scene.sections = [viewer.Section(*random.normal(size=(2, 3)), cap=False) for _ in range(2)]
    scene.set_visible([0, 5, 6], False)
    assert check(picker, *random_rays(random, 80)) >= 5


def test_one_picker_follows_every_kind_of_change():
    random = np.random.default_rng(5)
    scene = random_scene(random, 20)
    scene[3].visible = False
    picker, hits = viewer.Picker(scene), 0
    for step in range(40):
        chosen = scene[int(random.integers(len(scene)))]
        if step % 10 == 9:
            scene.add(soup(random, 20), transform=placement(random))
        elif step % 3:
            chosen.transform = placement(random)
        else:
            scene[3].visible, chosen.visible = step % 2, not chosen.visible
        hits += check(picker, *random_rays(random, 4))
    assert hits > 40


def test_a_mesh_that_is_built_in_clusters():
    random = np.random.default_rng(6)
    corners = random.uniform(-1, 1, (40_000, 1, 3)) + 0.01 * random.normal(size=(40_000, 3, 3))
    corners[:3] *= 1000 * random.normal(size=(3, 3, 3))
    corners[5::1000, 1] = np.nan
    mesh = viewer.Mesh(corners.reshape(-1, 3), np.arange(120_000).reshape(-1, 3))
    assert check(viewer.Picker(scene_of(mesh)), *random_rays(random, 25, reach=1)) >= 10


def test_rays_along_the_axes():
    random = np.random.default_rng(7)
    directions = np.tile(np.concatenate([np.eye(3), -np.eye(3), [[1, 1, 0], [0, -1, 1]]]), (10, 1))
    picker = viewer.Picker(scene_of(soup(random, 500)))
    assert check(picker, random.uniform(-1, 1, (80, 3)), directions) >= 40


def test_a_large_batch_equals_single_casts():
    random = np.random.default_rng(8)
    picker = viewer.Picker(random_scene(random, 40))
    origins, directions = random_rays(random, 20_000)
    single = [hit.distance if hit else np.inf for hit in map(picker.cast, origins, directions)]
    assert picker.cast_many(origins, directions).distance.tolist() == single


@pytest.mark.parametrize("ortho_height", [None, 8])
@pytest.mark.parametrize("objects", [1, 40])
def test_a_whole_view_equals_single_picks(objects, ortho_height):
    scene = random_scene(np.random.default_rng(9), objects)
    scene.sections = [viewer.Section(scene.bounds.mean(axis=0), (1, 1, 0))]
    camera = viewer.Camera((1, 2, 3), ortho_height=ortho_height).framing(scene.bounds, (301, 20), fill=12)
    picker = viewer.Picker(scene)
    maps = picker.pick_many(camera, (301, 20))
    hits = [picker.pick(camera, (x, y), (301, 20)) for y, x in np.ndindex(20, 301)]
    assert maps.distance.ravel().tolist() == [hit.distance if hit else np.inf for hit in hits]
    assert maps.object_id.ravel().tolist() == [hit.object_id if hit else -1 for hit in hits]
    assert maps.hit.sum() > 50


@pytest.mark.parametrize("culls", [False, True])
def test_rays_side_by_side_equal_the_same_rays_shuffled(culls):
    """Neighbours share a traversal, and strangers do not."""
    random = np.random.default_rng(10)
    scene = random_scene(random, 40)
    scene.cull_backfaces = culls
    origins, directions = (np.repeat(each, 64, axis=0) for each in random_rays(random, 300))
    directions *= random.uniform(0.98, 1.02, directions.shape)
    picker, order, near = viewer.Picker(scene), random.permutation(len(origins)), random.random(len(origins))
    together = picker.cast_many(origins, directions, min_distance=near, max_distance=9)
    apart = picker.cast_many(origins[order], directions[order], min_distance=near[order], max_distance=9)
    for name, column in apart.to_dict().items():
        np.testing.assert_array_equal(getattr(together, name)[order], column)
    starts = np.where(together.hit[:, None], together.point, origins)
    onward = picker.cast_many(starts[order], directions[order], from_surface=True).distance
    assert (picker.cast_many(starts, directions, from_surface=True).distance[order] == onward).all()
    blocked = picker.blocked_many(starts[order], (starts + directions)[order])
    assert (picker.blocked_many(starts, starts + directions)[order] == blocked).all()
    assert 0.1 < blocked.mean() < 0.9
