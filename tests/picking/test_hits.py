import json
import math
import pickle

import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement, random_rays, soup
from tests.picking.solids import DOWN, SQUARE, closed_blob, picker_of, scene_of, square
from viewer.geometry.transforms import scaling, translation
from viewer.picking.hits.hit import hit_at
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material, Texture
from viewer.scene.shapes.topology import Labels


def labelled_square():
    return square(
        normals=[[0, 0, 1], [0, 0, 1], [0, 0, 2], [3, 0, 0]],
        uvs=Attribute(np.array([[0, 0], [4, 0], [0, 8.0]]), np.array([[0, 0, 0], [0, 1, 2]])),
        colors=np.array([[255, 0, 0], [0, 0, 0], [0, 255, 0], [0, 0, 255]], np.uint8),
        materials=(Material("oak"), Material("tin")),
        vertex_numbers=np.array([10, 11, 12, 13]),
        triangle_labels=Labels(np.array([7, 9]), np.array([-1, 1]), np.array([0, 2])),
    )


def test_every_field_of_a_hit():
    scene = viewer.Scene()
    group = scene.add(name="shed", transform=translation((10, 0, 0)))
    scene.add_many([labelled_square()], ["door"], scaling((-2, 2, 2)), parents=group.id, instances=4)
    assert json.loads(viewer.Picker(scene).cast((9.5, 1, 5), DOWN).to_json()) == {
        "data": {},
        "joints": None,
        "weights": None,
        "texels": {},
        "object": "door",
        "path": "shed/door",
        "object_id": 1,
        "point": [9.5, 1, 0],
        "local_point": [0.25, 0.5, 0],
        "distance": 5,
        "face": 9,
        "triangle": 1,
        "vertices": [10, 12, 13],
        "barycentric": [0.5, 0.25, 0.25],
        "normal": [0, 0, 1],
        "front": True,
        "shading_normal": pytest.approx([-0.6, 0, 0.8]),
        "uv": [1, 2],
        "color": [0.5, 0.25, 0.25, 1],
        "primitive": 2,
        "instance": 4,
        "material": "tin",
        "group": None,
        "kind": "triangle",
        "element": 1,
    }


@pytest.mark.parametrize("rays", [30, 400])
def test_a_batchs_arrays_hold_what_its_hits_hold(rays):
    random, scene = np.random.default_rng(0), viewer.Scene()
    for shape in [labelled_square(), viewer.Sphere(), soup(random, 9, np.float32)] * 20:
        scene.add(shape, transform=placement(random))
    hits = viewer.Picker(scene).cast_many(*random_rays(random, rays))
    assert 0 < hits.hit.sum() < len(hits) == rays
    for row, hit in enumerate(hits):
        for name in ("object", "path", "material", "kind"):
            assert getattr(hits, name)[row] == (hit and getattr(hit, name))
        for name, column in hits.to_dict().items():
            blank = (
                math.inf if name == "distance" else {"f": math.nan, "i": -1, "b": False}[column.dtype.kind]
            )
            value = bool(hit) if name == "hit" else hit and getattr(hit, name)
            np.testing.assert_allclose(column[row], blank if value is None else value, rtol=1e-15)


def test_batches_take_any_shape_and_layout():
    picker = picker_of(square())
    rays = np.asfortranarray(np.tile(np.float32([0.25, 0.5, 5, 0, 0, -1]), (6, 1)))
    assert picker.cast_many(rays[::-2, :3], rays[::2, 3:]).distance.tolist() == [5] * 3
    grid = picker.cast_many(rays[:, :3].reshape(2, 3, 3), DOWN)
    assert grid.normal.shape == (2, 3, 3) and grid[1, -1].distance == 5
    assert picker.cast_many([], []).point.shape == (0, 3)
    assert picker.cast_many((0.25, 0.5, 5), DOWN).point.tolist() == [[0.25, 0.5, 0]]


def test_a_later_change_does_not_reach_earlier_hits():
    picker = picker_of(square(), None, translation((0, 0, -1)))
    origin = (0.25, 0.5, 5)
    hit, few, many = picker.cast(origin, DOWN), *(picker.cast_many([origin] * n, DOWN) for n in (1, 9))
    picker.scene[0].transform = translation((9, 9, 9))
    picker.scene.add(viewer.Sphere())
    assert hit.point == few[0].point == tuple(few.point[0]) == tuple(many.point[8]) == (0.25, 0.5, 0)
    with pytest.raises(AttributeError):
        hit.distance = 0


