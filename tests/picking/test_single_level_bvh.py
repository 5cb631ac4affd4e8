"""Many rays go through a single-level BVH, which must change no digit."""

import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement, random_rays, soup
from tests.picking.solids import closed_blob, scene_of
from tests.picking.test_exactness import PLACES, vertices_and_edges
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.kernels.jit.first_run import FOR_MANY_RAYS, compile_now
from viewer.scene.shapes.material import Material, Texture


@pytest.fixture(autouse=True, scope="module")
def compiled():
    """Or the first rays would go on without one while another process compiles its builder."""
    compile_now(FOR_MANY_RAYS)


@pytest.fixture
def oriented_boxes(monkeypatch):
    """Any scene counts as crowded."""
    monkeypatch.setattr("viewer.picking.acceleration.single_level._CROWDED", 0)


def is_single_level(picker):
    with picker.reading() as accelerator:
        return accelerator.heuristic.tracer is not accelerator.tracer


def hurried(scene):
    """A picker that has been told of endless waste."""
    picker = viewer.Picker(scene)
    with picker.reading() as accelerator:
        accelerator.avoidable_time[0] = 2**60
        accelerator.heuristic.quickest(accelerator)
    return picker


def needles(random, count):
    corners = random.uniform(-1, 1, (count, 3, 3))
    corners[:, 2] = corners[:, 1] + 0.02 * random.normal(size=(count, 3))
    return viewer.Mesh(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))


def tangle(random, count=12):
    """Overlapping objects that are turned, stretched and mirrored, and two at the very same place."""
    holes = Texture(random.integers(256, size=(4, 4, 4), dtype=np.uint8))
    loose = soup(random, 50)
    leaf = viewer.Mesh(
        loose.vertices,
        loose.triangles,
        uvs=random.random((150, 2)),
        materials=(Material(texture=holes, alpha_mode="mask"),),
    )
    shapes = [soup(random, 200), needles(random, 300), soup(random, 60, np.float32), leaf, None]
    scene = viewer.Scene()
    for number in range(count):
        stretch = scaling(random.uniform(0.5, 2, 3) * random.choice([-1, 1], 3))
        place = translation(random.normal(size=3) / 4) @ rotation(random.normal(size=3), 70) @ stretch
        scene.add(shapes[number % len(shapes)], transform=place)
    scene.add(shapes[0], transform=scene[0].transform)
    scene.add(viewer.Mesh(random.normal(size=(5, 3))))
    return scene


def assert_same_hits(picker, origins, directions, **options):
    """Beside batches that are too small to get a single-level BVH."""
    whole = picker.cast_many(origins, directions, **options).to_dict()
    for run in (slice(start, start + 2000) for start in range(0, len(origins), 2000)):
        for name, column in picker.cast_many(origins[run], directions[run], **options).to_dict().items():
            np.testing.assert_array_equal(whole[name][run], column)
    return whole


