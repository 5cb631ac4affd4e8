"""Work stays where its geometry stays, follows where that moved, and else lets go and says so."""

import numpy as np
import pytest

import viewer
from tests.formats.scene_file.files import (
    EVERY_WAY,
    RING_FACETS,
    anchor_on,
    cube,
    put_assembly,
    put_cloud,
    put_obj,
    put_stl,
    reopened,
)
from viewer.geometry.transforms import rotation, transform_points, translation
from viewer.scene.annotations import Landmark, Measurement, Operand
from viewer.scene.annotations.anchoring import gap_of, position_of, with_offset
from viewer.scene.annotations.types import Anchor
from viewer.scene.comparison import ComparedPair, with_deviation
from viewer.scene.fields.coloring import Coloring
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box

POINTS = np.random.default_rng(0).normal(size=(3000, 3))
SHUFFLE = np.random.default_rng(1).permutation(len(POINTS))
TURN = translation((9, 1, 2)) @ rotation((1, 2, 3), 70)


def bend(points):
    return points + 0.1 * np.sin(points[..., ::-1])


def marked(path, key=0, rows=(0,), kind="triangle"):
    scene, weights = viewer.load(path), (1.0,) if kind == "point" else (0.2, 0.3, 0.5)
    scene.landmarks = [Landmark(f"at {row}", anchor_on(scene, key, row, weights, kind)) for row in rows]
    return scene


def places(scene):
    return np.array([position_of(scene, each.anchor) for each in scene.landmarks])


def assert_at(scene, expected):
    assert all(each.anchor.object_id is not None for each in scene.landmarks)
    np.testing.assert_allclose(places(scene), expected, atol=1e-5)


def assert_detached(scene, expected):
    assert all(each.anchor.detached for each in scene.landmarks)
    assert any(notice.startswith("Detached") for notice in scene.notices)
    np.testing.assert_array_equal(places(scene), expected)


def bolts(path, places, name="bolt"):
    return put_assembly(path, [{"name": name, "mesh": 0, "translation": [x, 0, 0]} for x in places])


@EVERY_WAY
@pytest.mark.parametrize(
    ("order", "move"),
    [
        (SHUFFLE, lambda points: points),
        (np.arange(len(POINTS))[::-1], lambda points: points),
        (np.r_[SHUFFLE, SHUFFLE[:9]], lambda points: points),
        (SHUFFLE, lambda points: points + np.array([5, 0, 1])),
        (slice(None), lambda points: transform_points(TURN, points)),
        (slice(None), lambda points: points * (1, 9, 0.1)),
        (slice(None), bend),
    ],
)
def test_a_clouds_point_is_found_in_any_order_and_followed_in_the_same(tmp_path, after, order, move):
    scene = marked(path := put_cloud(tmp_path / "a.ply", POINTS), rows=range(0, 3000, 97), kind="point")
    assert_at(after(scene, lambda: put_cloud(path, move(POINTS)[order])), move(places(scene)))


@EVERY_WAY
@pytest.mark.parametrize(
    "other", [transform_points(TURN, POINTS[SHUFFLE]), bend(POINTS[SHUFFLE]), POINTS[::-1] ** 2]
)
def test_a_cloud_that_is_both_shuffled_and_changed_lets_go(tmp_path, after, other):
    scene = marked(path := put_cloud(tmp_path / "a.ply", POINTS), rows=range(0, 3000, 97), kind="point")
    assert_detached(after(scene, lambda: put_cloud(path, other)), places(scene))


@EVERY_WAY
@pytest.mark.parametrize("shift", [0, 7])
@pytest.mark.parametrize("change", ["two facets", "all facets", "corners", "parts"])
def test_an_stl_keeps_its_landmarks_in_any_order(tmp_path, after, change, shift):
    facets = np.concatenate([RING_FACETS, RING_FACETS + np.array([4, 0, 0])])
    scene = marked(path := put_stl(tmp_path / "a.stl", facets), rows=(2000, 2900, 5000))
    order = np.arange(len(facets))
    order[[2000, 2900]] = 2900, 2000
    written = {
        "two facets": facets[order],
        "all facets": np.random.default_rng(2).permutation(facets),
        "corners": np.roll(facets, 1, axis=1),
        "parts": np.roll(facets, len(RING_FACETS), axis=0),
    }[change]
    assert_at(after(scene, lambda: put_stl(path, written + shift)), places(scene) + shift)


