"""Further attributes, and extensions in pairs."""

import io

import DracoPy
import numpy as np
import pytest
from PIL import Image

from tests.formats.models.gltf.building import TRIANGLE, Gltf
from tests.formats.models.placed import world_vertices


def test_custom_attributes_and_further_sets_are_values(tmp_path):
    gltf = Gltf()
    attributes = {
        "_ID": gltf.accessor([7, 8, 9], "u2"),
        "_SHARE": gltf.accessor([0, 51, 255], "u1", normalized=True),
        "TEXCOORD_0": gltf.accessor(TRIANGLE[:, :2]),
        "TEXCOORD_1": gltf.accessor(2 * TRIANGLE[:, :2]),
        "COLOR_1": gltf.accessor(TRIANGLE),
        "TANGENT": gltf.accessor(np.ones((3, 4))),
        "_SHORT": gltf.accessor([1]),
    }
    gltf.node(gltf.primitive(attributes=attributes))
    scene = gltf.load(tmp_path)
    values = scene.shapes[0].vertex_data
    assert list(values) == ["_ID", "_SHARE", "TEXCOORD_1", "COLOR_1"]
    assert (values["_ID"].dtype, values["_SHARE"].tolist()) == (np.uint16, [0, 0.2, 1])
    assert len(scene.notices) == 1 and "_SHORT was skipped" in scene.notices[0]


def test_a_primitive_without_a_value_has_nan(tmp_path):
    gltf = Gltf()
    gltf.node(gltf.primitive(), gltf.primitive(attributes={"_ID": gltf.accessor([1, 2, 2**24 + 1], "u4")}))
    np.testing.assert_equal(gltf.mesh(tmp_path).vertex_data["_ID"], [np.nan] * 3 + [1, 2, 2**24 + 1])


@pytest.mark.parametrize("double_sided", [None, False, True])
def test_a_material_is_single_sided_unless_it_says_otherwise(tmp_path, double_sided):
    gltf = Gltf()
    said = {} if double_sided is None else {"doubleSided": double_sided}
    gltf.node(gltf.primitive(material=gltf.add("materials", **said)))
    assert gltf.mesh(tmp_path).materials[0].double_sided is bool(double_sided)


@pytest.mark.parametrize(
    ("declared", "stored", "top"), [("i2", "f4", 32767), ("u2", "u2", 65535), ("u1", "u4", 255)]
)
@pytest.mark.parametrize("mode", [0, 4])
def test_draco_with_normalised_integers(tmp_path, declared, stored, top, mode):
    gltf, whole = Gltf(), (TRIANGLE * top).astype(stored)
    faces = np.array([[0, 1, 2]]) if mode else None
    packed = DracoPy.encode(TRIANGLE, faces, preserve_order=True, generic_attributes={9: whole})
    accessor = gltf.accessor(whole, declared, bufferView=None, normalized=True)
    draco = {"bufferView": gltf.view(packed), "attributes": {"POSITION": 9, "COLOR_0": 9, "NORMAL": 9}}
    primitive = gltf.primitive(accessor, None, {"COLOR_0": accessor, "NORMAL": accessor}, mode=mode)
    primitive["indices"] = gltf.accessor([0, 1, 2], "u2", bufferView=None)
    gltf.node(primitive | {"extensions": {"KHR_draco_mesh_compression": draco}})
    mesh = gltf.mesh(tmp_path)
    assert mesh.vertices.tolist() == mesh.normals.values.tolist() == TRIANGLE.tolist()
    assert mesh.colors.values[1, 0] == mesh.colors.values[1, 3]
    assert mesh.elements("triangle" if mode else "point").ravel().tolist() == [0, 1, 2]


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4"])
@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (2, [[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 6], [6, 3]]),
        (3, [[0, 1], [1, 2], [3, 4], [4, 5], [5, 6]]),
        (5, [[0, 1, 2], [3, 4, 5], [4, 6, 5]]),
        (6, [[1, 2, 0], [4, 5, 3], [5, 6, 3]]),
    ],
)
def test_the_largest_index_restarts(tmp_path, dtype, mode, expected):
    gltf, restart = Gltf(), np.iinfo(dtype).max
    indices = gltf.accessor([0, 1, 2, restart, restart, 3, 4, 5, 6, restart], dtype)
    vertices = np.random.default_rng(0).random((7 if dtype == "u1" else 2000, 3))
    gltf.node(gltf.primitive(vertices, mode=mode) | {"indices": indices})
    gltf["extensionsRequired"] = ["KHR_mesh_primitive_restart"]
    assert gltf.mesh(tmp_path).elements("line" if mode < 4 else "triangle").tolist() == expected


def test_cesium_rtc_moves_the_roots_with_every_digit(tmp_path):
    gltf = Gltf()
    gltf.add("nodes", children=[gltf.node(name="house")], translation=[1, 0, 0])
    center = [4280244.188298307, 644712.5, 4669424.25]
    gltf.update(extensionsRequired=["CESIUM_RTC"], extensions={"CESIUM_RTC": {"center": center}})
    scene = gltf.load(tmp_path)
    assert world_vertices(scene["house"])[0].tolist() == [center[0] + 1, center[2], -center[1]]
    assert scene.notices == []


def test_tangents_and_every_uv_set_are_kept(tmp_path):
    gltf, first = Gltf(), TRIANGLE[:, :2]
    attributes = {
        "NORMAL": gltf.accessor([[0, 0, 1]] * 3),
        "TANGENT": gltf.accessor([[1, 0, 0, -1]] * 3),
        "TEXCOORD_0": gltf.accessor(first),
        "TEXCOORD_1": gltf.accessor(2 * first, "u1"),
    }
    picture = io.BytesIO()
    Image.new("RGB", (1, 1)).save(picture, "PNG")
    gltf.add("textures", source=gltf.add("images", bufferView=gltf.view(picture.getvalue())))
    on_second = gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0, "texCoord": 1}})
    gltf.node(
        gltf.primitive(attributes=attributes), gltf.primitive(attributes=attributes, material=on_second)
    )
    mesh = gltf.mesh(tmp_path)
    assert mesh.tangents.values.tolist() == [[1, 0, 0, -1]] * 6
    assert mesh.uvs.values.tolist() == first.tolist() + (2 * first).tolist()
    assert mesh.uv_set(0).values.tolist() == first.tolist() * 2
    assert mesh.uv_set(1).values.tolist() == (2 * first).tolist() * 2
    assert mesh.uv_set(2) is None and mesh.with_vertices(mesh.vertices).tangents is None
