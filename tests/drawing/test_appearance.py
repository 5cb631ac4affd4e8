import numpy as np
import pytest

import viewer
from tests.drawing.pictures import FACING, HUES, SIZE, hues_in, scene_of, square
from viewer.app.offscreen import render
from viewer.geometry.transforms import scaling, translation
from viewer.scene.scene import Z_UP
from viewer.scene.shapes import primitives as shapes
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import V_UP, Material, Texture
from viewer.scene.shapes.topology import Labels
from viewer.scene.style import Style


def picture_of(scene, camera=FACING, **style):
    return render(scene, camera, SIZE, Style(**style)).astype(int)


def unlit(**details):
    return (Material(unlit=True, **details),)


@pytest.mark.parametrize("color", [(0, 5, 12), (40, 128, 200), (255, 254, 77)])
def test_an_unlit_colour_comes_out_as_given(color):
    rgba = np.array([*color, 255], np.uint8)
    meshes = [
        square(materials=unlit(color=tuple(rgba / 255))),
        square(materials=unlit(), colors=[rgba] * 4),
        square(materials=unlit(texture=Texture(np.tile(rgba, (2, 2, 1)))), uvs=np.zeros((4, 2))),
    ]
    for mesh in meshes:
        assert np.abs(picture_of(scene_of(mesh))[80, 120] - color).max() <= 1


def test_linear_vertex_colours_are_encoded():
    mesh = square(materials=unlit(), colors=np.full((4, 3), 0.5), linear_colors=True)
    assert np.abs(picture_of(scene_of(mesh))[80, 120] - 188).max() <= 1


def test_a_texture_stands_upright_on_uvs_given_by_corner():
    pixels = np.insert(HUES[:4] * 255, 3, 255, axis=1).astype(np.uint8).reshape(2, 2, 4)
    uvs = Attribute(np.array([[0.0, 1], [1, 1], [1, 0], [0, 0]]), 3 - square().triangles)
    mesh = square(uvs=uvs, materials=(Material(texture=Texture(pixels, V_UP, pixelated=True)),))
    assert hues_in(picture_of(scene_of(mesh)))[40::80, 80:200:80].tolist() == [[0, 1], [2, 3]]


def test_each_triangle_has_its_material_until_the_object_has_a_colour():
    materials = tuple(Material(color=(*hue, 1)) for hue in HUES[:2])
    labels = Labels(materials=np.array([1, 0]))
    scene = scene_of(
        viewer.Mesh(square().vertices, square().triangles, materials=materials, triangle_labels=labels)
    )
    assert hues_in(picture_of(scene))[[120, 40], [160, 80]].tolist() == [1, 0]
    scene[0].color = HUES[2]
    assert hues_in(picture_of(scene))[[120, 40], [160, 80]].tolist() == [2, 2]


@pytest.mark.parametrize("order", [1, -1])
def test_translucent_layers_blend_by_depth_in_any_order(order):
    scene = viewer.Scene()
    for z, color in [(0, (0, 0, 1, 1)), (1, (0, 1, 0, 0.5)), (2, (1, 0, 0, 0.5))][::order]:
        scene.add(square(materials=unlit()), transform=translation((0, 0, z)), color=color)
    assert np.abs(picture_of(scene)[80, 120] - (128, 64, 64)).max() <= 2


def test_back_faces_differ_and_a_mirror_keeps_the_front():
    front = picture_of(scene_of(square()))[80, 120]
    mirrored = picture_of(scene_of(square(), transform=scaling((-1, 1, 1))))[80, 120]
    back = picture_of(scene_of(square()), viewer.Camera((0, 0, -5), ortho_height=2))[80, 120]
    assert (front == mirrored).all()
    assert front[1] - back[1] > 50


