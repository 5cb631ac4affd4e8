import json
import os
import pickle
import shutil
import sys

import numpy as np
import pytest

import viewer
from tests.formats.scene_file.files import (
    NODES,
    OTHER_SQUARE,
    SQUARE,
    TRIANGLE,
    anchor_on,
    assert_same_objects,
    put,
    put_assembly,
    put_scene,
)
from viewer.formats.common.atomic import SaveError
from viewer.formats.scene_file import combine, encode, reread, save, scene_path
from viewer.geometry.transforms import rotation, translation
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material, Texture
from viewer.scene.shapes.topology import Cells, Labels


def reopened(scene, path):
    path.parent.mkdir(exist_ok=True)
    save(scene, path)
    return viewer.load(path)


def edit_at_random(scene, rng):
    for _ in range(rng.integers(1, 8)):
        part, choice = scene[int(rng.integers(len(scene)))], rng.integers(7)
        if choice == 0:
            part.transform = np.vstack([rng.normal(size=(3, 4)), [0, 0, 0, 1]])
        elif choice == 1:
            part.transform = translation(rng.normal(size=3)) if rng.integers(2) else np.eye(4)
        elif choice in (2, 3):
            part.visible = not part.visible
        elif choice in (4, 5):
            part.color = [None, rng.random(4), (1, 0, 0.2)][rng.integers(3)]
        else:
            scene.add(viewer.Sphere(2), "bolt", parent=part if rng.integers(2) else None)


@pytest.mark.parametrize("opened", [["outer.json"], ["many.gltf"], ["one.obj"], ["lone.gltf", "inner.json"]])
def test_any_edits_come_back_exactly_through_saves_and_reloads(tmp_path, opened):
    put(tmp_path / "one.obj", TRIANGLE)
    put_assembly(tmp_path / "many.gltf")
    put_assembly(tmp_path / "lone.gltf", [NODES[1]])
    put_scene(tmp_path / "hidden.json", {"shape": "box", "visible": False, "color": "#123456"})
    put_scene(tmp_path / "inner.json", {"file": "many.gltf", "color": "#00ff00"}, {"file": "one.obj"})
    turn = {"rotation": {"axis": [1, 2, 3], "degrees": 20}}
    children = [{"file": "lone.gltf", **turn}, {"file": "hidden.json"}, {"file": "many.gltf", "inline": True}]
    put_scene(
        tmp_path / "outer.json",
        {"file": "inner.json", "scale": 3, "children": [{"file": "one.obj"}]},
        {"color": "#ff000080", "children": children, **turn},
    )
    models = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for seed in range(25):
        rng, scene = np.random.default_rng(seed), combine(tmp_path / name for name in opened)
        for turn in range(4):
            edit_at_random(scene, rng)
            fresh = (
                reread(scene) if rng.integers(3) == 0 else reopened(scene, tmp_path / f"{turn}" / "a.json")
            )
            assert_same_objects(scene, fresh)
            assert fresh.notices == [] and (fresh.up, fresh.unit) == (scene.up, scene.unit)
            scene = fresh if rng.integers(3) else pickle.loads(pickle.dumps(scene))
    assert all(path.read_bytes() == data for path, data in models.items())


def test_what_was_typed_stays_as_typed(tmp_path):
    turned = {"name": "a", "shape": "box", "rotation": {"axis": [0, 1, 0], "degrees": 30}, "color": "#cc8844"}
    scene = viewer.load(put_scene(tmp_path / "scene.json", turned, {"shape": "cone"}))
    scene[1].transform = translation((1, 2, 3))
    document = json.loads(encode(scene, tmp_path / "scene.json"))
    assert document == {"version": 1, "objects": [turned, {"shape": "cone", "position": [1, 2, 3]}]}


def test_a_folder_can_be_moved_with_its_scene(tmp_path, monkeypatch):
    put(tmp_path / "job" / "models" / "a b.obj", TRIANGLE)
    monkeypatch.chdir(tmp_path / "job")
    scene = viewer.load("models/a b.obj")
    monkeypatch.chdir(tmp_path)
    assert scene_path(scene) is None
    reopened(scene, tmp_path / "job" / "scenes" / "a.json")
    assert json.loads(scene_path(scene).read_text())["objects"][0]["file"] == "../models/a b.obj"
    shutil.move(tmp_path / "job", tmp_path / "moved")
    assert_same_objects(scene, viewer.load(tmp_path / "moved" / "scenes" / "a.json"))


