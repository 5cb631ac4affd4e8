import itertools
import math

import numpy as np
import pytest

from tests.picking.by_hand import scene_of
from tests.solids.samples import POSES, SAMPLES, block, soup
from viewer.geometry.transforms import scaling, transform_points, translation
from viewer.scene.cuts import caps_of, cut_of
from viewer.scene.cuts.cells import signed_areas
from viewer.scene.section import Section
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box, torus
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.shapes.topology import Cells, Labels

CUBE = block((0, 0, 0), (8, 8, 8))


def cut(scene, *sections):
    scene.sections = [Section(*each) for each in sections]
    return cut_of(scene)


def in_world(found, points):
    return points @ found.world_from_plane[:3, :2].T + found.world_from_plane[:3, 3]


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("name", SAMPLES)
def test_area_and_perimeter_are_those_of_the_material(name, pose):
    sample, place = SAMPLES[name], POSES[pose]
    scene = scene_of(soup(*sample.parts, pose=place))
    for axis, step in itertools.product(range(3), (1, 4, 5)):
        layer = sample.voxels().take(step, axis)
        found = cut(scene, (transform_points(place, np.full(3, step - 0.3)), place[:3, axis]))
        assert found.area == pytest.approx(layer.sum(), rel=1e-6)
        sides = np.diff(layer, axis=0).sum() + np.diff(layer, axis=1).sum()
        assert found.perimeter == pytest.approx(sides, rel=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", SAMPLES)
def test_oblique_caps_cover_the_inside_and_nothing_else(name, dtype):
    sample, random, pose = SAMPLES[name], np.random.default_rng(2), POSES["turned"]
    scene = scene_of(soup(*sample.parts, pose=pose, dtype=dtype))
    for _ in range(4):
        planes = [(transform_points(pose, random.uniform(2, 6, 3)), random.normal(size=3)) for _ in range(2)]
        found, spots = cut(scene, *planes), random.uniform(-9, 9, (400, 2))
        world = in_world(found, spots)
        wanted = sample.holds(transform_points(np.linalg.inv(pose), world))
        wanted &= (world - planes[1][0]) @ planes[1][1] < 0
        spokes = found.points[found.triangles] - spots[:, None, None]
        ahead = np.roll(spokes, -1, axis=2)
        covers = (spokes[..., 0] * ahead[..., 1] > spokes[..., 1] * ahead[..., 0]).all(axis=2).sum(axis=1)
        assert np.array_equal(covers, wanted)
        enclosed = signed_areas(np.concatenate([found.outline, np.zeros_like(found.outline[:, :1])], axis=1))
        assert enclosed.sum() == pytest.approx(found.area, rel=1e-5, abs=1e-9)


def test_a_cap_has_no_t_junctions():
    found = cut(scene_of(torus()), ((0, 0.01, 0), (0.05, 1, 0.02)))
    edges = np.sort(found.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    distinct, counts = np.unique(edges, axis=0, return_counts=True)
    border = found.points[distinct[counts == 1]]
    assert np.linalg.norm(border[:, 1] - border[:, 0], axis=1).sum() == pytest.approx(found.perimeter)
    assert len(found.polylines.sizes) == 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_outline_has_only_real_corners(dtype):
    pose = POSES["turned"]
    found = cut(
        scene_of(soup(CUBE, pose=pose, dtype=dtype)), (transform_points(pose, (1, 2, 3)), pose[:3, 2])
    )
    corners = transform_points(np.linalg.inv(pose), found.world_outline[:, 0]).round(4).tolist()
    assert sorted(corners) == [[0, 0, 3], [0, 8, 3], [8, 0, 3], [8, 8, 3]]


def test_planes_that_meet_end_each_others_caps():
    scene = scene_of(soup(CUBE))
    cut(scene, ((0, 0, 5), (0, 0, 1)), ((3, 0, 0), (1, 0, 0)), ((0, 2, 0), (0, -1, 0), False))
    assert [(each.area, each.perimeter) for each in caps_of(scene)] == [(18, 18), (30, 22)]


def test_parallel_planes():
    scene = scene_of(soup(CUBE))
    cut(scene, *[((0, 0, z), (0, 0, side)) for z, side in [(5, 1), (6, 1), (5, 1), (2, -1)]])
    assert [each.area for each in caps_of(scene)] == [64, 0, 0, 64]


def test_a_plane_on_a_face_or_through_corners():
    scene = scene_of(soup(CUBE, block((2, 2, 8), (4, 4, 9))))
    assert cut(scene, ((0, 0, 8), (0, 0, 1))).area == 4
    assert cut(scene, ((0, 0, 9), (0, 0, 1))).perimeter == 0
    assert cut(scene, ((0, 0, 0), (1, 1, 0))).perimeter == pytest.approx(0, abs=1e-9)
    assert cut(scene, ((8, 0, 0), (1, 1, 1))).area == pytest.approx(32 * math.sqrt(3))


def test_an_open_surface_has_an_outline_and_no_cap():
    scene = scene_of(soup(CUBE[2:]))
    found = cut(scene, ((0, 0, 4), (0, 0, 1)))
    assert (found.area, found.perimeter, len(found.outline)) == (0, 24, 3)
    assert cut(scene, ((0, 0, 4), (0, 0, 1)), ((5, 0, 0), (1, 0, 0))).perimeter == 18


def test_each_shown_object_has_a_cap_of_its_own():
    scene, cube = scene_of(), box()
    for x in range(4):
        scene.add(cube, transform=translation((x, 0, 0)) @ scaling((1, -1 - x, 1)), visible=x != 2)
    found = cut(scene, ((0, 0, 0), (0, 0, 1)))
    assert np.bincount(found.objects, signed_areas(found.points[found.triangles])).tolist() == [1, 2, 0, 4]
    assert np.bincount(found.outline_objects).tolist() == [4, 4, 0, 4]
    assert cut_of(scene) is found
    scene[3].transform = translation((0, 0, 5))
    assert cut_of(scene).area == 3


def test_hidden_faces_are_not_cut():
    scene = scene_of(soup(CUBE, block((10, 0, 0), (12, 2, 8))))
    scene.set_hidden_elements(0, np.arange(24) < 12)
    assert cut(scene, ((0, 0, 4), (0, 0, 1))).area == 4


def test_a_sphere_is_cut_as_an_ellipse():
    found = cut(scene_of(Sphere(5), transform=scaling((2, 1, 1))), ((0, 0, 3), (0, 0, 1)))
    assert found.area == pytest.approx(math.pi * 8 * 4, rel=1e-5)
    assert np.allclose(np.linalg.norm(found.world_outline / (2, 1, 1), axis=2), 5)


def test_nothing_to_cut():
    for scene in scene_of(), scene_of(Mesh(np.eye(3))), scene_of(box(), transform=translation((0, 0, 9))):
        found = cut(scene, ((0, 0, 0), (0, 0, 1)), ((0, 0, 0), (1, 0, 0)))
        assert (found.area, found.perimeter, found.world_outline.shape) == (0, 0, (0, 2, 3))
    with pytest.raises(IndexError, match="no section 2"):
        cut_of(scene, 2)


def volume_cube():
    """Six tetrahedra, each a cell, with a linear field."""
    cube = box((2, 2, 2))
    tetrahedra = np.array([[0, a, a | b, 7] for a, b, _ in itertools.permutations((1, 2, 4))], np.int32)
    return Mesh(
        cube.vertices,
        cube.triangles,
        triangle_labels=Labels(np.arange(12) // 2),
        cells=Cells(tetrahedra, np.arange(6), 6),
        vertex_data={"heat": cube.vertices @ (1, 2, 3), "flow": cube.vertices, "corner": np.arange(8)},
        face_data={"label": 10 * np.arange(6)},
    )


def test_a_volume_meshs_cut_holds_its_field():
    pose = POSES["mirrored"]
    scene = scene_of(volume_cube(), transform=pose)
    planes = ((0.1, 0, 0.2), (1, 2, 0.5)), ((0.3, 0, 0), (1, -1, 0))
    found = cut(scene, *planes)
    assert found.area == pytest.approx(cut(scene_of(box((2, 2, 2)), transform=pose), *planes).area)
    world = in_world(found, found.points[found.triangles])
    local = transform_points(np.linalg.inv(pose), world)
    assert np.allclose(found.corner_values("heat"), local @ (1, 2, 3))
    assert np.allclose(found.corner_values("flow"), local)
    assert np.isnan(found.corner_values("unknown")).all()
    for triangle, centre in enumerate(local.mean(axis=1)):
        data, cell = found.data_at(triangle, world[triangle].mean(axis=0)), found.cell_at(triangle)
        assert list(itertools.permutations((2, 1, 0)))[cell] == tuple(np.argsort(-centre))
        assert data["heat"] == pytest.approx(centre @ (1, 2, 3)) and data["flow"] == pytest.approx(centre)
        assert data["label"] == 10 * cell and type(data["corner"]) is int


def test_a_solid_that_is_split_into_objects_is_capped_while_all_are_shown():
    scene = scene_of(soup(CUBE[8:]), soup(CUBE[:4]), soup(CUBE[4:8]), transform=translation((1, 2, 3)))
    found = cut(scene, ((0, 0, 7), (0, 0, 1)))
    assert found.by_object == {0: (64, 32)}
    scene[0].visible = False
    assert cut_of(scene).by_object == {1: (0, 16), 2: (0, 16)}
