"""Over every pixel away from outlines, the object drawn is the object picked."""

import numpy as np
import pytest

import viewer
from tests.drawing.pictures import (
    FACING,
    HUES,
    SIZE,
    assembly,
    assert_drawn_is_picked,
    hues_in,
    scene_of,
    square,
)
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.shapes import primitives as shapes
from viewer.scene.shapes.material import Material, Texture

WORLDS = {
    "plain": np.eye(4),
    "map": translation((5e6, -4e6, 5e6)),
    "tiny": scaling(1e-9),
    "huge": scaling(1e9),
    "a micrometre, a metre out": translation((1, 1, 1)) @ scaling(3e-7),
}


def camera_in(world, orthographic, eye=(0.6, 0.9, 4.5)):
    height = 3.4 * world[0, 0] if orthographic else None
    return viewer.Camera(*transform_points(world, [eye, (0, 0, 0)]), ortho_height=height)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_under_sections_culling_and_hiding(easel, world, orthographic):
    scene, camera = assembly(world), camera_in(world, orthographic)

    def check():
        return assert_drawn_is_picked(scene, camera, easel.finished(scene, camera))

    assert set(check().ravel()) == set(range(-1, 6))
    scene.cull_backfaces = True
    assert 4 not in check()
    planes = [((0, 0, 0.3), (0.1, 0.2, 1)), ((1.4, 0, 0), (1, 0, 0))]
    scene.sections = [
        viewer.Section(transform_points(world, point), normal, False) for point, normal in planes
    ]
    culled = check()
    scene.cull_backfaces = False
    assert (check() >= 0).sum() > (culled >= 0).sum()
    scene[1].visible = False
    assert 1 not in check()


def test_eight_sections():
    scene = assembly()
    normals = [(np.cos(angle), np.sin(angle), 0.3) for angle in np.arange(8) * np.pi / 4]
    scene.sections = [viewer.Section(normal, normal) for normal in normals]
    assert_drawn_is_picked(scene, camera_in(np.eye(4), False))


def test_a_face_in_a_section_stays():
    turn = translation((5e6, 0, 0)) @ rotation((1, 2, 0), 30)
    scene = scene_of(square(), transform=turn, color=HUES[0])
    scene.sections = [viewer.Section(turn[:3, 3], turn[:3, 2])]
    assert_drawn_is_picked(scene, viewer.Camera((5e6, 0, 4), (5e6, 0, 0)))


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("eye", [(0.3, 0.05, 0.25), (-1.2, 0.3, 0.1), (0, 4, 0)])
def test_from_inside_and_from_above(eye, orthographic):
    assert_drawn_is_picked(assembly(), camera_in(np.eye(4), orthographic, eye))


def test_vertices_in_map_coordinates_a_millimetre_apart():
    scene, place = viewer.Scene(), np.array([5e6, 5e6, 100])
    for number in (0, 1, 2):
        corners = square().vertices * (1 - 0.3 * number) + (0, 0, 1e-3 * number) + place
        scene.add(viewer.Mesh(corners, [[0, 1, 2, 3]]), color=HUES[number])
    picked = assert_drawn_is_picked(scene, viewer.Camera(np.add(place, (1, -2, 3)), place))
    assert {0, 1, 2} < set(picked.ravel())


def test_a_scan_with_a_stray_vertex_at_zero():
    place, ring = np.array([5e6, 5e6, 100]), shapes.torus()
    vertices = np.vstack([ring.vertices + place, [0, 0, 0]])
    scene = scene_of(viewer.Mesh(vertices, ring.triangles, points=[len(vertices) - 1]), color=HUES[0])
    assert_drawn_is_picked(scene, viewer.Camera(np.add(place, (0, 3, 2)), place, ortho_height=3))


def test_small_things_far_apart(easel):
    scene = assembly()
    scene.add(shapes.box(), transform=translation((1e8, 0, 0)), color=HUES[0])
    for x in (0, 1e8, 0):
        camera = viewer.Camera((x, 0, 4), (x, 0, 0), ortho_height=3)
        assert_drawn_is_picked(scene, camera, easel.finished(scene, camera))


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
def test_cut_out_texels(wrap):
    pixels = np.full((3, 2, 4), 255, np.uint8)
    pixels[[0, 1], [0, 1], 3] = 0
    texture = Texture(pixels, ((1.1, 0.2, -0.3), (0, -0.9, 0.7)), (wrap, wrap))
    uvs = square().vertices[:, :2]
    scene = scene_of(
        square(uvs=uvs, materials=(Material(texture=texture, alpha_mode="mask"),)), color=HUES[0]
    )
    scene.add(shapes.box(), transform=translation((0, 0, -1)), color=HUES[1])
    picked = assert_drawn_is_picked(scene, FACING)
    assert set(picked[:, 45:195].ravel()) == {-1, 0, 1}


