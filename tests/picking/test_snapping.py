import numpy as np
import pytest

from tests.picking.by_hand import (
    FRONT_VIEWS,
    SIZE,
    jumble,
    pixel_of,
    scene_of,
    sheet,
    unhidden,
    world_elements,
)
from viewer.geometry.transforms import rotation, transform_points, translation
from viewer.picking.picker import Picker
from viewer.picking.snapping.snaps import ALL_SNAPS, nearest_vertex, snap
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.sphere import Sphere

both_projections = pytest.mark.parametrize("camera", FRONT_VIEWS, ids=["perspective", "orthographic"])


def snapped(scene, camera, point, offset=(0, 0), kinds=ALL_SNAPS):
    return snap(Picker(scene), camera, pixel_of(camera, point) + offset, SIZE, kinds)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["vertex", "midpoint", "centre", "edge"])
def test_each_kind_agrees_with_testing_every_triangle(seed, kind):
    scene, camera, random = jumble(seed)
    picker, corners = Picker(scene), world_elements(scene, camera)[2]
    spans = np.roll(corners, 1, axis=1) - corners
    shares = {"vertex": [0], "midpoint": [0.5], "edge": np.linspace(0, 1, 400), "centre": []}[kind]
    spots = np.vstack([corners + share * spans for share in shares] or [corners.mean(axis=1)]).reshape(-1, 3)
    targets = pixel_of(camera, spots[unhidden(scene, camera, spots)])
    for pixel in random.uniform((40, 20), (120, 100), (12, 2)):
        found, least = (
            snap(picker, camera, pixel, SIZE, [kind]),
            np.hypot(*(targets - pixel).T).min(initial=99),
        )
        # Where an edge's nearest point is hidden, others are tried a pixel apart.
        slack = 1 if kind == "edge" else 1e-4
        if found is None or found.kind == "surface":
            assert least > 8 - slack
        elif any(
            abs(np.subtract(found.hit.point, each.point) @ each.normal) < 1e-7 * camera.distance
            for each in scene.sections
        ):  # A section's outline may come nearer than any triangle's own.
            assert np.hypot(*(pixel_of(camera, found.hit.point) - pixel)) < least + slack
        else:
            assert found.kind == kind
            assert abs(np.hypot(*(pixel_of(camera, found.hit.point) - pixel)) - least) < slack


@both_projections
@pytest.mark.parametrize("offset", [(-3, 3), (4, -4)], ids=["inside", "outside"])
def test_the_features_of_a_quad(camera, offset):
    scene = scene_of(box((2, 2, 2)))
    for kind, point in (("vertex", (1, 1, 1)), ("midpoint", (1, 0, 1)), ("centre", (0, 0, 1))):
        found = snapped(scene, camera, point, offset)
        assert (found.kind, found.hit.point, found.hit.face, found.hit.front) == (kind, point, 4, True)
        assert (found.edge is not None) == (kind == "midpoint")
    found = snapped(scene, camera, (1, 0.5, 1), (offset[0], 0))
    assert (found.kind, found.hit.point) == ("edge", pytest.approx((1, 0.5, 1)))
    assert sorted(found.edge) == [(1, -1, 1), (1, 1, 1)]


@both_projections
def test_a_diagonal_is_no_edge_in_a_polygon_or_a_flat_face(camera):
    quad = sheet(1)
    assert snapped(scene_of(quad), camera, (0.5, 0.5, 0)).kind == "surface"
    assert snapped(scene_of(Mesh(quad.vertices, quad.triangles)), camera, (0.5, 0.5, 0)).kind == "surface"


def test_an_edge_snap_at_a_corner_names_one_of_the_polygons_edges():
    for corner in sheet(1).vertices:
        start, end = snapped(scene_of(sheet(1)), FRONT_VIEWS[0], 1.1 * corner, kinds=["edge"]).edge
        assert np.linalg.norm(np.subtract(start, end)) == 2


@both_projections
def test_a_straight_corner_is_a_vertex_between_two_edges(camera):
    corners = [
        (-1.5, -1, 0),
        (-0.7, -1, 0),
        (0.3, -1, 0),
        (1.5, -1, 0),
        (1.5, 1, 0),
        (-1.5, 1, 0),
        (-1.5, 0.1, 0),
    ]
    scene = scene_of(Mesh(corners, [range(7)]))
    for corner, following in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        assert snapped(scene, camera, corner, (2, 1)).hit.point == corner
        middle = (corner + following) / 2
        assert snapped(scene, camera, middle, (2, 1)).hit.point == pytest.approx(middle)
    assert snapped(scene, camera, (0, -1, 0), kinds=["midpoint"]).hit.point == pytest.approx((-0.2, -1, 0))
    assert snapped(scene, camera, (1.2, -1, 0), kinds=["edge"]).hit.point == pytest.approx((1.2, -1, 0))


