import subprocess
import sys

import DracoPy
import meshopt
import numpy as np
import pytest

import viewer
from tests.formats.models.gltf.building import TRIANGLE, Gltf

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 2, 0]], np.float32)


@pytest.mark.parametrize("seed", range(12))
def test_what_is_written_is_read_with_the_same_numbers(tmp_path, seed):
    rng, gltf = np.random.default_rng(seed), Gltf()
    written = []
    for _ in range(rng.integers(1, 5)):
        positions = rng.normal(size=(rng.integers(3, 200), 3)).astype(np.float32)
        written.append((positions, rng.integers(len(positions), size=(rng.integers(1, 50), 3))))
    primitives = [
        gltf.primitive(positions) | {"indices": gltf.accessor(faces.ravel(), rng.choice(["u1", "u2", "u4"]))}
        for positions, faces in written
    ]
    gltf.node(*primitives)
    mesh = viewer.load(gltf.save(tmp_path / ("a.glb", "a.gltf")[seed % 2])).shapes[0]
    labels = mesh.triangle_labels
    numbers = np.arange(len(mesh.vertices)) if mesh.vertex_numbers is None else mesh.vertex_numbers
    for primitive, (positions, faces) in enumerate(written):
        rows = np.flatnonzero(labels.primitives == primitive)
        assert (numbers[mesh.triangles[rows]] == faces).all()
        assert (mesh.vertices[mesh.triangles[rows]] == positions[faces]).all()
        assert (rows if labels.faces is None else labels.faces[rows]).tolist() == list(range(len(faces)))


@pytest.mark.parametrize(
    ("mode", "kind", "expected"),
    [
        (0, "point", [[0], [1], [2], [3], [4]]),
        (1, "line", [[0, 1], [2, 3]]),
        (2, "line", [[0, 1], [1, 2], [2, 3], [3, 4], [4, 0]]),
        (3, "line", [[0, 1], [1, 2], [2, 3], [3, 4]]),
        (4, "triangle", [[0, 1, 2]]),
        (5, "triangle", [[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
        (6, "triangle", [[1, 2, 0], [2, 3, 0], [3, 4, 0]]),
    ],
)
def test_primitive_modes(tmp_path, mode, kind, expected):
    gltf = Gltf()
    gltf.node(gltf.primitive(SQUARE, mode=mode))
    mesh = gltf.mesh(tmp_path)
    assert mesh.elements(kind).tolist() == expected
    assert len(mesh.triangles) + len(mesh.lines) + len(mesh.points) == len(expected)


def test_primitives_on_the_same_vertices_hold_them_once(tmp_path):
    gltf = Gltf()
    shared = gltf.accessor(SQUARE)
    gltf.node(gltf.primitive(shared, [0, 1, 2]), gltf.primitive(), gltf.primitive(shared, [1, 3], mode=1))
    mesh = gltf.mesh(tmp_path)
    assert len(mesh.vertices) == 8
    assert mesh.triangle_labels.primitives.tolist() == [0, 1]
    assert (mesh.lines.tolist(), mesh.line_labels.primitives.tolist()) == ([[1, 3]], [2])


def test_a_mesh_takes_only_its_own_vertices_from_a_long_shared_list(tmp_path):
    gltf, positions = Gltf(), np.random.default_rng(0).random((5000, 3), np.float32)
    gltf.node(gltf.primitive(positions, [4000, 7, 90]))
    mesh = gltf.mesh(tmp_path)
    assert len(mesh.vertices) == 3
    assert mesh.vertex_numbers[mesh.triangles].tolist() == [[4000, 7, 90]]
    assert (mesh.vertices[mesh.triangles[0]] == positions[[4000, 7, 90]]).all()


def test_interleaved_and_unaligned_accessors(tmp_path):
    gltf, uvs = Gltf(), np.array([[0, 1], [0.5, 0.25], [1, 0]], np.float32)
    view = gltf.view(b"\0" + np.hstack([TRIANGLE, uvs]).tobytes(), byteStride=20)
    position = gltf.accessor(TRIANGLE, bufferView=view, byteOffset=1)
    gltf.node(
        gltf.primitive(position, None, {"TEXCOORD_0": gltf.accessor(uvs, bufferView=view, byteOffset=13)})
    )
    mesh = gltf.mesh(tmp_path)
    assert (mesh.vertices == TRIANGLE).all() and (mesh.uvs.values == uvs).all()
    assert mesh.vertices.flags.aligned


@pytest.mark.parametrize("based", [True, False])
def test_sparse_accessors(tmp_path, based):
    gltf = Gltf()
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([7, 8, 9]).tobytes())},
    }
    gltf.node(
        gltf.primitive(gltf.accessor(TRIANGLE, sparse=sparse, **({} if based else {"bufferView": None})))
    )
    assert gltf.mesh(tmp_path).vertices.tolist() == [[0, 0, 0], [based, 0, 0], [7, 8, 9]]