@EVERY_WAY
def test_an_stl_that_bends_takes_its_landmarks_along(tmp_path, after):
    scene = marked(path := put_stl(tmp_path / "a.stl", RING_FACETS), rows=(5, 900))
    assert_at(
        after(scene, lambda: put_stl(path, bend(RING_FACETS))), (0.2, 0.3, 0.5) @ bend(RING_FACETS)[[5, 900]]
    )


@EVERY_WAY
def test_a_part_that_left_an_stl_does_not_hand_its_landmark_to_another(tmp_path, after):
    def rings(*xs):
        return put_stl(tmp_path / "a.stl", np.concatenate([RING_FACETS + np.array([x, 0, 0]) for x in xs]))

    scene = marked(rings(0, 4, 9))
    assert_detached(after(scene, lambda: rings(4, 9, 20)), places(scene))


@EVERY_WAY
def test_a_grid_that_slides_by_one_cell_is_followed(tmp_path, after):
    vertices = np.array([(x, y, 0.0) for y in range(5) for x in range(5)])
    cells = [y * 5 + x for y in range(4) for x in range(4)]
    triangles = [row for at in cells for row in ((at, at + 1, at + 6), (at, at + 6, at + 5))]
    scene = marked(path := put_obj(tmp_path / "a.obj", ("grid", vertices, triangles)), rows=(12,))
    step = np.array([1, 0, 0])
    assert_at(after(scene, lambda: put_obj(path, ("grid", vertices + step, triangles))), places(scene) + step)


@EVERY_WAY
def test_a_landmark_stays_on_a_surface_that_is_split_into_other_objects(tmp_path, after):
    _, vertices, triangles = cube("")
    scene = marked(path := put_obj(tmp_path / "a.obj", cube("whole")), rows=(1, 10))
    fresh = after(
        scene, lambda: put_obj(path, ("b", vertices, triangles[6:]), ("a", vertices, triangles[:6]))
    )
    assert_at(fresh, places(scene))
    assert [each.anchor.object_id for each in fresh.landmarks] == [1, 0] and not fresh.notices


@EVERY_WAY
@pytest.mark.parametrize(
    ("now", "name", "mine"),
    [
        ([3, 6, 11], "bolt", 3),
        ([-4, 0, 3, 6, 11], "bolt", 3),
        ([11, 6, 3, 0], "bolt", 3),
        ([6, 0, 11, 3], "screw", 3),
        ([0, 4, 6, 11], "bolt", 4),
        ([31, 20, 26, 23], "bolt", 23),
        ([1, 7, 13, 23], "bolt", 7),
        ([0, 6, 11], "bolt", None),
        ([0, 6, 11, 20], "bolt", None),
        ([1, 5, 8], "bolt", None),
    ],
)
def test_work_on_one_of_several_namesakes_goes_to_no_other(tmp_path, after, now, name, mine):
    scene = viewer.load(path := bolts(tmp_path / "a.gltf", [0, 3, 6, 11]))
    scene.landmarks = [Landmark("tip", anchor_on(scene, 1))]
    scene[1].color, scene[1].pickable = (1, 0, 0), False
    scene.add(box(), "washer", parent=scene[1])
    fresh = after(scene, lambda: bolts(path, now, name))
    for chosen in ([each for each in fresh if each.color], [each for each in fresh if not each.pickable]):
        assert [each.transform[0, 3] for each in chosen] == ([] if mine is None else [mine])
    if mine is None:
        assert_detached(fresh, places(scene))
        assert fresh["washer"].parent is None
    else:
        assert_at(fresh, places(scene) + np.array([mine - 3, 0, 0]))
        assert fresh["washer"].parent.transform[0, 3] == mine
        again = reopened(fresh, lambda: None)
        assert again["washer"].parent.color and again["washer"].parent.transform[0, 3] == mine


@EVERY_WAY
def test_a_moved_part_stays_put_when_the_file_gives_it_another_origin(tmp_path, after):
    nodes = [{"name": "a", "mesh": 0, "translation": [5, 0, 0]}, {"name": "b", "mesh": 0}]
    scene = viewer.load(path := put_assembly(tmp_path / "a.gltf", nodes))
    scene["a"].transform = TURN
    wrapped = [
        nodes[0] | {"translation": [2, 0, 0]},
        nodes[1],
        {"name": "arm", "translation": [3, 0, 0], "children": [0]},
    ]
    np.testing.assert_allclose(after(scene, lambda: put_assembly(path, wrapped))["a"].world_from_object, TURN)