def test_a_hit_pickles_without_its_scene_and_prints_briefly():
    hit = picker_of(viewer.Mesh(*closed_blob(0))).cast((0, 0, 0), DOWN)
    assert len(pickle.dumps(hit)) < 600
    assert pickle.loads(pickle.dumps(hit)) == hit
    shown = "Hit('object 0', face=1, point=(0.25, 0.5, 0.0), distance=5.0)"
    assert repr(picker_of(square()).cast((0.25, 0.5, 5), DOWN)) == shown


def test_the_hit_of_a_known_point():
    scene = scene_of(viewer.Mesh(*SQUARE, lines=[[1, 3]]), translation((0, 0, 1)))
    cast = viewer.Picker(scene).cast((0.25, 0.5, 5), DOWN)
    assert hit_at(scene, 0, "triangle", 1, cast.barycentric, (0.25, 0.5, 5), DOWN) == cast
    line = hit_at(scene, 0, "line", 0, (0.5, 0.5), (0.5, 0.5, 0), DOWN)
    assert (line.point, line.distance, line.vertices, line.normal) == ((0.5, 0.5, 1), -1, (1, 3), None)


@pytest.mark.parametrize(("wrap", "solid"), [("repeat", "010101"), ("clamp", "000111"), ("mirror", "100110")])
def test_cut_out_texels_let_a_ray_through(wrap, solid):
    pixels = np.array([[[9, 9, 9, 0], [9, 9, 9, 255]]], np.uint8)
    texture = Texture(pixels, image_from_uv=((3, 0, -1), (0, 1, 0)), wrap=(wrap, "repeat"))
    leaf = square(uvs=SQUARE[0][:, :2], materials=(Material(texture=texture, alpha_mode="mask"),))
    hits = picker_of(leaf).cast_many([((x + 0.5) / 6, 0.3, 1) for x in range(6)], DOWN)
    assert "".join(map(str, hits.hit.astype(int))) == solid


@pytest.mark.parametrize(("mode", "expected"), [("mask", [False, True]), ("blend", [True, True])])
def test_vertex_and_material_alpha_multiply(mode, expected):
    colors = np.c_[np.ones((4, 3)), SQUARE[0][:, 0]]
    material = Material(color=(1, 1, 1, 0.5), alpha_mode=mode, alpha_cutoff=0.25)
    picker = picker_of(square(colors=colors, materials=(material,)))
    assert picker.cast_many([(0.49, 0.2, 1), (0.51, 0.2, 1)], DOWN).hit.tolist() == expected


def test_data_is_the_same_in_one_hit_and_in_a_batch():
    corners, scene = [[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]], viewer.Scene()
    of_vertices = {"heat": [0.0, 40, 40, 0], "id": np.uint8([5, 6, 7, 8]), "flow": np.float32(corners)}
    scene.add(viewer.Mesh(corners, [[0, 1, 2, 3]], vertex_data=of_vertices, face_data={"label": [3]}))
    picker = viewer.Picker(scene)
    hit, hits = picker.cast((1, 3.5, 1), DOWN), picker.cast_many([(1, 3.5, 1), (9, 9, 1)], DOWN)
    assert hit.data == hits[0].data == {"heat": 10, "id": 8, "flow": [1, 3.5, 0], "label": 3}
    assert {name: values[0].tolist() for name, values in hits.data.items()} == hit.data
    assert np.isnan(hits.data["heat"][1]) and hits.data["id"][1] == -1


def test_a_hits_point_and_normal_are_vectors_and_still_tuples():
    scene = viewer.Scene()
    scene.add(viewer.Sphere(1))
    hit = viewer.Picker(scene).cast((0, 0, 5), (0, 0, -1))
    for each in (hit, pickle.loads(pickle.dumps(hit))):
        assert each.point + 0.5 * each.normal == (0, 0, 1.5) and (1, 1, 1) - each.point / 2 == (1, 1, 0.5)
    assert (-hit.normal, repr(hit.point), {hit.point}) == ((0, 0, -1), "(0.0, 0.0, 1.0)", {(0, 0, 1)})
    assert (hit.point + np.float64(2) * hit.normal).tolist() == [0, 0, 3]
    assert type(hit.to_dict()["point"]) is tuple


@pytest.mark.parametrize("pixels", [(40, 30), [(40, 30), (41, 30)]])
def test_swapping_size_and_pixels_is_refused(pixels):
    with pytest.raises(ValueError, match="swapped"):
        viewer.Picker(viewer.Scene()).pick_many(viewer.Camera(), pixels, (80, 60))
