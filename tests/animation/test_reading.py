"""Animations as glTF stores them, sound and broken."""

import DracoPy
import meshopt
import numpy as np
import pytest

from tests.animation.models import animate, arm, random_creature, tip_of, world_vertices
from tests.formats.models.gltf.building import TRIANGLE, Gltf
from viewer.geometry.transforms import rotation


def moving(tmp_path, path, values, times=(1, 3), **more):
    gltf = Gltf()
    animate(gltf, {(gltf.node(name="part"), path): values}, times, **more)
    return gltf.load(tmp_path)


def transform_at(scene, seconds):
    scene.pose(0, seconds)
    return scene["part"].transform


@pytest.mark.parametrize(
    ("interpolation", "xs", "expected"),
    [
        ("STEP", [2, 6], [2, 2, 2, 6, 6]),
        ("LINEAR", [2, 6], [2, 2, 4, 6, 6]),
        # Half way, the tangents add (out - in) * 2 s / 8.
        ("CUBICSPLINE", [99, 2, 5, 1, 6, 99], [2, 2, 5, 6, 6]),
    ],
)
def test_interpolation_and_holding_beyond_the_keys(tmp_path, interpolation, xs, expected):
    scene = moving(tmp_path, "translation", [[x, 0, 0] for x in xs], interpolation=interpolation)
    assert [transform_at(scene, seconds)[0, 3] for seconds in (-1, 1, 2, 3, 1e300)] == expected
    assert scene.animations["animation 0"].duration == 3


def test_a_step_is_taken_at_the_time_that_was_typed_for_it(tmp_path):
    scene = moving(tmp_path, "translation", np.eye(3), (0, 0.1, 0.2), interpolation="STEP")
    assert [transform_at(scene, seconds)[:3, 3].argmax() for seconds in (0.0999, 0.1, 0.2)] == [0, 1, 2]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rotation_turns_evenly_and_the_short_way(tmp_path, sign):
    end = sign * np.array([0, 0, np.sin(np.pi / 3), 0.5])
    scene = moving(tmp_path, "rotation", [[0, 0, 0, 1], end])
    np.testing.assert_allclose(transform_at(scene, 1.5), rotation((0, 0, 1), 30), atol=1e-7)


def test_a_track_replaces_one_part_of_a_matrix(tmp_path):
    gltf, stored = Gltf(), rotation((1, 2, 3), 40) @ np.diag([-2, 3, 4, 1])
    animate(
        gltf, {(gltf.node(name="part", matrix=stored.T.ravel().tolist()), "translation"): [[5, 6, 7]]}, [0]
    )
    stored[:3, 3] = 5, 6, 7
    np.testing.assert_allclose(transform_at(gltf.load(tmp_path), 0), stored, atol=1e-15)


def test_quantised_and_meshopt_keys(tmp_path):
    gltf = arm()
    keys = np.array([[0, 0, 0, 32767], [0, 0, 23170, 23170]], "i2")
    data = meshopt.encode_gltf_buffer(keys.view("u1"), "ATTRIBUTES")
    packed = {"buffer": 0, "byteOffset": len(gltf.binary), "byteLength": len(data), "byteStride": 8}
    view = gltf.view(
        data, extensions={"EXT_meshopt_compression": packed | {"count": 2, "mode": "ATTRIBUTES"}}
    )
    gltf["bufferViews"][view]["byteLength"] = keys.nbytes
    gltf["animations"][0]["samplers"][0]["output"] = gltf.accessor(
        keys, "i2", normalized=True, bufferView=view
    )
    scene = gltf.load(tmp_path)
    scene.pose("Bend", 1)
    assert tip_of(scene["skin"]) == pytest.approx([1, 1, 0], abs=1e-15)


def test_draco_with_a_skin_and_a_sparse_target(tmp_path):
    gltf = arm()
    plain = gltf.load(tmp_path)["skin"].shape
    joints, weights = (
        np.uint8([[0, 1, 0, 0]] * 6),
        np.pad(plain.influences.weights, ((0, 0), (0, 2))).astype("f4"),
    )
    positions, more = plain.vertices.astype("f4"), {7: joints, 8: weights, 9: plain.vertices.astype("f4")}
    data = DracoPy.encode(positions, plain.triangles, preserve_order=True, generic_attributes=more)
    primitive = gltf["meshes"][0]["primitives"][0]
    for index in primitive["attributes"].values():
        del gltf["accessors"][index]["bufferView"]
    draco = {"bufferView": gltf.view(data), "attributes": {"JOINTS_0": 7, "WEIGHTS_0": 8, "POSITION": 9}}
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(np.uint8([5])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([0, 0, 4]))},
    }
    primitive["targets"] = [{"POSITION": gltf.accessor(positions, bufferView=None, sparse=sparse)}]
    primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    scene = gltf.load(tmp_path)
    scene.pose("Bend", 1)
    scene["skin"].morphs = {"wide": 0.5}
    assert tip_of(scene["skin"]) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("vertices", [30, 3000])
