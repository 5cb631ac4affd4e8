import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement, random_scene
from tests.picking.by_hand import scene_of
from tests.picking.test_closest import gap_to
from tests.solids.samples import POSES, SAMPLES, block, soup
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.picking.solids import containing
from viewer.scene.shapes.primitives import box, cone


def mixed_scene(random):
    scene, vertices = random_scene(random, 7), random.normal(size=(200, 3)) * 2
    scene.add(viewer.Mesh(vertices, vertex_data={"heat": vertices[:, 0]}), transform=placement(random))
    scene.add(viewer.Mesh(vertices, lines=np.arange(40).reshape(-1, 2)), transform=rotation((1, 1, 0), 30))
    scene.add(viewer.Sphere(1), transform=translation((3, 3, 0)) @ scaling((1, 2, 1)))
    return scene


def test_many_are_the_full_hits_of_one_by_one():
    random = np.random.default_rng(0)
    picker, points = viewer.Picker(mixed_scene(random)), random.normal(size=(3000, 3, 3)) * 3
    hits = picker.closest_many(points)
    assert set(hits.kind.ravel()) == {"triangle", "line", "point", "sphere"}
    assert np.allclose(np.linalg.norm(hits.point - points, axis=2), hits.distance, rtol=0, atol=1e-12)
    for place in np.ndindex(100, 3):
        one, same = picker.closest(points[place]), hits[place]
        assert same.to_dict() == one.to_dict() | {"distance": pytest.approx(one.distance)}
        assert hits.face[place] == (-1 if one.face is None else one.face)
        assert hits.data["heat"][place] == pytest.approx(one.data.get("heat", np.nan), nan_ok=True)
    for place in np.ndindex(5, 3):
        truth = min(gap_to(part, points[place]) for part in picker.scene if part.shape)
        assert hits.distance[place] == pytest.approx(truth, abs=1e-7)


def test_a_reach_an_empty_scene_and_bad_points():
    picker = viewer.Picker(scene_of(box((2, 2, 2))))
    points = [(0, 0, 1.5), (0, 0, 9), (0, 0, 0.75), (0, 0, 0)]
    assert picker.signed_distance(points, max_distance=0.5).tolist() == [0.5, np.inf, -0.25, -np.inf]
    assert picker.closest_many(points, max_distance=0.5).object_id.tolist() == [0, -1, 0, -1]
    empty = viewer.Picker(viewer.Scene())
    assert empty.signed_distance(points).tolist() == [np.inf] * 4 and not empty.contains(points).any()
    assert picker.contains([]).shape == picker.signed_distance([]).shape == (0,)
    with pytest.raises(ValueError, match="finite"):
        picker.closest_many([(0, np.nan, 0)])


@pytest.mark.parametrize("name", SAMPLES)
def test_signs_follow_the_material(name):
    sample, pose = SAMPLES[name], POSES["mirrored"] @ scaling((1, 2, 3))
    points = np.random.default_rng(0).uniform(-1, 11, (400, 3))
    scene = scene_of(soup(*sample.parts), transform=pose)
    scene.sections = [viewer.Section((0, 0, 0), (0, 0, 1))]
    picker, world = viewer.Picker(scene), transform_points(pose, points)
    assert np.array_equal(picker.contains(world), sample.holds(points))
    assert np.array_equal(picker.signed_distance(world) < 0, sample.holds(points))


def test_inside_any_of_many_instances_and_spheres(monkeypatch):
    monkeypatch.setattr(containing, "_MOST_PAIRS", 100)
    random, scene, shapes = np.random.default_rng(1), viewer.Scene(), (box((2, 2, 2)), viewer.Sphere(1))
    points = random.normal(size=(2000, 3)) * 2
    inside = np.zeros(len(points), bool)
    for number in range(20):
        part = scene.add(shapes[number % 2], transform=placement(random), visible=number != 4)
        part.pickable = number != 7
        local = transform_points(np.linalg.inv(part.transform), points)
        inside |= (np.linalg.norm(local, 2 if number % 2 else np.inf, axis=1) < 1) & (number not in (4, 7))
    assert 0.05 < inside.mean() < 0.95
    assert np.array_equal(viewer.Picker(scene).contains(points), inside)


@pytest.mark.parametrize("pose", ["as it is", "turned", "mirrored"])
def test_an_open_surface_is_signed_by_its_normals_also_at_sharp_edges_and_corners(pose):
    spike = np.array([[0, 0, 9], [1, 0, 0], [-0.5, 0.3, 0], [-0.5, -0.3, 0]], float)
    picker = viewer.Picker(
        scene_of(viewer.Mesh(spike, [[0, 1, 2], [0, 2, 3], [0, 3, 1]]), transform=POSES[pose])
    )
    around = np.random.default_rng(0).normal(size=(500, 3)) * (3, 3, 1) + (0, 0, 9)
    around = around[np.hypot(*around[:, :2].T) > 0.5]
    assert (picker.signed_distance(transform_points(POSES[pose], around)) > 0).all()
    within = transform_points(POSES[pose], [(0, 0, 1), (0, 0, 8)])
    assert (picker.signed_distance(within) < 0).all() and not picker.contains(within).any()


def test_hidden_faces_and_points_are_passed_over():
    scene = scene_of(soup(block((0, 0, 0), (8, 8, 8))), viewer.Mesh([(4, 4, 9.5), (4, 4, 20)]))
    picker = viewer.Picker(scene)
    scene.set_hidden_elements(1, [True, False])
    assert picker.closest((4, 3, 11)).point == (4, 3, 8)
    scene.set_hidden_elements(0, np.isin(np.arange(12), (8, 9)))
    assert picker.closest((4, 3, 11)).point == (4, 0, 8)


def test_faces_that_coincide_give_the_lower_row_whatever_the_rounding():
    shape = cone()
    corners = transform_points(POSES["turned"], shape.vertices[shape.triangles])
    points = np.einsum("k,mkj->mj", (0.2, 0.3, 0.5), corners)
    hits = viewer.Picker(scene_of(soup(corners, corners[:, [1, 0, 2]]))).closest_many(points)
    assert hits.triangle.tolist() == list(range(len(corners)))


def test_a_face_that_holds_the_point_beats_one_that_only_touches_it():
    corners = [[(0, 0, 0), (2, 0, 0), (0, 2, 0)], [(0, 0, 0), (9, 0, 0), (0, 9, 0)]]
    assert viewer.Picker(scene_of(soup(corners))).closest((1, 1, 0.5)).triangle == 1


def test_a_solid_that_is_split_into_objects_has_an_inside():
    cube = block((0, 0, 0), (8, 8, 8))[:, ::-1]
    picker = viewer.Picker(scene_of(soup(cube[:4]), soup(cube[4:])))
    assert picker.signed_distance([(4, 4, 1), (4, 4, -2)]).tolist() == [-1, 2]
