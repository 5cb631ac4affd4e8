import math

import numpy as np
import pytest

from tests.formats.models.gltf.building import TRIANGLE, Gltf
from tests.formats.models.placed import world_vertices
from viewer.geometry.transforms import translation

QUARTER_ABOUT_Z = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


def test_hierarchy_names_and_shared_meshes(tmp_path):
    gltf = Gltf()
    gltf.node(name="Tür", translation=[1, 0, 0], rotation=QUARTER_ABOUT_Z, scale=[2, 1, 1])
    gltf["meshes"][0]["name"] = "panel"
    gltf.add("nodes", mesh=0)
    gltf.add("nodes", children=[1, 0], matrix=translation((0, 0, 5)).T.ravel().tolist())
    scene = gltf.load(tmp_path)
    assert scene.paths == ["node 2", "node 2/panel", "node 2/Tür"]
    assert (len(scene.shapes), scene.unit, scene.up) == (1, "m", (0, 1, 0))
    assert world_vertices(scene["Tür"]).tolist() == [[1, 0, 5], [1, 2, 5], [0, 0, 5]]


@pytest.mark.parametrize(("default", "names"), [({"scene": 1}, ["b"]), ({}, ["a"])])
def test_one_of_several_scenes_is_shown(tmp_path, default, names):
    gltf = Gltf()
    gltf.update(default, scenes=[{"nodes": [gltf.node(name=name)]} for name in "ab"])
    scene = gltf.load(tmp_path)
    assert scene.names == names and "2 scenes" in scene.notices[0]


def test_meshes_without_nodes_are_shown(tmp_path):
    gltf = Gltf()
    gltf.add("meshes", name="loose", primitives=[gltf.primitive()])
    assert gltf.load(tmp_path)["loose"].shape.triangles.tolist() == [[0, 1, 2]]


def test_a_file_with_nothing_to_show_says_so(tmp_path):
    assert Gltf().load(tmp_path).notices == ["It holds no geometry to show."]


def test_a_hidden_node_hides_its_children(tmp_path):
    gltf = Gltf()
    gltf.add("nodes", children=[gltf.node()], extensions={"KHR_node_visibility": {"visible": False}})
    gltf.node()
    assert gltf.load(tmp_path).shown.tolist() == [False, False, True]


def test_instances_act_before_their_node_and_leave_its_children_alone(tmp_path):
    gltf = Gltf()
    attributes = {
        "TRANSLATION": gltf.accessor([[1, 0, 0], [0, 0, 3]]),
        "ROTATION": gltf.accessor([[0, 0, 0, 32767], [0, 0, 23170, 23170]], "i2", normalized=True),
    }
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.node(name="tree", scale=[2, 2, 2], children=[gltf.node(name="sign")], extensions=extensions)
    scene = gltf.load(tmp_path)
    assert scene.names == ["tree", "sign", "tree", "tree"] and scene.instances.tolist() == [-1, -1, 0, 1]
    assert scene[0].shape is None
    placed = [world_vertices(scene[number])[1] for number in (1, 2, 3)]
    np.testing.assert_allclose(placed, [[2, 0, 0], [4, 0, 0], [0, 2, 6]], atol=1e-4)


def test_a_nodes_morph_weights_override_its_meshs(tmp_path):
    gltf = Gltf()
    targets = [{"POSITION": gltf.accessor([step] * 3)} for step in ([0, 0, 2], [4, 0, 0])]
    gltf.add("meshes", primitives=[gltf.primitive(targets=targets)], weights=[0.5, 0])
    gltf["nodes"] = [{"mesh": 0}, {"mesh": 0, "weights": [0.1, 1]}]
    assert [item.shape.vertices[0].tolist() for item in gltf.load(tmp_path)] == [[0, 0, 1], [4, 0, 0.2]]


def skinned_model(**own_transform):
    gltf = Gltf()
    attributes = {
        "NORMAL": gltf.accessor([[1, 0, 0]] * 3),
        "JOINTS_0": gltf.accessor([[0, 9, 9, 9], [1, 0, 0, 0], [0, 0, 0, 0]], "u1"),
        "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0], [1, 0, 0, 0], [0.5, 0, 0, 0]]),
        "JOINTS_1": gltf.accessor([[1, 0, 0, 0]] * 3, "u2"),
        "WEIGHTS_1": gltf.accessor([[0, 0, 0, 0], [0, 0, 0, 0], [0.5, 0, 0, 0]]),
    }
    gltf.node(gltf.primitive(TRIANGLE, None, attributes), name="body", skin=0, **own_transform)
    gltf["nodes"] += [{"translation": [0, 0, 2], "children": [2]}, {"rotation": QUARTER_ABOUT_Z}]
    binds = gltf.accessor([np.eye(4).ravel(), translation((1, 0, 0)).T.ravel()])
    gltf.add("skins", joints=[1, 2], inverseBindMatrices=binds)
    gltf["scenes"] = [{"nodes": [0]}]
    return gltf


@pytest.mark.parametrize("own", [{}, {"translation": [5, 6, 7], "scale": [2, 2, 2]}, {"scale": [0, 0, 0]}])
def test_a_skin_follows_its_joints_and_not_its_node(tmp_path, own):
    (body,) = (item for item in skinned_model(**own).load(tmp_path) if item.shape)
    assert body.name == "body"
    np.testing.assert_allclose(world_vertices(body), [[0, 0, 2], [0, 2, 2], [-0.5, 1, 2]], atol=1e-12)
    np.testing.assert_allclose(body.shape.normals.values[:2], [[1, 0, 0], [0, 1, 0]], atol=1e-7)


def test_cameras_are_listed_and_the_first_view_still_frames_the_model(tmp_path):
    gltf = Gltf()
    gltf.node()
    gltf["cameras"] = [{"name": "eye", "perspective": {"yfov": math.pi / 3}}, {"orthographic": {"ymag": 2}}]
    gltf["cameras"].append({"perspective": {"yfov": 0}})
    gltf.add("nodes", camera=0, translation=[0, 0, 4])
    gltf.add("nodes", camera=1, name="side", translation=[9, 0, 0], rotation=[0, 0.7071068, 0, 0.7071068])
    gltf.add("nodes", camera=2, name="broken")
    scene = gltf.load(tmp_path)
    eye, side = scene.cameras.values()
    assert list(scene.cameras) == ["eye", "side"] and scene.camera is None
    assert (eye.eye, eye.target, eye.fov) == ((0, 0, 4), (0, 0, 0), pytest.approx(60))
    assert (side.target, side.ortho_height) == ((0.5, 0, 0), 4)
    assert "broken" in scene.notices[0]