def test_quantised_accessors(tmp_path):
    gltf = Gltf()
    attributes = {
        "NORMAL": gltf.accessor([[-128, -127, 127]] * 3, "i1", normalized=True),
        "TEXCOORD_0": gltf.accessor([[1, 65535]] * 3, "u2", normalized=True),
        "COLOR_0": gltf.accessor([[255, 0, 51]] * 3, "u1", normalized=True),
    }
    gltf.node(gltf.primitive(gltf.accessor(TRIANGLE * -30000, "i2"), None, attributes))
    mesh = gltf.mesh(tmp_path)
    assert (mesh.vertices == TRIANGLE * -30000).all()
    assert mesh.normals.values[0].tolist() == [-1, -1, 1]
    assert mesh.uvs.values[0].tolist() == [1 / 65535, 1]
    assert mesh.colors.values[0].tolist() == [255, 0, 51, 255] and mesh.linear_colors


def test_an_attribute_that_one_primitive_lacks_is_nan_there(tmp_path):
    gltf = Gltf()
    colors = {"COLOR_0": gltf.accessor([[255, 0, 51]] * 3, "u1", normalized=True)}
    gltf.node(gltf.primitive(), gltf.primitive(attributes=colors))
    values = gltf.mesh(tmp_path).colors.values
    assert np.isnan(values[:3]).all()
    np.testing.assert_allclose(values[3], [1, 0, 0.2, 1])


def draco_model(damage=bytes):
    gltf, faces = Gltf(), np.array([[0, 1, 2], [1, 3, 2]])
    packed = DracoPy.encode(SQUARE[:4], faces, preserve_order=True)
    draco = {"bufferView": gltf.view(damage(packed)), "attributes": {"POSITION": 0}}
    uvs = {"TEXCOORD_0": gltf.accessor(SQUARE[:4, :2])}
    primitive = gltf.primitive(gltf.accessor(SQUARE[:4], bufferView=None), None, uvs)
    primitive["indices"] = gltf.accessor(faces.ravel(), "u2", bufferView=None)
    gltf.node(primitive | {"extensions": {"KHR_draco_mesh_compression": draco}})
    gltf["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    return gltf


def test_draco_beside_a_plain_attribute(tmp_path):
    mesh = draco_model().mesh(tmp_path)
    assert mesh.triangles.tolist() == [[0, 1, 2], [1, 3, 2]]
    np.testing.assert_allclose(mesh.vertices, SQUARE[:4], atol=1e-4)
    assert (mesh.uvs.values == SQUARE[:4, :2]).all()


def test_draco_primitives_that_name_the_same_accessors_keep_their_own_data(tmp_path):
    gltf = draco_model()
    packed = DracoPy.encode(SQUARE[:4] + 5, np.array([[0, 1, 2], [1, 3, 2]]), preserve_order=True)
    draco = {"bufferView": gltf.view(packed), "attributes": {"POSITION": 0}}
    gltf.node(gltf["meshes"][0]["primitives"][0] | {"extensions": {"KHR_draco_mesh_compression": draco}})
    assert [mesh.vertices.min() for mesh in gltf.load(tmp_path).shapes] == [0, 5]


def test_damaged_draco_is_refused(tmp_path):
    with pytest.raises(viewer.LoadError, match="Draco"):
        draco_model(lambda data: data[:20]).load(tmp_path)


def meshopt_model(extension="EXT_meshopt_compression"):
    gltf = Gltf()

    def packed(rows, dtype, mode):
        data = meshopt.encode_gltf_buffer(rows, mode)
        gltf.view(data)
        details = gltf["bufferViews"][-1] | {"count": len(rows), "byteStride": rows[0].nbytes, "mode": mode}
        view = gltf.add("bufferViews", buffer=1, byteLength=rows.nbytes, extensions={extension: details})
        return gltf.accessor(rows, dtype, bufferView=view)

    indices = packed(np.uint32([0, 1, 2, 2, 1, 3]), "u4", "TRIANGLES")
    gltf.node(gltf.primitive(packed(SQUARE, "f4", "ATTRIBUTES")) | {"indices": indices})
    gltf["buffers"] = [{"byteLength": len(gltf.binary)}, {"byteLength": 1000, "uri": "never-read.bin"}]
    return gltf


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt(tmp_path, extension):
    mesh = meshopt_model(extension).mesh(tmp_path)
    assert (mesh.vertices == SQUARE).all() and mesh.triangles.tolist() == [[0, 1, 2], [2, 1, 3]]


def test_a_plain_model_imports_no_heavy_library(tmp_path):
    gltf = Gltf()
    gltf.node()
    script = "import sys, viewer; viewer.load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", script, gltf.save(tmp_path / "a.glb")], text=True
    )
    assert not {"numba", "PIL", "pyrr", "DracoPy", "meshopt"} & set(modules.split())


def test_a_lone_primitive_is_kept_as_any_mesh_is(tmp_path):
    gltf, rows = Gltf(), np.arange(18, dtype="f4").reshape(3, 6)
    view = gltf.view(rows.tobytes(), byteStride=24)
    position, normal = (gltf.accessor(rows[:, :3], bufferView=view, byteOffset=start) for start in (0, 12))
    gltf.node(gltf.primitive(position, [0, 1, 2], {"NORMAL": normal}))
    mesh = gltf.mesh(tmp_path)
    assert np.array_equal(np.hstack([mesh.vertices, mesh.normals.values]), rows)
    assert mesh.bounds.tolist() == [[0, 1, 2], [12, 13, 14]] and mesh.triangles.dtype == np.int32
    for array in (mesh.vertices, mesh.normals.values, mesh.triangles, mesh.triangle_labels.primitives):
        assert array.flags.c_contiguous and array.flags.aligned and not array.flags.writeable