def test_cut_out_by_vertex_and_material_alpha():
    colors = np.array([[1, 1, 1, 0], [1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 0]], float)
    material = Material(color=(1, 0, 0, 0.8), alpha_mode="mask", alpha_cutoff=0.6)
    picked = assert_drawn_is_picked(scene_of(square(colors=colors, materials=(material,))), FACING)
    assert np.flatnonzero(picked[80] == 0)[0] == 160


def test_flattened_and_vanished_objects():
    scene = assembly()
    for number, factors in enumerate([(1, 1, 0), (1, 1, 0), (0, 0, 0), (1, 0, 0)]):
        scene[number].transform = scene[number].transform @ scaling(factors)
    assert_drawn_is_picked(scene, camera_in(np.eye(4), False))


def test_non_finite_triangles_and_attributes():
    ring = shapes.torus()
    vertices, normals = ring.vertices.copy(), ring.vertices.copy()
    vertices[::97], vertices[5], normals[::3] = np.nan, np.inf, np.nan
    colors = np.where(np.isnan(normals), np.nan, 1.0)
    mesh = viewer.Mesh(vertices, ring.triangles, normals=normals, colors=colors)
    scene, camera = scene_of(mesh, color=HUES[0]), viewer.Camera((0, 2, 2))
    scene.cull_backfaces = True
    assert_drawn_is_picked(scene, camera)


@pytest.mark.parametrize("distinct", [False, True])
def test_many_objects_as_they_move_hide_and_turn_over(easel, distinct):
    random, count, scene = np.random.default_rng(1), 1500, viewer.Scene()
    matrices = rotation(random.normal(size=(count, 3)), random.uniform(0, 360, count))
    matrices[:, :3, 3] = random.uniform(-8, 8, (count, 3))
    meshes = [shapes.box() for _ in range(count)] if distinct else [shapes.box()] * count
    scene.add_many(meshes, ["crate"] * count, matrices, colors=HUES[np.arange(count) % 6])
    scene.cull_backfaces, camera = True, viewer.Camera((0, 0, 20), ortho_height=6)
    picked = assert_drawn_is_picked(scene, camera, easel.finished(scene, camera))
    scene.set_visible(np.unique(picked)[1::2], False)
    scene[count - 1].visible = True
    scene[count - 1].transform = translation((0, 0, 10)) @ scaling((-2, 2, 2))
    picked = assert_drawn_is_picked(scene, camera, easel.finished(scene, camera))
    assert picked[SIZE[1] // 2, SIZE[0] // 2] == count - 1


@pytest.mark.parametrize("degrees", [0, 37])
def test_a_wall_too_close_to_draw_takes_no_click(easel, degrees):
    turn = rotation((1, 2, 3), degrees)
    scene = scene_of(square(), transform=turn, color=HUES[0])
    scene.add(square(), transform=turn @ translation((0, 0, -1)), color=HUES[1])
    for gap, expected in ((1e-4, 0), (1e-5, 0), (1e-7, 1), (1e-9, 1), (1e-12, 1)):
        camera = viewer.Camera(*transform_points(turn, [(0.31, 0.17, gap), (0.31, 0.17, 0)]))
        picker = viewer.Picker(scene)
        picked = picker.pick_many(camera, SIZE).object_id
        assert (hues_in(easel.finished(scene, camera)) == picked).mean() > 0.999
        assert picker.pick(camera, (120, 80), SIZE).object_id == expected


def test_a_speck_in_a_hall_can_be_seen_from_close_by(easel):
    scene = scene_of(shapes.box(), transform=scaling(1e4), color=HUES[0])
    scene.add(shapes.box(), transform=scaling(1e-3), color=HUES[1])
    camera = viewer.Camera((1e-3, 1e-3, 2e-3))
    assert assert_drawn_is_picked(scene, camera, easel.finished(scene, camera))[80, 120] == 1