def test_three_sets_of_joints_with_normals_and_tangents(tmp_path, vertices):
    """The larger mesh is posed by the kernel."""
    scene = random_creature(vertices=vertices, joint_sets=3).load(tmp_path)
    scene.pose("Move", 0.8)
    mesh, skin = scene["skin"].shape, scene.rigs[0].rig.deformed[0].skin
    deformer, influences = mesh.deformation.deformer, mesh.influences
    assert influences.joints.shape == (vertices, 12)
    matrices = (
        np.array([joint.world_from_object for joint in scene["skin"].joints.values()]) @ skin.inverse_binds
    )
    blend = np.einsum("nk,nkij->nij", influences.weights, matrices[influences.joints])[:, :3]
    targets = zip(scene["skin"].morphs.values(), deformer.targets.values(), strict=True)
    morphed = deformer.bound["POSITION"] + sum(
        np.float64(weight) * target[0].steps for weight, target in targets
    )
    np.testing.assert_allclose(
        mesh.vertices, np.einsum("nij,nj->ni", blend[..., :3], morphed) + blend[..., 3], atol=1e-13
    )
    normals = np.linalg.solve(blend[..., :3].mT, deformer.bound["NORMAL"][..., None])[..., 0]
    normals *= np.sign(np.linalg.det(blend[..., :3]))[:, None]
    for posed, expected in ((mesh.normals.values, normals), (mesh.tangents.values[:, :3], blend[..., 0])):
        np.testing.assert_allclose(
            posed, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-6
        )
    assert (mesh.tangents.values[:, 3] == -1).all()


def test_the_skinned_nodes_own_transform_and_its_track_do_not_count(tmp_path):
    gltf = arm(translation=[5, 0, 0], scale=[2, 2, 2])
    animate(gltf, {(2, "translation"): [[7, 8, 9]], (2, "scale"): [[0, 0, 0]]}, [0], name="Away")
    scene = gltf.load(tmp_path)
    scene.pose(["Bend", "Away"], 1)
    assert tip_of(scene["skin"]) == pytest.approx([1, 1, 0])


def test_nodes_of_one_mesh_and_its_instances_morph_apart(tmp_path):
    gltf = Gltf()
    attributes = {"COLOR_0": gltf.accessor([[0, 0, 0, 255]] * 3, "u1", normalized=True)}
    targets = [{"POSITION": gltf.accessor([[0, 0, 2]] * 3), "COLOR_0": gltf.accessor([[1, 0, 0]] * 3)}]
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": gltf.accessor(np.zeros((2, 3)))}}}
    first = gltf.node(
        gltf.primitive(), gltf.primitive(attributes=attributes, targets=targets), extensions=copies
    )
    gltf.add("nodes", mesh=0, name="still")
    animate(gltf, {(first, "weights"): [0, 1]}, [0, 1])
    scene = gltf.load(tmp_path)
    scene.pose(0, 0.5)
    one, other = scene[first].children
    assert one.shape is other.shape and dict(scene["still"].morphs) == {"target 0": 0}
    assert world_vertices(one).tolist() == [*TRIANGLE.tolist(), *(TRIANGLE + np.array([0, 0, 1])).tolist()]
    assert one.shape.colors.values[3].tolist() == [0.5, 0, 0, 1]


def test_names_are_made_where_they_lack_or_repeat(tmp_path):
    gltf = arm()
    gltf["nodes"][0]["name"] = "elbow"
    for x, name in enumerate([{}, {"name": "Bend"}]):
        animate(gltf, {(0, "translation"): [[x, 0, 0]]}, [0], **name)
    scene = gltf.load(tmp_path)
    assert list(scene.animations) == ["Bend", "animation 1", "Bend[2]"]
    assert list(scene["skin"].joints) == ["elbow", "elbow[2]"]
    scene.pose("bend[2]")
    assert tip_of(scene["skin"]).tolist() == [3, 0, 0] and scene.notices == []


def test_a_pointer_to_a_node_is_played_and_another_is_noted(tmp_path):
    gltf = arm()
    channels = gltf["animations"][0]["channels"]
    channels[:] = [
        {
            "sampler": 0,
            "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": each}}},
        }
        for each in ("/nodes/1/rotation", "/materials/0/alphaCutoff")
    ]
    scene = gltf.load(tmp_path)
    scene.pose("Bend", 1)
    assert tip_of(scene["skin"]) == pytest.approx([1, 1, 0])
    assert len(scene.notices) == 1 and "/materials/0/alphaCutoff" in scene.notices[0]


@pytest.mark.parametrize(
    ("target", "values", "times", "more", "cause"),
    [
        ((0, "scale"), np.ones((2, 3)), [1, 0], {}, "not finite and in order"),
        ((0, "scale"), np.ones((2, 3)), [0, np.inf], {}, "not finite and in order"),
        ((0, "scale"), np.ones((3, 3)), [0, 1], {}, "3 elements, where 2 are needed"),
        ((0, "scale"), np.ones((2, 3)), [0, 1], {"interpolation": "CUBICSPLINE"}, "where 6 are needed"),
        ((0, "scale"), np.ones((2, 3)), [0, 1], {"interpolation": "BEZIER"}, "BEZIER is not known"),
        ((0, "scale"), np.full((2, 3), np.nan), [0, 1], {}, "not all finite"),
        ((0, "rotation"), np.ones((2, 3)), [0, 1], {}, "does not suit"),
        ((0, "weights"), [0, 1], [0, 1], {}, "shoulder has no morph targets"),
        ((9, "scale"), np.ones((2, 3)), [0, 1], {}, "node 9"),
        ((0, "scale"), 99, [0, 1], {}, "accessor 99"),
        ((-1, "scale"), np.ones((2, 3)), [0, 1], {}, "Animation 1 was skipped"),
    ],
)
def test_a_broken_track_is_noted_and_the_rest_plays(tmp_path, target, values, times, more, cause):
    gltf = arm()
    animate(gltf, {target: values}, times, **more)
    for accessor in gltf["accessors"]:
        accessor.pop("max", None)  # JSON has no infinity.
    scene = gltf.load(tmp_path)
    assert len(scene.notices) == 1 and cause in scene.notices[0]
    assert list(scene.animations) == ["Bend"]


def test_a_broken_target_is_noted(tmp_path):
    gltf = arm()
    gltf["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": gltf.accessor(TRIANGLE)}]
    (text,) = gltf.load(tmp_path).notices
    assert text.startswith('The morph target "wide" was skipped: accessor')
