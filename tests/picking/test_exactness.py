from fractions import Fraction

import numpy as np
import pytest

import viewer
from tests.picking.solids import DOWN, closed_blob, picker_of, square
from viewer.geometry.componentwise import cross, difference, dot
from viewer.geometry.transforms import rotation, scaling, transform_points, translation

PLACES = [(1e-9, 0), (1e-3, 0), (1, 0), (1e4, 0), (1e9, 0), (1, 5e6), (1e-2, 5e6)]


def exact_crossing(origin, direction, corners):
    """The ray's parameter and the barycentric weights, as fractions."""
    origin, direction, *corners = ([Fraction(x) for x in each] for each in (origin, direction, *corners))
    a, b, c = (difference(corner, origin) for corner in corners)
    volumes = [dot(direction, cross(p, q)) for p, q in ((b, c), (c, a), (a, b))]
    return dot(a, cross(b, c)) / sum(volumes), [volume / sum(volumes) for volume in volumes]


def vertices_and_edges(vertices, faces):
    starts, ends = vertices[faces].reshape(-1, 3), vertices[np.roll(faces, 1, axis=1)].reshape(-1, 3)
    along = np.random.default_rng(0).random((len(starts), 1))
    return np.concatenate([vertices, (starts + ends) / 2, starts + along * (ends - starts)])


def test_the_triangle_test_agrees_with_rational_arithmetic():
    random, hits = np.random.default_rng(1), 0
    for _ in range(60):
        scale = 10 ** random.uniform(-9, 9)
        corners = random.normal(size=(3, 3)) * scale
        picker = picker_of(viewer.Mesh(corners, [[0, 1, 2]]))
        for _ in range(20):
            # Close to an edge, on either side of it.
            weights = random.permutation([random.normal() * 10 ** random.uniform(-11, 0), *random.random(2)])
            origin = random.normal(size=3) * 3 * scale
            direction = weights / weights.sum() @ corners - origin
            along, exact = exact_crossing(origin, direction, corners)
            if min(map(abs, exact)) < 1e-12:
                continue
            hit = picker.cast(origin, direction)
            assert (hit is not None) == (min(exact) > 0)
            if hit:
                hits += 1
                assert hit.distance == pytest.approx(float(along) * np.linalg.norm(direction), rel=1e-11)
                assert hit.barycentric == pytest.approx([float(each) for each in exact], abs=1e-11)
    assert hits > 400


@pytest.mark.parametrize(("scale", "offset"), PLACES)
@pytest.mark.parametrize("by_transform", [False, True])
def test_no_ray_leaks_at_a_vertex_or_an_edge(scale, offset, by_transform):
    vertices, faces = closed_blob(2)
    place = translation([offset] * 3) @ rotation((1, 2, 3), 40) @ scaling(scale)
    placed = transform_points(place, vertices)
    picker = (
        picker_of(viewer.Mesh(vertices, faces), place)
        if by_transform
        else picker_of(viewer.Mesh(placed, faces))
    )
    targets, inside = vertices_and_edges(placed, faces), transform_points(place, (0.01, 0.02, -0.03))
    hits = picker.cast_many(inside, targets - inside)
    assert hits.distance == pytest.approx(np.linalg.norm(targets - inside, axis=1), rel=1e-6, abs=0)
    assert not hits.front.any()
    # Eight alike travel as a packet.
    assert picker.cast_many(inside, np.repeat(targets - inside, 8, axis=0)).hit.all()
    for far in (2, 1e4):
        outside = targets + far * (targets - inside)
        assert picker.cast_many(outside, targets - outside).front.all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_ray_leaks_through_a_grid_along_its_axes(dtype):
    x, y = np.indices((33, 33)).reshape(2, -1) * 0.1
    cell = (np.arange(32)[:, None] * 33 + np.arange(32)).ravel()
    vertices = np.c_[x, y, np.zeros_like(x)].astype(dtype)
    mesh = viewer.Mesh(vertices, np.c_[cell, cell + 33, cell + 34, cell + 1])
    origins = vertices_and_edges(vertices.astype(float), mesh.triangles) + np.array([0, 0, 3])
    assert (picker_of(mesh).cast_many(origins, DOWN).distance == 3).all()


@pytest.mark.parametrize(("scale", "offset"), PLACES)
def test_a_shared_vertex_or_edge_is_crossed_once(scale, offset):
    vertices, faces = closed_blob(3, splits=2)
    vertices = vertices * scale + offset
    picker, inside = picker_of(viewer.Mesh(vertices, faces)), np.full(3, offset)
    assert {len(picker.cast_all(inside, to - inside)) for to in vertices_and_edges(vertices, faces)} == {1}


