"""The colour at a pixel is the legend's colour for the number that a pick reads there."""

import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import (
    FACING,
    HUES,
    PLAIN,
    SIZE,
    assert_drawn_is_picked,
    away_from_outlines,
    hues_in,
    scene_of,
    square,
)
from viewer.geometry.transforms import scaling, translation
from viewer.scene.fields.colormaps import NAN_COLOR
from viewer.scene.selection import Selection
from viewer.scene.shapes import primitives as shapes
from viewer.scene.shapes.material import Material, Texture

CORNERS = square().vertices * 0.9
TRIANGLES = [[0, 1, 2], [0, 2, 3]]
FIELDS = {
    "heat": np.array([0.0, 10, 100, 3]),
    "time": 1.4e9 + np.array([0.0, 1, 4, 2]),
    "tiny": np.array([0.0, 1, 4, 2]) * 1e-20,
    "gaps": np.array([1.0, np.nan, 4, 2]),
    "label": np.array([3, 70_000, 12, -5]),
    "count": np.array([0, 1000, 600, 300], np.uint16),
    "flow": np.array([[1.0, 0, 0], [-1, 0, 0], [0, 2, 1], [0, -2, 0]]),
}


def sheet():
    return viewer.Mesh(CORNERS, TRIANGLES, vertex_data=FIELDS, face_data={"part": [4, 9], "load": [0.5, 2.0]})


def assert_colors_are_values(scene, picture, read, camera=FACING):
    """`read` takes the hits to the numbers on display."""
    hits = viewer.Picker(scene).pick_many(camera, SIZE)
    expected = scene.legend.colors_of(np.where(hits.hit, read(hits), 0)).astype(int)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(expected, ((2, 2), (2, 2), (0, 0))), (5, 5), (0, 1)
    )
    even = hits.hit & away_from_outlines(hits.object_id, 3) & (np.ptp(windows, axis=(3, 4)).max(axis=2) < 30)
    assert even.sum() > 3000
    assert np.abs(picture - expected)[even].max() <= 5


@pytest.mark.parametrize(
    ("field", "settings"),
    [
        *((name, {}) for name in ("heat", "time", "tiny", "gaps", "label", "part", "load")),
        ("heat", {"limits": (20, 40), "colormap": "plasma"}),
        ("heat", {"limits": (1, 100), "log": True}),
        ("count", {"colormap": "viridis"}),
    ],
)
def test_scalars(field, settings):
    scene = scene_of(sheet(), color=HUES[0])
    scene.color_by(field, **settings)
    assert_colors_are_values(scene, viewer.render(scene, FACING, SIZE), lambda hits: hits.data[field])


def test_a_vector_s_length_is_taken_after_interpolation():
    scene = scene_of(sheet())
    scene.color_by("flow", limits=(0, 2))
    picture = viewer.render(scene, FACING, SIZE)
    assert_colors_are_values(scene, picture, lambda hits: np.linalg.norm(hits.data["flow"], axis=-1))


def test_a_coordinate_on_the_map():
    scene = scene_of(sheet(), transform=translation((5e6, 0, 0)))
    scene.color_by("x")
    camera = viewer.Camera((5e6, 0, 3), (5e6, 0, 0))
    assert_colors_are_values(
        scene, viewer.render(scene, camera, SIZE), lambda hits: hits.point[..., 0], camera
    )


def test_stepping_through_fields_and_new_values(easel):
    scene = scene_of(sheet())
    plain = easel.finished(scene, FACING)
    for field in ("heat", "part", "gaps", "label", "heat"):
        scene.color_by(field)
        easel.draw(scene, FACING)
        assert_colors_are_values(scene, easel.screen.read(), lambda hits, field=field: hits.data[field])
    for values in ([5.0, 1, 0, 9], [1.0, 2, 3, 4]):
        scene[0].shape = scene[0].shape.with_data({"heat": values})
        assert_colors_are_values(scene, easel.finished(scene, FACING), lambda hits: hits.data["heat"])
    scene.color_by(None)
    assert (easel.finished(scene, FACING) == plain).all()


def test_a_mesh_without_the_field_keeps_its_look():
    scene = scene_of(sheet(), transform=translation((-0.7, 0, 0)) @ scaling(0.6))
    scene.add(square(), transform=translation((0.7, 0, 0)) @ scaling(0.6), color=HUES[0])
    plain = viewer.render(scene, FACING, SIZE)
    scene.color_by("gaps")
    picture = viewer.render(scene, FACING, SIZE)
    assert (picture == plain)[:, 120:].all()
    assert tuple(picture[100, 85]) == NAN_COLOR


def test_lines_and_points():
    ends = [[-1, 0.50625, 0], [1, 0.50625, 0], [0.00625, -0.50625, 0]]
    scene = scene_of(viewer.Mesh(ends, lines=[[0, 1]], points=[2], vertex_data={"heat": [0.0, 8, 6]}))
    scene.color_by("heat", limits=(0, 8))
    picture = viewer.render(scene, FACING, SIZE).astype(int)
    assert np.abs(picture[39, [80, 120]] - scene.legend.colors_of([2, 4])).max() <= 6
    assert np.abs(picture[120, 120] - scene.legend.colors_of(6)).max() <= 2