def test_no_file_that_the_scene_refers_to_is_written_over(tmp_path):
    model = put(tmp_path / "one.obj", TRIANGLE)
    inner = put_scene(tmp_path / "inner.json", {"file": "one.obj"})
    scene, before = viewer.load(put_scene(tmp_path / "outer.json", {"file": "inner.json"})), inner.read_text()
    for path, words in ((model, r"ends in \.json"), (inner, "being read")):
        with pytest.raises(SaveError, match=words):
            save(scene, path)
    assert (model.read_text(), inner.read_text()) == (TRIANGLE, before)
    scene[0].visible = False
    assert not reopened(scene, tmp_path / "outer.json")[0].visible


def test_a_scene_made_in_python_keeps_every_array(tmp_path):
    rng = np.random.default_rng(1)
    texture = Texture(rng.integers(0, 255, (2, 3, 4), np.uint8), wrap=("clamp", "mirror"))
    mesh = viewer.Mesh(
        rng.normal(size=(5, 3)),
        [[0, 1, 2], [2, 3, 4]],
        lines=[[0, 4]],
        uvs=Attribute(np.float32(rng.random((2, 2))), np.array([[0, 1, 0], [1, 1, 0]])),
        colors=rng.integers(0, 255, (5, 4), np.uint8),
        materials=(Material("paint", (1.0, 0.5, 0.0, 1.0), texture, "mask"),),
        vertex_numbers=np.arange(10, 15),
        triangle_labels=Labels(np.array([7, 7]), np.array([0, -1])),
    )
    scene = viewer.Scene()
    first, _ = scene.add(mesh, "a", rotation((1, 2, 3), 10)), scene.add(viewer.Mesh([[1, 2, 3]]), "cloud")
    scene.add(mesh, "late child", parent=first)
    fresh = reopened(scene, tmp_path / "made.json")
    assert_same_objects(scene, fresh)
    back = fresh[0].shape
    assert back is fresh[2].shape and fresh[1].shape.points.tolist() == [0]
    for get in (
        lambda m: m.vertices,
        lambda m: m.triangles,
        lambda m: m.lines,
        lambda m: m.points,
        lambda m: m.uvs.values,
        lambda m: m.uvs.indices,
        lambda m: m.colors.values,
        lambda m: m.vertex_numbers,
        lambda m: m.triangle_labels.faces,
        lambda m: m.triangle_labels.materials,
        lambda m: m.materials[0].texture.pixels,
    ):
        np.testing.assert_array_equal(get(back), get(mesh), strict=True)
    assert (back.materials[0].alpha_mode, back.materials[0].texture.wrap) == ("mask", ("clamp", "mirror"))


def test_view_sections_and_annotations_come_back(tmp_path):
    scene = viewer.load(put(tmp_path / "square.obj", SQUARE))
    scene[0].transform = translation((5e6, 0.1, 0.2)) @ rotation((1, 2, 3), 33)
    scene.add(viewer.Sphere(2), "ball")
    scene.add(viewer.Mesh([[0, 0, 1], [0.1, 0, 2]], lines=[[0, 1]], points=[0, 1]), "marks")
    anchors = [
        anchor_on(scene, 0, 1, (1 / 3, 1 / 7, 1 - 1 / 3 - 1 / 7)),
        anchor_on(scene, "ball", None, (1.2, 0.0, 1.6), "sphere"),
        anchor_on(scene, "marks", 1, (1.0,), "point"),
        anchor_on(scene, "marks", 0, (0.25, 0.75), "line"),
        Anchor((0.1, 1e-300, 3.0)),
        Anchor((4.0, 5.0, 6.0), detached=True),
    ]
    scene.landmarks = tuple(Landmark('=1+1 <&">\n', anchor) for anchor in [*anchors, None])
    scene.measurements = (Measurement("polyline", tuple(anchors)),)
    scene.sections, scene.cull_backfaces = [viewer.Section((0.1, 0, 0), (1, 1, 0))], True
    camera = viewer.Camera((1, 2, 1 / 3), up=(0, 0, 1), ortho_height=0.7)
    save(scene, tmp_path / "work.json", camera)
    fresh = viewer.load(tmp_path / "work.json")
    assert fresh.camera == camera and fresh.notices == []
    for name in ("landmarks", "measurements", "sections", "cull_backfaces"):
        assert getattr(fresh, name) == getattr(scene, name)


