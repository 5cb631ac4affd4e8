import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.formats.memory_cap import load_capped
from tests.formats.mutation import assert_survives_mutation
from tests.formats.scene_file.files import TRIANGLE, assert_same_objects, put, put_assembly, put_scene
from viewer.formats.scene_file import combine
from viewer.formats.scene_file.schema import json_schema
from viewer.geometry.transforms import transform_points

VERSION_1 = Path(__file__).parent / "version-1"


@pytest.fixture
def load(tmp_path):
    put(tmp_path / "one.obj", TRIANGLE)
    put_assembly(tmp_path / "many.gltf")
    return lambda *objects, **keys: viewer.load(put_scene(tmp_path / "scene.json", *objects, **keys))


def test_an_object_is_scaled_then_rotated_then_moved(load):
    turn = {"axis": [0, 0, 2], "degrees": 90}
    scene = load({"shape": "box", "position": [10, 0, 0], "scale": [2, 3, 1], "rotation": turn})
    assert transform_points(scene[0].transform, [1, 1, 1]).tolist() == [7, 2, 1]


def test_one_object_becomes_the_entry_and_several_its_children(load):
    scene = load(
        {"name": "a", "file": "one.obj", "children": [{"shape": "sphere"}]},
        {"file": "many.gltf", "position": [0, 5, 0]},
        {"file": "many.gltf", "inline": True},
    )
    parts = ["arm", "arm/bolt", "arm/bolt[2]", "base"]
    assert scene.paths == ["a", "a/sphere", "many", *(f"many/{part}" for part in parts), *parts]
    assert scene["many/arm/bolt[2]"].world_from_object[:3, 3].tolist() == [0.1, 5, 3]
    assert [path.name for path in scene.files] == ["scene.json", "one.obj", "many.gltf"]


def test_equal_files_and_shapes_share_one_mesh(load, tmp_path):
    put_scene(tmp_path / "sub" / "inner.json", {"file": "../one.obj"})
    spellings = ["one.obj", "./ONE.OBJ", "sub\\inner.json", str(tmp_path / "one.obj")]
    scene = load(*({"file": file} for file in spellings), *[{"shape": "torus", "tube": 0.1}] * 2)
    assert scene.shape_ids.tolist() == [0, 0, 0, 0, 1, 1] and scene.notices == []


def test_an_included_scene_gives_only_its_objects(load, tmp_path):
    put_scene(tmp_path / "inner.json", {"shape": "box"}, landmarks=[{"name": "tip"}])
    scene = load({"file": "inner.json"})
    assert scene.landmarks == () and scene.notices[0].startswith("inner.json: Only its objects")


def test_colours_pass_down_until_another_is_given(load):
    children = [{"file": "many.gltf"}, {"name": "own", "color": "#00FF0080"}, {"name": "none", "color": None}]
    scene = load({"color": "#ff0000", "children": children})
    assert scene["base"].color == (1, 0, 0, 1)
    assert scene["own"].color == (0, 1, 0, 128 / 255) and scene["none"].color is None


def test_settings_and_a_typed_landmark(load):
    scene = load(
        {"name": "group", "children": [{"name": "part", "file": "one.obj", "position": [0, 0, 2]}]},
        unit="mm",
        up=[0, 0, 1],
        camera={"eye": [0, 2, 9], "target": [0, 0, 0], "fov": 30},
        cull_backfaces=True,
        sections=[{"point": [0, 0, 0], "normal": [0, 0, 1]}],
        landmarks=[{"name": "tip", "object": "part", "triangle": 0, "barycentric": [0.25, 0.25, 0.5]}],
    )
    assert (scene.unit, scene.up, scene.cull_backfaces) == ("mm", (0, 0, 1), True)
    assert scene.camera == viewer.Camera((0, 2, 9), (0, 0, 0), (0, 0, 1), 30)
    assert scene.sections == (viewer.Section((0, 0, 0), (0, 0, 1)),)
    assert scene.landmarks[0].anchor.position == (0.25, 0.5, 2) and scene.notices == []


def test_a_typed_landmark_may_name_the_group_around_one_mesh(load, tmp_path):
    put_assembly(tmp_path / "wrapped.gltf", [{"children": [1]}, {"mesh": 0}])
    assert load({"name": "a", "file": "wrapped.gltf"}, **landmark()).landmarks[0].anchor.object_id == 2


def landmark(**keys):
    return {"landmarks": [{"name": "tip", "object": "a", "triangle": 0, "barycentric": [1, 0, 0]} | keys]}


