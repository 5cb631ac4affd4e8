import gc
import weakref

import numpy as np
import pytest

from tests.benchmarks.inputs import bumpy_sphere
from tests.solids.samples import POSES, SAMPLES, block, inverted, soup
from viewer.geometry.transforms import transform_points
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box, cone, cylinder, torus
from viewer.scene.solids.solid import is_inside, solid_of

CUBE = block((0, 0, 0), (8, 8, 8))


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("name", SAMPLES)
def test_inside_is_the_material(name, pose):
    sample, random = SAMPLES[name], np.random.default_rng(0)
    # Whole steps along x and y send the counting ray through edges and vertices.
    points = np.concatenate([random.uniform(-1, 11, (500, 3)), random.integers(-1, 11, (500, 3)) + 0.5])
    mesh = soup(*sample.parts, pose=POSES[pose])
    assert solid_of(mesh).closed
    assert np.array_equal(is_inside(mesh, transform_points(POSES[pose], points)), sample.holds(points))


@pytest.mark.parametrize("name", [name for name in SAMPLES if "double-sided" not in name])
def test_the_order_of_faces_does_not_matter(name):
    sample, random = SAMPLES[name], np.random.default_rng(1)
    points = random.uniform(-1, 11, (500, 3))
    mesh = soup(random.permutation(np.concatenate(sample.parts)))
    assert np.array_equal(is_inside(mesh, points), sample.holds(points))


@pytest.mark.parametrize("mesh", [cylinder(), cone()])
def test_a_ray_through_a_vertex_or_along_an_edge_counts_once(mesh):
    upright = Mesh(mesh.vertices[:, [2, 0, 1]], mesh.triangles)
    heights = np.array([-1, -0.25, 0, 0.25, 1])
    assert is_inside(upright, np.outer(heights, (0, 0, 1))).tolist() == (np.abs(heights) < 0.5).tolist()


def test_the_hole_of_a_ring_is_outside():
    assert is_inside(torus(), np.array([[0, 0, 0], [1, 0, 0], [0, 0, -1.0]])).tolist() == [False, True, True]


@pytest.mark.parametrize(
    "parts",
    [
        [CUBE[1:]],
        [CUBE[2:], inverted(CUBE[2:])],
        [CUBE[:2], inverted(block((0, 0, 0), (8, 8, 8), True)[:2])],
        [np.full((1, 3, 3), np.nan)],
    ],
)
def test_an_open_surface_has_no_inside(parts):
    mesh = soup(*parts)
    assert not solid_of(mesh).closed and not len(solid_of(mesh).triangles)
    assert not is_inside(mesh, np.array([[4.0, 3, 2]])).any()


def test_a_fin_or_a_loose_sheet_leaves_the_solid_whole():
    fin, sheet = [[(8, 8, 0), (8, 8, 8), (12, 12, 0)]], [[(20, 0, 0), (21, 0, 0), (20, 1, 0)]]
    mesh = soup(CUBE, fin, sheet)
    solid = solid_of(mesh)
    assert (len(solid.triangles), len(solid.open_triangles), solid.closed) == (12, 2, False)
    assert is_inside(mesh, np.array([[4.0, 3, 2]])).all()


def test_senses_say_which_way_each_of_the_files_triangles_faces():
    senses = solid_of(soup(CUBE, inverted(CUBE[:1]), [[(20, 0, 0), (21, 0, 0), (20, 1, 0)]])).senses
    assert senses.tolist() == [1] * 12 + [-1, 0]


def test_what_is_cached_lets_the_mesh_go():
    mesh = soup(CUBE)
    is_inside(mesh, np.zeros((1, 3)))
    kept = weakref.ref(solid_of(mesh).senses)
    del mesh
    gc.collect()
    assert kept() is None


def test_a_sphere_whose_pole_rounding_has_scattered_is_closed():
    assert solid_of(Mesh(*bumpy_sphere(200))).closed


def test_a_twisted_quad_leaves_no_hole():
    cube = box()
    quads = np.column_stack([cube.triangles[::2], cube.triangles[1::2, 2]])
    for moved in np.random.default_rng(0).normal(size=(30, 8, 3)):
        assert solid_of(Mesh(moved, quads)).closed