def test_a_centre_is_that_of_the_polygons_area_and_lies_on_it():
    house = Mesh([(-1, -1, 0), (0, -1, 0), (1, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0)], [range(6)])
    assert snapped(scene_of(house), FRONT_VIEWS[1], (0, -0.1, 0)).hit.point == pytest.approx((0, -2 / 9, 0))
    corner = Mesh(
        [(-1, -1, 0), (1, -1, 0), (1, -0.9, 0), (-0.9, -0.9, 0), (-0.9, 1, 0), (-1, 1, 0)], [range(6)]
    )
    assert snapped(scene_of(corner), FRONT_VIEWS[1], (-0.46, -0.46, 0), kinds=["centre"]) is None


@pytest.mark.parametrize("seed", range(10))
def test_a_vertex_exactly_behind_another_is_never_taken(seed):
    place = rotation(np.random.default_rng(seed).normal(size=3), 50)
    camera = Camera(transform_points(place, (0, 0, 5)), up=place[:3, 1], ortho_height=4)
    scene = scene_of(box((2, 2, 2)), transform=place)
    for corner in [(1, 1, 1), (-1, 1, 1), (1, -1, 1), (-1, -1, 1)]:
        assert snapped(scene, camera, transform_points(place, corner), (2, 1)).hit.local_point == corner


@both_projections
def test_nothing_hidden_cut_or_culled_is_taken(camera):
    scene = scene_of(sheet(1), sheet(40, half=0.9, z=-1e-5))
    assert snapped(scene, camera, (0.5, 0.4, 0)).kind == "surface"
    scene.sections = [Section((0.98, 0, 0), (1, 0, 0))]
    assert snapped(scene, camera, (1, 1, 0)).hit.point[0] <= 0.98
    scene.cull_backfaces = True
    assert snapped(scene, Camera((0, 0, -5), ortho_height=camera.ortho_height), (-1, 1, 0)) is None


def test_a_vertex_has_exactly_the_files_coordinates():
    vertices = np.random.default_rng(3).normal(size=(3, 3)) + np.array([5e6, 4e6, 100])
    camera = Camera(vertices.mean(axis=0) + np.array([0, 0, 9]), vertices.mean(axis=0))
    for mesh in (Mesh(vertices, [(0, 1, 2)]), Mesh(vertices, lines=[(0, 1), (1, 2)]), Mesh(vertices)):
        for vertex in vertices:
            found = snapped(scene_of(mesh), camera, vertex, (1, -1))
            assert (found.kind, found.hit.point) == ("vertex", tuple(vertex))


@both_projections
def test_lines_have_midpoints_and_edges(camera):
    scene = scene_of(Mesh([(-1, 0, -1), (1, 0, 1)], lines=[(0, 1)]))
    assert snapped(scene, camera, (0, 0, 0), (3, 3)).hit.point == (0, 0, 0)
    found = snapped(scene, camera, (0.5, 0, 0.5), (0, 6))
    assert (found.hit.point, found.edge) == (pytest.approx((0.5, 0, 0.5)), ((-1, 0, -1), (1, 0, 1)))


def test_at_a_shared_edge_the_face_under_the_cursor_is_reported():
    scene, camera = scene_of(box((2, 2, 2))), Camera((4, 0, 4))
    assert [snapped(scene, camera, (1, 0.5, 1), (side, 0)).hit.face for side in (-3, 3)] == [4, 0]


def test_a_sphere_and_an_empty_scene_have_nothing_to_snap_to():
    assert snapped(scene_of(Sphere(1)), FRONT_VIEWS[0], (0, 0, 1)).kind == "surface"
    assert snapped(Scene(), FRONT_VIEWS[0], (0, 0, 1)) is None


def test_the_nearest_vertex_is_sought_in_the_whole_polygon():
    kite = Mesh([(-4, 0, 0), (0, -3, 0), (4, 0, 0), (0, 0.5, 0)], [range(4)])
    scene = scene_of(kite, transform=translation((10, 0, 0)))
    assert nearest_vertex(scene, Picker(scene).cast((10, -0.1, 1), (0, 0, -1))) == 3