@pytest.mark.parametrize("kind", ["vertex", "face", "cloud", "objects"])
def test_an_lod_shows_the_field(easel, kind):
    vertices, triangles = bumpy_sphere(400_000)
    if kind == "objects":
        sides = [shapes.box().with_data({"side": np.full(8, side)}) for side in (0.0, 1.0)]
        places, scene = vertices[::8], viewer.Scene()
        meshes = [sides[int(x > 0)] for x in places[:, 0]]
        matrices = np.tile(scaling(0.02), (len(places), 1, 1))
        matrices[:, :3, 3] = places
        scene.add_many(meshes, ["crate"] * len(places), matrices)
    elif kind == "face":
        side = (vertices[triangles[:, 0], 0] > 0).astype(float)
        scene = scene_of(viewer.Mesh(vertices, triangles, face_data={"side": side}))
    else:
        data = {"side": (vertices[:, 0] > 0).astype(float)}
        scene = scene_of(viewer.Mesh(vertices, None if kind == "cloud" else triangles, vertex_data=data))
    scene.color_by("side", "bwr", (0, 1))
    easel.finished(scene, viewer.Camera((0, 0, 3)))
    easel.draw(scene, viewer.Camera((0, 0.1, 3)), moving=True)
    assert easel.renderer._draft.cost < 150_000
    hues = hues_in(easel.screen.read())[60:100]
    assert (hues[:, 80:110] == 2).mean() > 0.8
    assert (hues[:, 130:160] == 0).mean() > 0.8


def test_colours_by_face():
    scene = scene_of(viewer.Mesh(CORNERS, TRIANGLES, face_colors=HUES[:2].astype(float)))
    picked = viewer.Picker(scene).pick_many(FACING, SIZE).triangle
    assert (hues_in(viewer.render(scene, FACING, SIZE)) == picked)[away_from_outlines(picked, 3)].all()


def test_hidden_elements_are_one_object_s_own(easel):
    mesh = sheet()
    scene = scene_of(mesh, color=HUES[0])
    scene.add(mesh, transform=translation((0, 0, -1)), color=HUES[1])
    for mask, shown in (([True, False], {0, 1}), ([False, True], {0, 1}), ([True, True], {1}), (None, {0})):
        scene.set_hidden_elements(0, mask)
        picked = assert_drawn_is_picked(scene, FACING, easel.finished(scene, FACING))
        assert set(picked.ravel()) == {-1, *shown}


def test_what_is_hidden_by_value_is_neither_drawn_nor_highlighted(easel):
    scene = scene_of(sheet())
    scene.color_by("part", hidden=[(4, 4)])
    picture = easel.finished(scene, FACING)
    assert_colors_are_values(scene, picture, lambda hits: hits.data["part"])
    assert hues_in(picture)[120, 160] == -1
    assert (easel.finished(scene, FACING, PLAIN, Selection.of("face", 0, 0)) == picture).all()


def textured():
    texture = Texture(np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8))
    return scene_of(
        viewer.Mesh(CORNERS, TRIANGLES, uvs=CORNERS[:, :2], materials=(Material(texture=texture),))
    )


def mapped(mesh):
    scene = scene_of(mesh)
    scene.color_by("x")
    return scene


def grid_of_points():
    return viewer.Mesh(np.mgrid[-0.9:0.9:60j, -0.9:0.9:60j, 0:0:1j].reshape(3, -1).T)


@pytest.mark.parametrize(
    ("make", "chosen"),
    [
        (textured, Selection.of("object", 0)),
        (lambda: mapped(sheet()), Selection.of("object", 0)),
        (lambda: mapped(sheet()), Selection.of("face", 0, [0, 1])),
        (lambda: mapped(grid_of_points()), Selection.of("vertex", 0, np.arange(3600))),
    ],
)
def test_a_highlight_only_outlines_colours_that_are_data(easel, make, chosen):
    scene = make()
    plain = easel.finished(scene, FACING)
    for role in ("selection", "hover"):
        changed = (easel.finished(scene, FACING, **{role: chosen}) != plain).any(axis=2)
        assert not changed[15:145, 55:185].any()
        assert changed[80, 40:52].any()


def test_selecting_a_loose_cloud_leaves_every_point_its_colour(easel):
    scene = mapped(viewer.Mesh(np.random.default_rng(0).uniform(-0.8, 0.8, (1500, 3))))
    plain = easel.finished(scene, FACING)
    changed = (easel.finished(scene, FACING, PLAIN, Selection.of("object", 0)) != plain).any(axis=2)
    assert changed[30:130, 70:170].mean() < 0.01
    assert changed[30:130, 50:62].any(axis=1).mean() > 0.5
