"""What a newcomer tries first either works, or says what to write instead."""

import copy
import re
from pathlib import Path

import numpy as np
import pytest

import viewer
from viewer.resources import DEMO, SCENES

VERTICES, FACES = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0.0]]), [[0, 1, 2], [0, 2, 3]]
SQUARE = viewer.Mesh(VERTICES, FACES)
DOWN = (0, 0, -1)


@pytest.fixture
def scene():
    return viewer.load(DEMO)


def test_a_picker_takes_paths(monkeypatch):
    ray = (1.15, 9, 0.5), (0, -1, 0)
    assert viewer.Picker(DEMO).cast(*ray) == viewer.Picker(viewer.load(DEMO)).cast(*ray)
    monkeypatch.setenv("HOME", str(SCENES))
    assert len(viewer.Picker(["~/bracket.obj", SCENES / "bracket.obj"]).scene.shapes) >= 1
    assert len(viewer.load([SCENES / "bracket.obj"])) == len(viewer.load(SCENES / "bracket.obj"))


def test_a_trimesh_scene_keeps_its_names_places_and_instances():
    trimesh = pytest.importorskip("trimesh")
    given = trimesh.Scene()
    given.add_geometry(trimesh.creation.box(), "near", "box")
    far = trimesh.transformations.translation_matrix((5, 0, 2))
    given.graph.update("far", "near", matrix=far, geometry="box")
    picker = viewer.Picker(given)
    hit = picker.cast((5, 0, 9), DOWN)
    assert (hit.object, hit.point) == ("far", (5, 0, 2.5))
    assert picker.scene["near"].shape is picker.scene["far"].shape


def test_pyvista_blocks_become_groups_and_objects():
    pyvista = pytest.importorskip("pyvista")
    inner = pyvista.MultiBlock({"lid": pyvista.Cube(center=(3, 0, 0))})
    picker = viewer.Picker(pyvista.MultiBlock({"body": pyvista.Cube(), "empty": None, "top": inner}))
    assert [picker.cast((x, 0, 9), DOWN).path for x in (0, 3)] == ["body", "top/lid"]


def test_an_open3d_model_and_a_list_give_an_object_for_each_mesh():
    open3d = pytest.importorskip("open3d")
    model = open3d.io.read_triangle_model(str(SCENES / "bracket.obj"))
    assert viewer.Picker(model).scene.bounds == pytest.approx(viewer.load(SCENES / "bracket.obj").bounds)
    assert viewer.Picker([SQUARE, viewer.Sphere(0.2)]).cast((0, 0, 9), DOWN).object_id == 1


def test_render_takes_the_windows_drawing_options():
    plain, wires = (viewer.render(SQUARE, size=(64, 64), surface=each) for each in ("shaded", "wireframe"))
    assert (plain != wires).any(axis=2).mean() > 0.1
    assert (viewer.render(SQUARE, size=(64, 64), background="white")[0, 0] == 255).all()


def test_names_and_objects_stand_for_numbers(scene):
    torus = scene["torus"]
    assert np.array_equal(scene.bounds_of(torus), scene.bounds_of([torus.id]))
    scene.set_visible(["plinth", torus, 2], False)
    assert [part.id for part in scene if not part.visible] == sorted([scene["plinth"].id, torus.id, 2])


def test_a_miss_does_not_stand_for_the_last_object(scene):
    hits = viewer.Picker(scene).cast_many([(1.15, 9, 0.5), (99, 9, 0)], (0, -1, 0))
    with pytest.raises(ValueError, match="a ray that missed"):
        scene.set_visible(hits.object_id, False)
    assert scene.visible.all()


def test_a_scene_copies_and_reverses_like_a_list(scene):
    count = len(scene)
    copy.copy(scene).add(SQUARE)
    scene.remove("torus")
    assert len(scene) == count - 1
    assert list(reversed(scene)) == list(scene)[::-1]


def test_small_conveniences(scene):
    scene.sections = viewer.Section((0, 0, 0), DOWN)
    assert len(scene.sections) == 1
    picker = viewer.Picker(viewer.Mesh(VERTICES, FACES, face_colors=["red", "#00f"]))
    hit = picker.cast((0.2, 0.8, 1), DOWN)
    assert hit.color == (0, 0, 1, 1)
    assert hit.normal @ DOWN == DOWN @ hit.normal == -1
    assert viewer.properties(SCENES / "bracket.obj") == viewer.properties(viewer.load(SCENES / "bracket.obj"))


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda scene: viewer.Picker((VERTICES, FACES)), "viewer.Mesh(vertices, faces)"),
        (lambda scene: viewer.render(scene[0]), ".scene or its .shape"),
        (lambda scene: viewer.render(scene, (320, 240)), "the size comes after it"),
        (lambda scene: viewer.render(scene, edges=True), "its options are surface"),
        (lambda scene: viewer.render(scene, surface="lines"), "wireframe"),
        (lambda scene: viewer.Mesh(VERTICES, FACES, vertex_data=np.arange(4)), "need a name"),
        (lambda scene: scene.color_by(np.arange(4)), "with_data"),
        (lambda scene: scene.add(SQUARE, np.eye(4)), "the transform comes after it"),
        (lambda scene: scene[1:3], "number, path or name"),
        (lambda scene: scene[999], "there is no object 999"),
        (lambda scene: setattr(scene, "camera", (1, 2, 3)), "must be a Camera"),
        (lambda scene: setattr(scene, "selection", [scene[0]]), "must be a Selection"),
        (lambda scene: setattr(scene, "up", (0, 0, 0)), "must not be zero"),
        (lambda scene: viewer.anchor_of(None), "a pick that misses"),
        (lambda scene: viewer.Picker(scene).surface_path((0, 0, 0), (1, 1, 1)), "`closest` gives"),
    ],
)
def test_a_mistake_says_what_is_wanted(scene, mistake, advice):
    with pytest.raises((TypeError, ValueError, IndexError), match=re.escape(advice)):
        mistake(scene)


def test_everything_public_is_in_the_manual():
    manual = "\n".join(page.read_text("utf-8") for page in Path(__file__).parents[1].glob("docs/*.md"))
    methods = [name for each in (viewer.Picker, viewer.Window) for name in dir(each) if name[0] != "_"]
    methods.remove("reading")  # It hands the kernels' arrays to pickview's own queries.
    assert [name for name in viewer.__all__ if not re.search(rf"(`|viewer\.){name}\b", manual)] == []
    assert [name for name in methods if not re.search(rf"[`.]{name}\b", manual)] == []