@pytest.mark.parametrize("again", [reread, lambda scene: viewer.load(scene_path(scene))])
def test_a_landmark_follows_the_same_topology_and_leaves_another(tmp_path, again):
    scene = viewer.load(model := put(tmp_path / "square.obj", SQUARE))
    scene.landmarks = (Landmark("tip", anchor_on(scene, 0, 0, (0.0, 0.5, 0.5))),)
    save(scene, tmp_path / "work.json")
    put(model, SQUARE.replace("v 1 1 0", "v 1 1 4"))
    fresh = again(scene)
    assert fresh.landmarks[0].anchor.position == (1, 0.5, 2) and "Moved" in fresh.notices[0]
    put(model, OTHER_SQUARE.replace("v 1 1 0", "v 1 1 4"))
    fresh = again(scene)
    assert fresh.landmarks[0].anchor == Anchor((1, 0.5, 0), detached=True)
    assert len(fresh.notices) == 1 and "Detached" in fresh.notices[0] and "tip" in fresh.notices[0]


@pytest.mark.parametrize("saved", [True, False])
def test_edits_go_by_path_and_a_part_that_is_gone_is_named(tmp_path, saved):
    scene = viewer.load(model := put_assembly(tmp_path / "many.gltf"))
    scene["base"].visible, scene["arm/bolt[2]"].visible = False, False
    if saved:
        save(scene, tmp_path / "work.json")
    put_assembly(model, [{"name": "new", "mesh": 0}, NODES[3]])
    fresh = reread(scene)
    assert fresh.visible.tolist() == [True, False] and "arm/bolt[2]" in fresh.notices[0]
    assert fresh.files[0] == model


def test_a_reload_takes_in_an_edited_scene_file_and_keeps_unsaved_work(tmp_path):
    path = put_scene(tmp_path / "scene.json", {"shape": "box"}, {"shape": "cone"})
    scene = viewer.load(path)
    scene["box"].transform = translation((9, 9, 9))
    save(scene, path)
    scene["cone"].visible, scene.cull_backfaces = False, True
    objects = [{"shape": "cone"}, {"shape": "box", "position": [1, 0, 0]}]
    put_scene(path, *objects, unit="mm", landmarks=[{"name": "typed"}])
    fresh = reread(scene)
    assert fresh["box"].transform[0, 3] == 1 and not fresh["cone"].visible
    assert (fresh.unit, fresh.cull_backfaces, fresh.landmarks) == ("mm", True, (Landmark("typed", None),))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
@pytest.mark.parametrize("count", [1, 2])
def test_models_with_legacy_bytes_in_their_paths_are_found_again(tmp_path, count):
    names = b"B\xfcro/sch\xe4del.obj", b"k\xf6rper.obj"
    scene = combine([put(tmp_path / "größe" / os.fsdecode(name), SQUARE) for name in names[:count]])
    scene[0].visible = False
    again = reopened(scene, tmp_path / "a.json")
    assert_same_objects(again, scene)
    assert (again.names, again.notices) == (["schädel", "körper"][:count], [])


def test_a_deep_hierarchy_costs_no_more_than_its_size(tmp_path):
    scene, parent = viewer.Scene(), None
    for level in range(900):
        parent = scene.add(None, f"joint {level}", parent=parent)
    scene.add(None, "joint 0/joint 1")
    save(scene, path := tmp_path / "deep.json")
    fresh = viewer.load(path)
    assert path.stat().st_size < 100 * len(scene) and fresh.paths == scene.paths
    assert fresh[parent.path].id == 899 and fresh.paths[-1] == "joint 0/joint 1[2]"


def test_a_volume_mesh_keeps_its_cells_groups_and_sides(tmp_path):
    scene, cells = viewer.Scene(), Cells(np.array([[0, 1, 2, 3]]), np.array([1]), 2)
    labels = Labels(np.array([1]), groups=np.array([0]))
    material = Material(double_sided=False, hides_vertex_colors=True)
    parts = {"cells": cells, "triangle_labels": labels, "group_names": ("lid",), "materials": (material,)}
    scene.add(viewer.Mesh(np.eye(4)[:, :3], [[0, 1, 2]], **parts))
    save(scene, path := tmp_path / "work.json")
    mesh = viewer.load(path)[0].shape
    assert (mesh.cells.tetrahedra.tolist(), mesh.cells.numbers.tolist(), mesh.cells.count) == (
        [[0, 1, 2, 3]],
        [1],
        2,
    )
    assert (mesh.topology.group_names, mesh.materials) == (("lid",), (material,))