@pytest.mark.parametrize(
    ("entry", "keys", "words"),
    [
        ({"postion": [1, 2, 3]}, {}, r"unknown key `postion` at `objects\[0\]`"),
        ({"future": 1}, {"version": 3, "lights": []}, "version 3.*update"),
        ({}, {"version": "1"}, "version"),
        ({"shape": "blob"}, {}, "blob"),
        ({"shape": "sphere", "size": [1, 1, 1]}, {}, "`size` does not apply to a sphere"),
        ({"shape": "box", "size": [1, 1]}, {}, "3 numbers"),
        ({"shape": "sphere", "radius": 0}, {}, "radius"),
        ({"shape": "box", "file": "one.obj"}, {}, "only one of"),
        ({"rotation": {"axis": [0, 0, 0], "degrees": 1}}, {}, "axis"),
        ({"color": "red"}, {}, "#rrggbb"),
        ({"mesh": 0}, {}, "`meshes` holds 0"),
        ({}, {"files": {"a.stl": {"unit": "mm"}}}, '"version": 2'),
        ({}, {"version": 2, "files": {"a.stl": {"unit": "cubit"}}}, "not a unit of length"),
        ({"file": "scene.json"}, {}, "includes itself"),
        ({"scale": 1e200, "children": [{"scale": 1e200}]}, {}, "too large"),
        ({}, {"camera": {"eye": [0, 0, 0]}}, "camera.*must differ"),
        ({"name": "a", "file": "one.obj"}, landmark(object="b"), '"tip".*"b".*not in the scene'),
        ({"name": "a", "file": "one.obj"}, landmark(triangle=1), "no such triangle"),
        ({"name": "a", "file": "one.obj"}, landmark(barycentric=[1, 1, 1]), "add up to 1"),
    ],
)
def test_a_fault_is_refused_by_name(load, entry, keys, words):
    with pytest.raises(viewer.LoadError, match=rf"scene\.json: .*{words}"):
        load(entry, **keys)


def test_a_fault_in_a_named_file_names_both_and_the_line(load, tmp_path):
    put(tmp_path / "inner.json", '{"version": 1,\n"objects": [\n{"shape": "box"},\n]}')
    with pytest.raises(viewer.LoadError, match=r"scene\.json: .*inner\.json, line 4: .*trailing comma"):
        load({"file": "inner.json"})
    put_scene(tmp_path / "inner.json", {"file": "scene.json"})
    with pytest.raises(viewer.LoadError, match="includes itself"):
        load({"file": "inner.json"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding_reads_alike(tmp_path, encoding):
    path = tmp_path / "SCENE.JSON"
    path.write_bytes('{"version": 1,\r\n\t"objects": [{"name": "Schädel"}]}'.encode(encoding))
    assert viewer.load(path).names == ["Schädel"]


def test_endless_expansion_and_nesting_are_refused_in_little_memory(tmp_path):
    put_scene(tmp_path / "wide0.json", {"shape": "box"})
    put_scene(tmp_path / "deep0.json", {"shape": "box"})
    for level in range(1, 61):
        put_scene(tmp_path / f"wide{level}.json", *[{"file": f"wide{level - 1}.json"}] * 10)
        put_scene(tmp_path / f"deep{level}.json", {"file": f"deep{level - 1}.json"})
    put(
        tmp_path / "tall.json",
        '{"version":1,"objects":' + '[{"children":' * 50_000 + "[]" + "}]" * 50_000 + "}",
    )
    wide, deep, tall = load_capped(*(tmp_path / f"{name}.json" for name in ("wide12", "deep60", "tall")))
    assert "2,000,000 objects" in wide and "limit of 50" in deep and "too deeply" in tall


def test_files_opened_together_keep_apart(load, tmp_path):
    put(tmp_path / "one.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    scene = combine([tmp_path / "one.obj", tmp_path / "one.off", tmp_path / "many.gltf"])
    assert scene.paths[:4] == ["one.obj", "one.off", "many", "many/arm"]
    assert_same_objects(combine([tmp_path / "many.gltf"]), viewer.load(tmp_path / "many.gltf"))


def test_a_saved_version_1_file_opens_for_good():
    scene = viewer.load(VERSION_1 / "scene.json")
    assert scene.paths == ["pair", "pair/left", "pair/right", "ball", "ball/cloud"] and scene.notices == []
    assert scene["right"].world_from_object[:3, 3].tolist() == [0.1, 1.2, 0.3] and not scene["left"].visible
    assert np.array_equal(scene["cloud"].shape.vertices, [[0, 0, 1], [0, 0, 2]])
    anchors = {mark.name: mark.anchor for mark in scene.landmarks}
    assert [(anchors[name].object_id, anchors[name].kind) for name in ("tip", "pole", "dot")] == [
        (2, "triangle"),
        (3, "sphere"),
        (4, "point"),
    ]
    assert anchors["todo"] is None and anchors["lost"].detached and anchors["free"].position == (7, 8, 9)
    assert [each.kind for each in scene.measurements] == ["distance"] and len(scene.sections) == 1


def test_damage_gives_a_message_or_a_scene(tmp_path):
    shutil.copy(VERSION_1 / "pair.obj", tmp_path)
    assert_survives_mutation(tmp_path / "scene.json", (VERSION_1 / "scene.json").read_bytes(), rounds=300)


def test_the_published_schema_is_current():
    published = Path(__file__).parents[3] / "docs" / "scene.schema.json"
    assert json.loads(published.read_text(encoding="utf-8")) == json.loads(json.dumps(json_schema()))