@pytest.mark.parametrize("offset", [0, 5e6])
@pytest.mark.parametrize("surface_point", [(0.25, 0.75), (0.5, 0.5), (0, 0)])
def test_a_thin_wall_is_crossed_twice_also_at_its_edges(surface_point, offset):
    top = square()
    vertices = np.concatenate([top.vertices, top.vertices - (0, 0, 1e-7)]) + offset
    picker = picker_of(viewer.Mesh(vertices, np.concatenate([top.triangles, top.triangles[:, ::-1] + 4])))
    hits = picker.cast_all(np.add((*surface_point, 1), offset), DOWN)
    assert [hit.front for hit in hits] == [True, False]
    assert picker.cast(hits[0].point, DOWN, from_surface=True).triangle == hits[1].triangle


def test_a_ray_in_a_triangles_plane_hits_it_nowhere_but_on_the_ray():
    random = np.random.default_rng(4)
    corners = random.normal(size=(3, 3))
    origins, targets = (
        w / w.sum(axis=1, keepdims=True) @ corners for w in random.normal(1, 2, (2, 20_000, 3))
    )
    directions = (targets - origins) / np.linalg.norm(targets - origins, axis=1, keepdims=True)
    hits = picker_of(viewer.Mesh(corners, [[0, 1, 2]])).cast_many(origins, directions)
    on_ray = origins + np.where(hits.hit, hits.distance, 0)[:, None] * directions
    assert np.abs(hits.point - on_ray)[hits.hit].max(initial=0) < 1e-9


@pytest.mark.parametrize("far", [1e4, 1e8, 1e12])
def test_a_far_origin_loses_no_hit(far):
    vertices, faces = closed_blob(5)
    picker = picker_of(viewer.Mesh(vertices, faces), translation((3, 0, 0)), translation((0, 0, 0)))
    origins = vertices * far
    assert picker.cast_many(origins, 0.9 * np.roll(vertices, 1, axis=0) - origins).hit.all()


@pytest.mark.parametrize("length", [5e-324, 1e-200, 1e-30, 7, 1e200, 1e308])
def test_the_length_of_a_direction_does_not_matter(length):
    assert picker_of(square()).cast((0.25, 0.5, 5), (0, 0, -length)).distance == 5


def test_ties_go_to_the_lower_object_and_then_the_lower_triangle():
    heap = viewer.Mesh(square().vertices, [[0, 1, 2]] * 40_000)
    picker = picker_of(heap, translation((0, 0, -1)), *[translation((0, 0, 0))] * 20)
    hit = picker.cast((0.7, 0.2, 5), (0.01, 0.02, -1))
    assert (hit.object_id, hit.triangle) == (1, 0)
    picker.scene[1].visible = False
    assert picker.cast_many((0.7, 0.2, 5), [DOWN]).object_id == [2]


@pytest.mark.parametrize("gap", [0.0, -2.0])
@pytest.mark.parametrize("direction", [(0, 0, 1), DOWN])
def test_ties_at_the_very_start_of_a_ray_go_the_same_way(direction, gap):
    corners = np.random.default_rng(0).integers(1, 9, (300, 3, 1)) * [[1, 0, 0], [-1, 1, 0], [-1, -1, 0]]
    picker = picker_of(viewer.Mesh(corners.reshape(-1, 3), np.arange(900).reshape(-1, 3)), *[np.eye(4)] * 20)
    origin = np.multiply(direction, -gap)
    hit = picker.cast(origin, direction, min_distance=gap)
    assert (hit.distance, hit.object_id, hit.triangle) == (gap, 0, 0)
    hits = picker.cast_many(origin, [direction] * 4096, min_distance=gap)
    assert not (hits.object_id | hits.triangle).any()
    assert picker.cast(origin, direction, min_distance=gap, max_distance=gap or -0.0) == hit


def test_a_model_too_small_for_float32_is_hit_at_its_nearest():
    vertices, faces = closed_blob(1)
    picker, directions = picker_of(viewer.Mesh(vertices * 1e-50, faces)), np.tile(vertices, (20, 1))
    hits = picker.cast_many(directions * 3e-50, -directions)
    np.testing.assert_allclose(hits.distance, 2e-50 * np.linalg.norm(directions, axis=1))
