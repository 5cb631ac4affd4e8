import json
import shutil

import numpy as np
import pytest

import viewer
from tests.picking.changes import change_at_random
from viewer.formats.scene_file import reload
from viewer.resources import SCENES
from viewer.scene.selection import Selection


def described(scene):
    def shape_of(part):
        shape = part.shape
        return (
            shape.vertices.tobytes() + shape.triangles.tobytes() if isinstance(shape, viewer.Mesh) else shape
        )

    return [
        (part.path, part.transform.tolist(), part.visible, part.pickable, shape_of(part)) for part in scene
    ]


def obj_text(*names):
    return "".join(f"o {name}\nv 0 0 {ord(name)}\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n" for name in names)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("opened", ["demo.json", "parts.obj", None])
def test_any_changes_come_back_through_saves_reloads_and_inclusion(tmp_path, opened, seed):
    shutil.copytree(SCENES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "parts.obj").write_text(obj_text(*"abcd"))
    random, scene = np.random.default_rng(seed), viewer.load(tmp_path / opened) if opened else viewer.Scene()
    for turn in range(8):
        for _ in range(5):
            change_at_random(scene, random)
        expected = described(scene)
        if random.random() < 0.5:
            reload(scene)
        else:
            viewer.save(scene, path := tmp_path / f"{turn}.json")
            (outer := tmp_path / "outer.json").write_text(
                json.dumps({"version": 1, "objects": [{"file": path.name, "inline": True}]})
            )
            assert sorted(map(repr, described(viewer.load(outer)))) == sorted(map(repr, expected))
            scene = viewer.load(path) if random.random() < 0.5 else scene
        assert described(scene) == expected and scene.notices == []


def test_a_reload_is_in_place_and_handles_follow_their_objects(tmp_path):
    (path := tmp_path / "parts.obj").write_text(obj_text(*"abc"))
    scene = viewer.load(path)
    picker, (a, b, c) = viewer.Picker(scene), scene
    c.name, scene.selection = "kept", Selection.of("object", c.id)
    picker.prepare()
    path.write_text(obj_text(*"cb"))
    reload(scene)
    assert (a.exists, b.id, c.id, c.name, scene.selection.objects.tolist()) == (False, 1, 0, "kept", [0])
    assert picker.cast((0.1, 0.1, 999), (0, 0, -1)).object == "kept"


def test_a_replaced_mesh_leaves_the_file_and_data_stays_in_it(tmp_path):
    scene, path = viewer.Scene(), tmp_path / "a.json"
    scene.add(viewer.Mesh(np.eye(3), [[0, 1, 2]], face_data={"label": np.int16([-7])}))
    viewer.save(scene, path)
    for _ in range(3):
        scene = viewer.load(path)
        scene[0].shape = scene[0].shape.with_vertices(scene[0].shape.vertices * 2)
        viewer.save(scene, path)
    mesh = viewer.load(path)[0].shape
    assert len(json.loads(path.read_text())["meshes"]) == 1 and mesh.vertices.max() == 8
    assert mesh.face_data["label"].dtype == np.int16 and mesh.face_data["label"].tolist() == [-7]
