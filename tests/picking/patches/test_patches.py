import numpy as np
import pytest

import viewer
from viewer.picking.elements import hide_selection, isolate_selection, selection_table
from viewer.picking.patches import grow, select_brush, select_feature, select_patch, select_piece, shrink
from viewer.scene.selection import Selection
from viewer.scene.shapes.primitives import box, cylinder

SIDE = 9
DOWN = (0, 0, -1)


def picker_of(*meshes):
    scene = viewer.Scene()
    for mesh in meshes:
        scene.add(mesh)
    return viewer.Picker(scene)


def sheet():
    """Unit quads, numbered 9x + y, each on four vertices of its own."""
    cells = np.indices((SIDE, SIDE, 1)).reshape(3, -1).T
    corners = cells[:, None] + [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    return viewer.Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 4))


def faces(picker, selection):
    return selection_table(picker.scene, selection)["face"].tolist()


def block(low, high):
    return [SIDE * x + y for x in range(low, high + 1) for y in range(low, high + 1)]


def test_features_patches_and_pieces_of_a_shuffled_soup():
    corners = np.concatenate([cylinder().vertices[cylinder().triangles], box().vertices[box().triangles] + 3])
    order = np.random.default_rng(0).permutation(len(corners))
    picker = picker_of(viewer.Mesh(corners[order].reshape(-1, 3), np.arange(3 * len(order)).reshape(-1, 3)))
    hit = picker.cast((0.1, 0.1, 5), DOWN)
    wall = np.flatnonzero((order >= 64) & (order < 192)).tolist()
    assert faces(picker, select_feature(picker, hit)) == faces(picker, select_patch(picker, hit)) == wall
    assert faces(picker, select_piece(picker, hit)) == np.flatnonzero(order < 256).tolist()
    assert [len(select_patch(picker, hit, degrees)) for degrees in (1, 91)] == [2, 256]
    assert len(select_patch(picker, hit, 1, vertices=True)) == 6 and not len(select_piece(picker, None))


def test_growing_and_shrinking_go_by_whole_polygons_across_seams():
    picker = picker_of(sheet())
    scene, middle = picker.scene, Selection.of("face", 0, [80, 81])
    assert faces(picker, grow(scene, middle)) == block(3, 5)
    assert faces(picker, wide := grow(scene, middle, 3)) == block(1, 7)
    assert faces(picker, shrink(scene, wide, 2)) == block(3, 5) and not len(shrink(scene, middle))
    ring = grow(scene, corner := Selection.of("vertex", 0, 160))
    assert len(ring) == 9 * 4 and len(shrink(scene, ring)) == 4 and not len(corner - shrink(scene, ring))


def test_hidden_faces_are_neither_hit_nor_added():
    picker = picker_of(sheet(), box())
    scene = picker.scene
    hide_selection(scene, Selection.of("face", 0, [82, 83]))
    assert picker.cast((4.5, 5.5, 1), DOWN) is None and scene.visible.all()
    ring = grow(scene, Selection.of("face", 0, [80, 81]))
    assert faces(picker, ring) == [face for face in block(3, 5) if face != 41]
    isolate_selection(scene, ring)
    assert scene.visible.tolist() == [True, False] and picker.cast((1.5, 1.5, 1), DOWN) is None
    assert faces(picker, select_piece(picker, picker.cast((4.5, 4.5, 1), DOWN))) == faces(picker, ring)


def test_a_hidden_vertex_takes_the_faces_around_it():
    picker = picker_of(sheet())
    hide_selection(picker.scene, Selection.of("vertex", 0, 160))
    around = [(4 + x, 4 + y, 1) for x in (-0.1, 0.1) for y in (-0.2, 0.2)]
    assert not any(picker.cast(origin, DOWN) for origin in around) and picker.cast((6.5, 6.5, 1), DOWN)


def test_a_brush_takes_what_is_within_its_radius():
    points = np.random.default_rng(0).uniform(-2, 2, (3000, 3))
    picker, camera, size = (
        picker_of(viewer.Mesh(points)),
        viewer.Camera((0, 0, 9), (0, 0, 0), ortho_height=6),
        (600, 600),
    )
    x, y = camera.project(points, size)[0].T
    gaps = np.minimum(np.hypot(x - x.clip(200, 400), y - 300), np.hypot(x - 400, y - y.clip(300, 350)))
    chosen = np.isin(
        np.arange(3000),
        select_brush(picker, camera, size, [(200, 300), (400, 300), (400, 350)], 30, "vertex").keys,
    )
    assert chosen[gaps < 29.8].all() and not chosen[gaps > 30].any() and chosen.sum() > 200


@pytest.fixture(scope="module")
def room():
    """A floor, a wall that meets it, a table apart, and a missed point."""
    square = np.random.default_rng(0).random((9000, 3)) * (1, 1, 0.001)
    floor, wall, table = square[:4000], square[4000:8000, ::-1], square[8000:] / 2 + (2, 0, 0.5)
    return picker_of(viewer.Mesh(np.concatenate([floor, wall, table, [[np.nan] * 3]])))


def test_pieces_and_patches_of_a_cloud(room):
    hit = room.closest((0.5, 0.5, 0))
    assert select_piece(room, hit).keys.tolist() == list(range(8000))
    for floor in (select_patch(room, hit, 10), select_feature(room, hit)):
        assert floor.mode == "vertex" and (floor.keys < 4000).sum() > 3700 and (floor.keys >= 4000).sum() < 80


def test_growing_in_a_cloud_stays_near(room):
    points, seed = (
        room.scene.shapes[0].vertices,
        Selection.of("vertex", 0, room.closest((0.5, 0.5, 0)).element),
    )
    wider = grow(room.scene, seed, 2)
    assert len(wider) > 25 and np.linalg.norm(points[wider.keys] - points[seed.keys], axis=1).max() < 0.1
    assert 0 < len(narrower := shrink(room.scene, wider)) < len(wider) and not len(seed - narrower)
