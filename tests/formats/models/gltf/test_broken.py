import re
import socket

import pytest

import viewer
from tests.formats.memory_cap import load_capped
from tests.formats.models.gltf.building import Gltf, glb_of
from tests.formats.models.gltf.test_geometry import meshopt_model
from tests.formats.models.gltf.test_materials import textured
from tests.formats.models.gltf.test_nodes import skinned_model
from tests.formats.mutation import assert_survives_mutation


def triangle(**changes):
    gltf = Gltf()
    gltf.node(gltf.primitive(indices=[0, 1, 2]))
    gltf.update(changes)
    return gltf


def with_accessor(number, **changes):
    gltf = triangle()
    gltf["accessors"][number] = {
        k: v for k, v in (gltf["accessors"][number] | changes).items() if v is not None
    }
    return gltf


@pytest.mark.parametrize(
    ("gltf", "cause"),
    [
        (triangle(extensionsRequired=["ACME_packed", "KHR_materials_ior"]), "not supported: ACME_packed$"),
        (triangle(asset={"version": "1.0"}, nodes={"root": {}}), "version 1.0"),
        (triangle(nodes=[{"children": [1]}, {"children": [0], "name": "b"}]), "cycle"),
        (triangle(nodes=[{"children": [7]}]), "node 7"),
        (triangle(nodes=[{"mesh": 3}]), "mesh 3"),
        (triangle(nodes=[{"mesh": -1}]), r"nodes\[0\].mesh"),
        (triangle(nodes=[{"scale": [1e200] * 3, "children": [1]}, {"scale": [1e200] * 3}]), "not finite"),
        (triangle(scenes=[{"nodes": [0]}], scene=2), "scene 2"),
        (triangle(buffers=[{"uri": "gone.bin"}]), "gone.bin is missing"),
        (with_accessor(1, count=2), "index 2, but there are 2 vertices"),
        (with_accessor(1, count=4), "4 elements, more than its 36 bytes"),
        (with_accessor(1, type="VEC2"), "VEC2"),
        (with_accessor(0, componentType=5126), "fractions"),
    ],
)
def test_a_fault_is_named(tmp_path, gltf, cause):
    with pytest.raises(viewer.LoadError, match=f"model.glb: .*{cause}"):
        gltf.load(tmp_path)


def test_a_required_extension_for_shading_is_only_a_notice(tmp_path):
    scene = triangle(extensionsRequired=["KHR_materials_clearcoat", "KHR_mesh_quantization"]).load(tmp_path)
    assert len(scene.notices) == 1 and "KHR_materials_clearcoat" in scene.notices[0]


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_file_cut_short_anywhere_is_refused(tmp_path, name):
    path = triangle().save(tmp_path / name)
    data = path.read_bytes()
    for length in range(4, len(data), 7):
        path.write_bytes(data[:length])
        with pytest.raises(viewer.LoadError, match="cut short"):
            viewer.load(path)


def test_bad_json_names_its_line(tmp_path):
    (path := tmp_path / "a.gltf").write_text('{\n"asset": {},\n"nodes": [,]}')
    with pytest.raises(viewer.LoadError, match="line 3"):
        viewer.load(path)


def test_uris_never_reach_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        assert "a.png is missing" in textured({"uri": f"{address}/a.png"}).load(tmp_path).notices[0]
        with pytest.raises(viewer.LoadError, match="network"):
            triangle(buffers=[{"uri": f"{address}/a.bin"}]).load(tmp_path)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path):
    instanced = with_accessor(0, count=10**9, type="VEC3", bufferView=None)
    instanced["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}
    swollen = meshopt_model()
    swollen["bufferViews"][3]["extensions"]["EXT_meshopt_compression"]["count"] = 10**8
    cases = {
        "levels": triangle(nodes=[*({"children": [n + 1]} for n in range(50_000)), {}]),
        "objects": triangle(nodes=[*({"children": [n + 1] * 2} for n in range(60)), {}]),
        "2,000,000 objects": instanced,
        "more than its 36 bytes": with_accessor(1, count=10**12),
        "has no data": with_accessor(1, count=10**8, bufferView=None),
        "cannot hold": swollen,
    }
    paths = [gltf.save(tmp_path / f"{number}.glb") for number, gltf in enumerate(cases.values())]
    (nested := tmp_path / "nested.gltf").write_text(
        '{"asset": {}, "extras": ' + "[" * 10**6 + "]" * 10**6 + "}"
    )
    for cause, line in zip([*cases, "nests"], load_capped(*paths, nested), strict=True):
        assert re.match(f"refused: .*{cause}", line)


@pytest.mark.parametrize("make", [textured, skinned_model, meshopt_model])
def test_mutations(tmp_path, make):
    gltf, path = make(), tmp_path / "a.glb"
    assert_survives_mutation(path, gltf.text(), rounds=300, wrap=lambda text: glb_of(text, gltf.binary))
    assert_survives_mutation(path, gltf.binary, rounds=50, wrap=lambda binary: glb_of(gltf.text(), binary))
    assert_survives_mutation(path, glb_of(gltf.text(), gltf.binary), rounds=50)


def test_an_unknown_extension_that_is_not_required_is_noted(tmp_path):
    scene = triangle(extensionsUsed=["ACME_bends", "KHR_materials_ior", "KHR_texture_transform"]).load(
        tmp_path
    )
    assert scene.notices == ["Unknown extensions were skipped: ACME_bends."]