def test_edges_leave_out_a_polygons_diagonal():
    polygon = scene_of(square(), transform=scaling(0.9))
    halves = scene_of(viewer.Mesh(square().vertices * 0.9, square().triangles))
    shaded, diagonal, side = (
        picture_of(polygon, creases=False),
        (slice(75, 85), slice(115, 125)),
        (80, slice(48, 50)),
    )
    assert (picture_of(polygon, surface="edges")[diagonal] == shaded[diagonal]).all()
    assert (shaded - picture_of(polygon, surface="edges"))[side].max() > 25
    assert (shaded - picture_of(halves, surface="edges"))[diagonal].max() > 25
    wires = picture_of(polygon, surface="wireframe")
    assert wires[diagonal].max() < 70 < wires[side].max()


@pytest.mark.parametrize("mirror", [1, -1])
def test_normals_along_a_face_light_it_evenly(mirror):
    """Cards of grass have such normals, so that they are lit like the ground."""
    camera, up = viewer.Camera((2, 1, 3)), [(0, 1, 0)] * 4
    grass = scene_of(square(normals=up), transform=np.diag([mirror, 1, 1, 1]))
    ground = scene_of(viewer.Mesh(square().vertices[::-1, [0, 2, 1]], [[0, 1, 2, 3]], normals=up))
    lit = picture_of(ground, camera)[80, 120].astype(int)
    assert np.abs(picture_of(grass, camera)[60:100, 105:135] - lit).max() <= 1


def test_smooth_shading_joins_a_soup_and_flat_ignores_the_files_normals():
    ring, camera = shapes.torus(), viewer.Camera((0, 1, 1.5))
    corners = ring.vertices[ring.triangles].reshape(-1, 3)
    given, soup = scene_of(ring), scene_of(viewer.Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))
    smooth, flat = picture_of(given, camera), picture_of(soup, camera)
    assert np.abs(smooth - flat).mean() > 0.3
    assert np.abs(picture_of(soup, camera, shading="smooth") - smooth).mean() < 0.1
    assert np.abs(picture_of(given, camera, shading="flat") - flat).mean() < 0.1


@pytest.mark.parametrize("scale", [1, 2])
def test_points_and_lines_have_a_width_in_window_units_and_show_on_a_surface(scale):
    scene = scene_of(square(), color=HUES[0])
    scene.add(viewer.Mesh([[0.506, 0.506, 0]]), color=HUES[1])
    scene.add(viewer.Mesh([[-0.5, -0.9, 0], [-0.5, 0.9, 0]], lines=[[0, 1]]), color=HUES[2])
    picture = picture_of(scene, scale=scale) / 255
    assert picture[:, 150:170, 1].sum() - picture[:, 130:150, 1].sum() == pytest.approx(
        9 * scale**2, rel=0.25
    )
    assert picture[80, 70:90, 2].sum() - picture[80, 90:110, 2].sum() == pytest.approx(1.7 * scale, rel=0.3)


def test_a_sphere_is_round_and_its_rim_is_smooth():
    scene = scene_of(viewer.Sphere(0.9), color=HUES[0])
    red = picture_of(scene)[..., 0]
    radii = np.hypot(*(np.indices(red.shape) + 0.5 - [[[80]], [[120]]]))
    assert red[radii < 71].min() > 60 > red[radii > 73].max()
    assert len(np.unique(red[(radii > 71.8) & (radii < 72.2)])) > 40


def test_a_cloud_without_normals_shows_its_form():
    directions = np.random.default_rng(0).normal(size=(100_000, 3))
    ball = picture_of(scene_of(viewer.Mesh(0.9 * directions / np.linalg.norm(directions, axis=1)[:, None])))
    assert ball[75:85, 115:125].mean() > ball[75:85, 52:56].mean() + 15


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_the_grid_lies_under_the_model_at_any_scale(size):
    scene = scene_of(shapes.box(), transform=scaling(size), color=HUES[0])
    scene.up = Z_UP
    camera = viewer.Camera(np.multiply((1, -4, 0.45), size), np.multiply((0, 0, 0.45), size), Z_UP)
    plain = picture_of(scene, camera)
    lines = np.abs(picture_of(scene, camera, grid=True) - plain).max(axis=2) > 2
    assert lines[80:].sum() > 300
    assert not lines[:80].any()
    assert not lines[90:110, 110:130].any()
