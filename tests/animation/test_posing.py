"""Poses in a scene: picks on them, edits under them, and files of them."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import viewer
from tests.animation.models import animate, arm, random_creature, tip_of, world_vertices
from tests.formats.models.gltf.building import Gltf
from viewer.cli import main
from viewer.formats import scene_file
from viewer.geometry.transforms import rotation, translation
from viewer.picking.anchors import anchor_of
from viewer.resources import SCENES
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Landmark

DOWN = (0, 0, -1)
ON_THE_TIP = (1, 1 - 1e-6, 5)
"""Above the end of a bent arm."""


@pytest.fixture
def path(tmp_path):
    return arm().save(tmp_path / "arm.glb")


def scene_file_of(folder, objects, **more):
    (folder / "scene.json").write_text(json.dumps({"version": 2, "objects": objects, **more}))
    return folder / "scene.json"


def test_a_hit_is_on_the_pose_and_lists_its_joints(path):
    picker = viewer.Picker(scene := viewer.load(path))
    stored, hit = scene["skin"].shape, picker.cast((1.5, 0, 5), DOWN)
    assert (hit.joints, hit.weights) == (("elbow", "shoulder"), (0.75, 0.25))
    assert picker.cast(ON_THE_TIP, DOWN) is None
    scene.pose("Bend", 1)
    assert picker.cast(ON_THE_TIP, DOWN).weights[0] == pytest.approx(1, abs=1e-5)
    assert json.loads(hit.to_json())["weights"] == [0.75, 0.25]
    scene.pose(None)
    assert scene["skin"].shape is stored and picker.cast((1.5, 0, 5), DOWN) == hit


def test_a_refitted_picker_agrees_with_a_new_mesh(tmp_path):
    picker = viewer.Picker(scene := random_creature(vertices=3000).load(tmp_path))
    scene["rigid"].visible = False
    origins, directions = np.random.default_rng(1).normal(size=(2, 500, 3))
    for seconds in (0.3, 0.4, 1.9):
        scene.pose("Move", seconds)
        fresh = viewer.Picker(viewer.Mesh(scene["skin"].shape.vertices, scene["skin"].shape.triangles))
        ours, theirs = (each.cast_many(origins, directions) for each in (picker, fresh))
        assert np.array_equal(ours.distance, theirs.distance) and np.isfinite(ours.distance).any()


def test_a_joints_weights_are_a_field(path):
    scene = viewer.load(path)
    scene.color_by("weight:elbow")
    assert scene.legend.limits == (0, 1) and not scene.fields
    assert scene.legend.drawn_values(scene["skin"].shape).values.tolist() == [0, 0, 0.5, 0.5, 1, 1]
    with pytest.raises(ValueError, match='no joint is called "knee"; choose from shoulder, elbow'):
        scene.color_by("weight:knee")


def test_a_moved_joint_moves_its_skin_and_stays_moved_under_an_animation(path):
    scene = viewer.load(path)
    elbow = scene["skin"].joints["elbow"]
    scene.pose("Bend", 1)
    elbow.transform = turned = elbow.transform @ rotation((0, 0, 1), 90)
    assert elbow.transform == pytest.approx(turned)
    assert tip_of(scene["skin"]) == pytest.approx([0, 0, 0])
    scene.pose("Bend", 0)
    assert tip_of(scene["skin"]) == pytest.approx([1, 1, 0])


@pytest.mark.parametrize("moved", [["skin"], ["shoulder"], ["skin", "shoulder"]])
def test_moving_the_mesh_or_the_skeleton_or_both_moves_the_skin_once(path, moved):
    scene = viewer.load(path, animation="Bend", time=1)
    for name in moved:
        scene[name].transform = translation((0, 0, 3)) @ rotation((1, 0, 0), 90)
    assert tip_of(scene["skin"]) == pytest.approx([1, 0, 4])


def test_another_unit_scales_the_skin_once(path):
    scene = viewer.load(path, unit="mm", animation="Bend", time=1)
    assert tip_of(scene["skin"]) == pytest.approx([1000, 1000, 0])
    scene["skin"].transform = translation((0, 0, 5)) @ scene["skin"].transform
    assert tip_of(scene["skin"]) == pytest.approx([1000, 1000, 5])


def test_data_stays_on_a_posed_mesh_and_a_programs_own_vertices_are_left_alone(path):
    part = (scene := viewer.load(path, animation="Bend", time=0.5))["skin"]
    part.shape = part.shape.with_data(vertex_data={"heat": np.arange(6)})
    scene.pose("Bend", 1)
    assert tip_of(part) == pytest.approx([1, 1, 0]) and "heat" in part.shape.vertex_data
    part.shape = own = part.shape.with_vertices(np.zeros((6, 3)))
    scene.pose("Bend", 0.5)
    assert part.shape is own


@pytest.mark.parametrize("textured", [False, True])
def test_a_skin_that_was_given_values_still_moves_after_saving(path, textured):
    scene = viewer.load(SCENES / "robot.glb" if textured else path, time=0.3)
    (number,) = scene.skins
    heat = np.arange(len(scene[number].shape.vertices)) / 2
    scene[number].shape = scene[number].shape.with_data({"heat": heat})
    again = scene
    for _ in range(2):
        viewer.save(again, path.with_suffix(".json"))
        again = viewer.load(path.with_suffix(".json"))
    for seconds in (0.3, 0.8):
        for each in (scene, again):
            each.pose(0, seconds)
        assert np.allclose(world_vertices(again[number]), world_vertices(scene[number]))
    assert np.array_equal(again[number].shape.vertex_data["heat"], heat) and not again.notices


def test_a_removed_joint_leaves_its_vertices_as_stored(path):
    scene = viewer.load(path, animation="Bend", time=1)
    scene.remove("elbow")
    scene.pose("Bend", 0.5)
    assert tip_of(scene["skin"]) == pytest.approx([2, 0, 0]) and list(scene["skin"].joints) == ["shoulder"]


def test_mistakes_are_named(path):
    scene = viewer.load(path)
    with pytest.raises(ValueError, match='no animation is called "Walk"; choose from Bend'):
        scene.pose("Walk", 0)
    with pytest.raises(ValueError, match="finite"):
        scene.pose("Bend", np.nan)
    with pytest.raises(ValueError, match="choose from wide"):
        scene["skin"].morphs = {"thin": 1}
    with pytest.raises(ValueError, match="has no morph targets"):
        scene["elbow"].morphs = [1]


def test_instances_and_nested_scenes_pose_together_or_alone(path):
    inner = scene_file_of(path.parent, [{"name": "b", "file": "arm.glb"}]).rename(
        path.with_name("inner.json")
    )
    objects = [{"name": "a", "file": "arm.glb"}, {"name": "set", "file": inner.name, "position": [0, 0, 9]}]
    scene = viewer.load(scene_file_of(path.parent, objects))
    first, second = scene["a/skin"], scene["set/b/skin"]
    scene.pose("Bend", 1)
    assert first.shape is second.shape and tip_of(second) == pytest.approx([1, 1, 9])
    scene.pose("Bend", 0, of="a")
    viewer.save(scene, path.with_name("saved.json"))
    for each in (
        scene,
        scene.copy(),
        pickle.loads(pickle.dumps(scene)),
        viewer.load(path.with_name("saved.json")),
    ):
        assert [*tip_of(each["a/skin"]), *tip_of(each["set/b/skin"])] == pytest.approx([2, 0, 0, 1, 1, 9])


def test_an_entry_places_a_lone_animated_object(tmp_path):
    gltf = Gltf()
    animate(gltf, {(gltf.node(), "scale"): [[2, 2, 2]], (0, "translation"): [[1, 0, 0]]}, [0])
    gltf.save(tmp_path / "part.glb")
    scene = viewer.load(
        scene_file_of(tmp_path, [{"file": "part.glb", "position": [0, 0, 7], "scale": 3}]), time=0
    )
    assert world_vertices(scene[0]).tolist() == [[3, 0, 7], [9, 0, 7], [3, 6, 7]]


def test_a_saved_scene_reopens_in_its_pose_with_its_landmarks(path):
    scene, saved = viewer.load(path), path.with_name("work.json")
    scene.landmarks = [Landmark("tip", anchor_of(viewer.Picker(scene).cast((1.9, 0.1, 5), DOWN)))]
    scene["shoulder"].transform = translation((0, 0, 1))
    scene.pose("Bend", 0.6)
    scene["skin"].morphs = [0.5]
    viewer.save(scene, saved)
    document, again = json.loads(saved.read_text()), viewer.load(saved)
    assert document["poses"] == [{"animations": ["Bend"], "time": 0.6}] and "meshes" not in document
    assert [edit["part"] for edit in document["objects"][0]["edits"]] == ["shoulder"]
    assert again.notices == [] and np.array_equal(
        world_vertices(again["skin"]), world_vertices(scene["skin"])
    )
    for seconds in (0.6, 1):
        for each in (scene, again):
            each.pose("Bend", seconds)
        assert position_of(again, again.landmarks[0].anchor) == position_of(scene, scene.landmarks[0].anchor)


def test_a_reload_keeps_the_pose_or_says_that_it_is_gone(path):
    scene = viewer.load(path, animation="Bend", time=1)
    scene.landmarks = [Landmark("tip", anchor_of(viewer.Picker(scene).cast(ON_THE_TIP, DOWN)))]
    scene_file.reload(scene)
    assert tip_of(scene["skin"]) == pytest.approx([1, 1, 0]) and scene.notices == []
    renamed = arm()
    renamed["animations"][0]["name"] = "Flex"
    renamed.save(path)
    scene_file.reload(scene)
    assert position_of(scene, scene.landmarks[0].anchor) == pytest.approx([2, 0, 0], abs=1e-5)
    assert any('the animation "Bend"' in text for text in scene.notices)


def test_the_command_line_takes_a_pose_and_lists_the_animations(path, capsys):
    ray = ["--ray", *map(str, ON_THE_TIP + DOWN)]
    assert main(["cast", str(path), *ray, "--animation", "bend", "--time", "1"]) == 0
    assert json.loads(capsys.readouterr().out)["joints"][0] == "elbow"
    main(["info", str(path), "--json", "--time", "1"])
    facts = json.loads(capsys.readouterr().out)
    assert facts["animations"] == [{"name": "Bend", "duration": 1}] and facts["bounds"][1][
        1
    ] == pytest.approx(1)
    assert main(["cast", str(path), *ray, "--animation", "Walk"]) != 0
    assert "choose from Bend" in capsys.readouterr().err


def test_a_large_skin_at_rest_needs_no_numba(tmp_path):
    random_creature(vertices=3000).save(tmp_path / "creature.glb")
    turn = {"axis": [1, 2, 3], "degrees": 31}
    path = scene_file_of(
        tmp_path, [{"file": "creature.glb", "position": [1e3, 0.1, 7], "rotation": turn}], unit="in"
    )
    code = f"import sys, viewer; viewer.load({str(path)!r}); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