@EVERY_WAY
def test_a_detached_landmark_attaches_again_whenever_its_surface_is_back(tmp_path, after):
    parts = cube("a"), cube("b", (3, 0, 0))
    scene = marked(path := put_obj(tmp_path / "a.obj", *parts), "b")
    lost = after(scene, lambda: put_obj(path, parts[0]))
    assert_detached(lost, places(scene))
    assert_detached(lost := after(lost, lambda: None), places(scene))
    assert_at(
        after(lost, lambda: put_obj(path, parts[0], cube("b", (3, 2, 0)))),
        places(scene) + np.array([0, 2, 0]),
    )


@EVERY_WAY
def test_a_point_off_the_surface_keeps_its_digits_and_its_gap(tmp_path, after):
    scene = marked(path := put_stl(tmp_path / "a.stl", RING_FACETS))
    anchor = scene.landmarks[0].anchor
    given = tuple((anchor.position + np.array([0.003, 0, 0.004])).tolist())
    scene.landmarks = [Landmark("off", with_offset(scene, Anchor(given, 0, "triangle", 0, anchor.weights)))]
    fresh = after(scene, lambda: put_stl(path, RING_FACETS[::-1]))
    assert position_of(fresh, fresh.landmarks[0].anchor) == given and not fresh.notices
    assert gap_of(fresh, fresh.landmarks[0].anchor) == pytest.approx(0.005)


@EVERY_WAY
def test_hidden_points_follow_their_cloud_and_never_fall_to_others(tmp_path, after):
    scene, mask = viewer.load(path := put_cloud(tmp_path / "a.ply", POINTS)), POINTS[:, 0] > 1
    scene.set_hidden_elements(0, mask)
    bent = after(scene, lambda: put_cloud(path, bend(POINTS)))
    np.testing.assert_array_equal(bent.element_masks[0], mask)
    shuffled = after(bent, lambda: put_cloud(path, bend(POINTS)[SHUFFLE]))
    if after is reopened:
        assert not shuffled.element_masks and "shown again" in shuffled.notices[0]
    else:
        np.testing.assert_array_equal(shuffled.element_masks[0], mask[SHUFFLE])


@EVERY_WAY
def test_the_view_and_every_kind_of_work_come_back(tmp_path, after):
    scene = viewer.load(put_obj(tmp_path / "a.obj", cube("a"), cube("b", (3, 0, 0)), unit="mm"))
    on_cap = Anchor((3.25, 0.0, 0.0), 1, "cap", None, (3.25, 0.0, 0.0))
    operands = Operand("selection", ((0, 4),), "abc"), Operand("surface")
    scene.measurements = [Measurement("between", (anchor_on(scene, 0), on_cap), "gap", operands)]
    scene.sections = [viewer.Section((0, 0, 0), (0, 0, 1), cap=False)]
    scene.coloring = Coloring("z", "magma", (0, 1), hidden=((-np.inf, -2),))
    scene.point_size, scene.readout_unit, scene.comparison = 2, "in", ComparedPair(1, 0, 0.1)
    scene[1].shape = with_deviation(scene[1].shape, np.zeros(8))
    fresh = after(scene, lambda: None)
    for name in ("measurements", "sections", "coloring", "point_size", "readout_unit", "comparison"):
        assert getattr(fresh, name) == getattr(scene, name)
    assert not fresh[1].shape.vertex_data and not fresh.notices


def test_a_program_that_assigns_a_shuffled_cloud_keeps_its_landmarks(tmp_path):
    scene = marked(put_cloud(tmp_path / "a.ply", POINTS), rows=(7,), kind="point")
    scene[0].shape = Mesh(POINTS[SHUFFLE])
    assert_at(scene, POINTS[[7]])
    scene[0].shape = scene[0].shape.with_vertices(POINTS)
    assert_at(scene, POINTS[SHUFFLE == 7])


def test_landmark_files_know_a_shuffled_cloud_and_a_moved_one(tmp_path):
    scene = marked(path := put_cloud(tmp_path / "a.ply", POINTS), rows=(7, 9), kind="point")
    viewer.save_landmarks(scene, file := tmp_path / "points.json")
    for points, expected in ((POINTS[SHUFFLE], POINTS), (bend(POINTS), bend(POINTS))):
        other = viewer.load(put_cloud(path, points))
        other.landmarks = viewer.load_landmarks(other, file)
        assert_at(other, expected[[7, 9]])