@pytest.mark.parametrize("side_by_side", [1, 32])
@pytest.mark.parametrize("rules", [False, True])
def test_it_gives_the_same_hits(rules, side_by_side):
    random = np.random.default_rng(side_by_side)
    scene = tangle(random)
    if rules:
        scene.cull_backfaces, scene.sections = True, [viewer.Section((0, 0, 0), (1, 2, 3))]
        scene[1].visible = False
    picker = hurried(scene)
    assert is_single_level(picker)
    origins, directions = (
        each.repeat(side_by_side, 0) for each in random_rays(random, 8000 // side_by_side, 1)
    )
    directions *= random.uniform(0.99, 1.01, directions.shape)
    hits = assert_same_hits(picker, origins, directions, min_distance=0.1, max_distance=4)
    assert 0.3 < np.isfinite(hits["distance"]).mean() < 1
    starts = np.where(np.isfinite(hits["point"]), hits["point"], origins)
    assert_same_hits(picker, starts, directions, from_surface=True)
    blocked = picker.blocked_many(origins, starts + 0.1)
    assert blocked[:300].tolist() == [
        picker.blocked(*ends) for ends in zip(origins, starts[:300] + 0.1, strict=False)
    ]
    for ray in zip(origins[::80], directions[::80], strict=True):
        assert picker.cast(*ray) == next(iter(picker.cast_all(*ray)), None)


@pytest.mark.parametrize(("scale", "offset"), PLACES)
@pytest.mark.parametrize("stretch", [(1, 1, 1), (1, -0.01, 0.01)])
@pytest.mark.usefixtures("oriented_boxes")
def test_no_ray_leaks_at_a_vertex_or_an_edge(scale, offset, stretch):
    vertices, faces = closed_blob(2, splits=4)
    place = translation([offset] * 3) @ rotation((1, 2, 3), 40) @ scaling(np.multiply(scale, stretch))
    picker = hurried(scene_of(viewer.Mesh(vertices, faces), place))
    assert is_single_level(picker)
    targets, inside = transform_points(place, vertices_and_edges(vertices, faces)), place[:3, 3]
    assert picker.cast_many(inside, targets - inside).hit.all()
    assert picker.cast_many(inside, np.repeat(targets - inside, 8, axis=0)).hit.all()
    for far in (2, 1e4, 1e8):
        outside = targets + far * (targets - inside)
        assert assert_same_hits(picker, outside[::3], (targets - outside)[::3])["front"].all()


@pytest.mark.parametrize("offset", [0, 5e6])
@pytest.mark.parametrize("turn", [0, 33])
@pytest.mark.usefixtures("oriented_boxes")
def test_flat_sheets_keep_their_hits_at_any_slant_and_up_to_the_very_distance(offset, turn):
    random, scene = np.random.default_rng(9), viewer.Scene()
    corners = random.uniform(-1, 1, (300, 1, 3)) + random.normal(0, 0.2, (300, 3, 3))
    sheet = viewer.Mesh((corners * (1, 1, 0)).reshape(-1, 3), np.arange(900).reshape(-1, 3))
    place = translation([offset] * 3) @ rotation((1, 2, 3), turn)
    for height in (0, 0, 1e-8, 1e-3):
        scene.add(sheet, transform=place @ translation((0, 0, height)))
    picker = hurried(scene)
    assert is_single_level(picker)
    directions = random.normal(size=(6000, 3))
    directions[:, 2] *= 10.0 ** random.uniform(-7, 0, 6000)
    directions[::5] = 0, 0, -1
    origins = transform_points(place, random.uniform(-1, 1, (6000, 3)) * (1, 1, 0) - 2 * directions)
    directions = directions @ place[:3, :3].T
    distances = assert_same_hits(picker, origins, directions)["distance"]
    assert np.isfinite(distances).mean() > 0.8
    np.testing.assert_array_equal(
        picker.cast_many(origins, directions, max_distance=distances).distance, distances
    )


def test_waste_brings_it_on_and_a_change_ends_it():
    random = np.random.default_rng(3)
    picker, rays = viewer.Picker(tangle(random, 40)), random_rays(random, 30_000, 1)
    before = picker.cast_many(*rays).distance
    assert is_single_level(picker)
    np.testing.assert_array_equal(picker.cast_many(*rays).distance, before)
    picker.scene[0].transform = translation((0.5, 0, 0))
    assert not is_single_level(picker)
    moved = assert_same_hits(picker, *rays)["distance"]
    assert is_single_level(picker)
    assert (moved != before).any()


def test_single_casts_bring_it_on_and_clicks_never_do():
    random = np.random.default_rng(4)
    picker, camera = viewer.Picker(scene_of(needles(random, 20_000))), viewer.Camera()
    hits = [picker.pick(camera, (50, 50), (101, 101)) for _ in range(10_000)]
    assert not is_single_level(picker)
    assert [picker.cast(camera.eye, (0, 0, -1)) for _ in range(300)][-1] == hits[0] is not None
    assert is_single_level(picker)


def test_triangles_with_no_area_leave_it_empty():
    picker = hurried(scene_of(viewer.Mesh(np.eye(3), [[0, 1, 1]], points=[0, 1, 2])))
    assert is_single_level(picker)
    assert not picker.cast_many(*random_rays(np.random.default_rng(7), 5000, 1)).hit.any()


@pytest.mark.parametrize(
    ("splits", "side_by_side", "gets_one"), [(3, 1, True), (3, 200, True), (8, 1, True), (8, 200, False)]
)
def test_an_easy_scene_gets_one_late_and_a_large_one_only_for_scattered_rays(splits, side_by_side, gets_one):
    vertices, faces = closed_blob(1, splits=splits)
    picker = viewer.Picker(viewer.Mesh(vertices / np.linalg.norm(vertices, axis=1, keepdims=True), faces))
    origins, directions = random_rays(np.random.default_rng(5), 20_000 // side_by_side, 1)
    assert picker.cast_many(origins.repeat(side_by_side, 0), directions.repeat(side_by_side, 0)).hit.any()
    assert not is_single_level(picker)
    with picker.reading() as accelerator:
        accelerator.heuristic.quickest(accelerator, rays_to_come=10**9)
    assert is_single_level(picker) == gets_one


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("oriented_boxes")
def test_tiny_turned_parts_far_from_the_centre_keep_their_hits_at_corners_and_edges(seed):
    """There the rounding of the oriented boxes' float32 test is largest beside a leaf's size."""
    random, scene, targets = np.random.default_rng(seed), viewer.Scene(), []
    vertices, faces = closed_blob(seed, splits=2)
    for _ in range(20):
        place = translation(random.normal(size=3)) @ rotation(random.normal(size=3), 50) @ scaling([1e-4] * 3)
        scene.add(viewer.Mesh(vertices, faces), transform=place)
        targets.append(transform_points(place, vertices_and_edges(vertices, faces)))
    picker, targets = hurried(scene), np.concatenate(targets)[-20_000:]
    assert is_single_level(picker)
    assert len(targets) >= 4096
    directions = random.normal(size=targets.shape)
    origins = targets - directions * 10.0 ** random.uniform(-6, 4, (len(targets), 1))
    distances = assert_same_hits(picker, origins, directions)["distance"]
    assert np.isfinite(distances).mean() > 0.9
    np.testing.assert_array_equal(
        picker.cast_many(origins, directions, max_distance=distances).distance, distances
    )


@pytest.mark.parametrize("turn", [0, 30])
def test_an_object_flattened_along_its_own_axis_keeps_its_hits(turn):
    random = np.random.default_rng(8)
    scene = scene_of(soup(random, 300), rotation((1, 2, 3), turn) @ scaling((1, 1, 0)))
    picker, rays = hurried(scene), random_rays(random, 8000, 1)
    assert not is_single_level(picker)
    assert_same_hits(picker, *rays)


@pytest.mark.parametrize("unsuited", ["sphere", "shear", "flattened", "far apart", "many instances"])
def test_a_scene_that_does_not_suit_it_stays_as_it_is(unsuited):
    random = np.random.default_rng(6)
    scene, mesh = tangle(random), soup(random, 1000)
    if unsuited == "sphere":
        scene.add(viewer.Sphere(1))
    elif unsuited == "many instances":
        scene.add_many([mesh] * 3000, ["copy"] * 3000)
    else:
        squash = scaling((1, 1, 1e-3 if unsuited == "shear" else 0))
        place = placement(random) @ squash @ placement(random)
        scene.add(mesh, transform=translation((1e9, 0, 0)) if unsuited == "far apart" else place)
    assert not is_single_level(hurried(scene))
