import numpy as np
import pytest
import trimesh

import viewer
from tests.picking.brute_force import placement, random_scene, soup
from tests.picking.solids import picker_of, square
from viewer.geometry.arrays import unit
from viewer.geometry.transforms import scaling, transform_points, translation


def gap_to(part, point):
    """By brute force. On a sphere it is a search, which can only be too far."""
    matrix, shape = part.world_from_object, part.shape
    if isinstance(shape, viewer.Sphere):
        best, random = np.zeros(3), np.random.default_rng(0)
        for spread in 0.5 ** np.arange(30):
            tried = unit(best + spread * random.normal(size=(400, 3)))
            gaps = np.linalg.norm(transform_points(matrix, tried * shape.radius) - point, axis=1)
            best = tried[gaps.argmin()]
        return gaps.min()
    world = transform_points(matrix, shape.vertices)
    a, b = world[shape.lines].transpose(1, 0, 2)
    on_lines = a + (b - a) * (np.vecdot(point - a, b - a) / np.vecdot(b - a, b - a)).clip(0, 1)[:, None]
    corners = world[shape.triangles] * 1e4  # trimesh's tolerances are absolute.
    on_faces = trimesh.triangles.closest_point(corners, np.tile(point * 1e4, (len(corners), 1))) / 1e4
    return np.linalg.norm(np.concatenate([on_faces, on_lines, world[shape.points]]) - point, axis=1).min()


@pytest.mark.parametrize("seed", range(3))
def test_against_brute_force_under_any_transform(seed):
    random = np.random.default_rng(seed)
    scene, vertices = random_scene(random, 7), random.normal(size=(200, 3))
    scene.add(viewer.Mesh(vertices), transform=placement(random))
    scene.add(viewer.Mesh(vertices, lines=np.arange(40).reshape(-1, 2)), transform=placement(random))
    scene.add(soup(random, 20), transform=placement(random) @ scaling((1, 0, 1)))
    picker, kinds = viewer.Picker(scene), set()
    for point in random.normal(size=(40, 3)) * 3:
        hit = picker.closest(point)
        kinds.add(hit.kind)
        assert hit.distance == pytest.approx(np.linalg.norm(hit.point - point), abs=1e-14)
        assert hit.distance == pytest.approx(
            min(gap_to(part, point) for part in scene if part.shape), abs=1e-7
        )
    assert len(kinds) > 1


@pytest.mark.parametrize(
    ("point", "distance"),
    [((0, 0, 0), 1), ((0.5, 0, 0), (1 - 0.25 / 8) ** 0.5), ((2.9, 0, 0), 0.1), ((0, 7, 0), 5)],
)
def test_from_the_axes_of_an_ellipsoid(point, distance):
    assert picker_of(viewer.Sphere(1), scaling((3, 2, 1))).closest(point).distance == pytest.approx(
        distance, abs=1e-14
    )


def test_map_coordinates_keep_their_digits_and_ties_go_to_the_lower_object():
    place = translation((5e5, 5e6, 100))
    picker = picker_of(square(), place, place)
    hit = picker.closest((5e5 + 0.25, 5e6 + 0.125, 99))
    assert (hit.object_id, hit.point, hit.distance, hit.front) == (
        0,
        (5e5 + 0.25, 5e6 + 0.125, 100),
        1,
        False,
    )
    assert picker.closest((5e5, 5e6, 99), max_distance=1) and not picker.closest(
        (5e5, 5e6, 99), max_distance=0.9
    )
    assert viewer.Picker(viewer.Scene()).closest((0, 0, 0)) is None


@pytest.mark.parametrize("objects", [1, 9])
def test_a_large_batch_has_the_very_answers_of_single_points(objects):
    """Its points are sorted, searched many at once, and bounded by their neighbours' answers."""
    random = np.random.default_rng(objects)
    scene, vertices = viewer.Scene(), random.normal(size=(300, 3))
    lines, triangles = np.arange(40).reshape(-1, 2), np.arange(60, 300).reshape(-1, 3)
    scene.add(viewer.Mesh(np.float32(vertices), triangles, lines=lines), transform=placement(random))
    for part in random_scene(random, objects - 1):
        if part.shape:
            scene.add(part.shape, transform=part.world_from_object)
    picker, points = viewer.Picker(scene), random.normal(size=(20_000, 3)) * 3
    for reach in (np.inf, 0.7):
        hits = picker.closest_many(points, max_distance=reach)
        for row in range(0, len(points), 97):
            alone, in_batch = picker.closest(points[row], max_distance=reach), hits[row]
            if alone is None:
                assert in_batch is None and np.isnan(hits.point[row]).all()
            else:
                assert in_batch.to_dict() == alone.to_dict() | {"distance": pytest.approx(alone.distance)}
                assert tuple(hits.point[row]) == alone.point


def test_a_fine_mesh_against_brute_force():
    random, ball = np.random.default_rng(0), trimesh.creation.icosphere(3)
    picker = picker_of(viewer.Mesh.of(ball), placement(random))
    near = transform_points(picker.scene[0].world_from_object, ball.vertices)
    points = np.concatenate([near + random.normal(size=near.shape) * 0.02, random.normal(size=(200, 3)) * 3])
    wanted = [gap_to(picker.scene[0], point) for point in points[::8]]
    assert picker.closest_many(points).distance[::8] == pytest.approx(wanted, abs=1e-12)
    assert picker.closest_many(near).distance.max() < 1e-14
