"""The maps and factors beyond the base colour, in each format that has them."""

import numpy as np
import pytest

import viewer
from tests.formats.models.collada import building as collada
from tests.formats.models.collada.test_reading import textured
from tests.formats.models.fbx import test_reading as fbx
from tests.formats.models.gltf.surfaces import Square, with_every_map
from tests.formats.models.placed import png

BLUE, GREY = [[[120, 130, 250, 255]]], [[[90, 90, 90, 255]]]


def of_mtl(folder, statements):
    for name, pixels in (("blue", BLUE), ("grey", GREY)):
        (folder / f"{name}.png").write_bytes(png(pixels))
    (folder / "a.mtl").write_text(f"newmtl a\n{statements}\n")
    (folder / "a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
    )
    return viewer.load(folder / "a.obj").shapes[0].materials[0]


def test_mtl_gives_its_pbr_extension(tmp_path):
    material = of_mtl(
        tmp_path, "Pm 0.25\nPr 0.5\nmap_Pr -imfchan g grey.png\nKe 0 0 0\nmap_Ke .\\blue.png\nnorm grey.png"
    )
    assert (material.metallic, material.roughness, material.emissive) == (0.25, 1, (1, 1, 1))
    names = {name: each.name for name, each in material.maps.items()}
    assert names == {"roughness": "grey.png", "normal": "grey.png", "emissive": "blue.png"}
    assert material.roughness_map.channel == 1


def test_a_bump_map_counts_only_if_it_holds_normals(tmp_path):
    assert not of_mtl(tmp_path, "map_Bump grey.png").maps
    material = of_mtl(tmp_path, "map_Bump -bm 0.5 blue.png")
    assert (material.normal_map.name, material.normal_scale) == ("blue.png", 0.5)


def test_fbx_gives_normal_and_emissive_maps_but_no_heights(tmp_path):
    pytest.importorskip("ufbx")
    objects = fbx.geometry() + fbx.record("Model", 2, "door", "Mesh")
    for number, (name, pixels) in enumerate((("blue", BLUE), ("grey", GREY))):
        (tmp_path / f"{name}.png").write_bytes(png(pixels))
        objects += fbx.record("Material", 3 + number, name, "", 'ShadingModel: "phong"\n', Shininess=20)
        objects += fbx.record("Texture", 5 + number, name, "", f'RelativeFilename: "{name}.png"\n')
    maps = [(5, 3, ', "NormalMap"'), (6, 3, ', "EmissiveColor"'), (6, 4, ', "Bump"')]
    first, second = (
        fbx.load(tmp_path, fbx.fbx(objects, [(2, 0), (1, 2), (3, 2), (4, 2), *maps])).shapes[0].materials
    )
    assert {name: each.name for name, each in first.maps.items()} == {
        "normal": "blue.png",
        "emissive": "grey.png",
    }
    assert (first.emissive, first.roughness, second.maps) == ((1, 1, 1), 1, {})


def test_collada_gives_emission_and_a_normal_map(tmp_path):
    (tmp_path / "a b.png").write_bytes(png(BLUE))
    more = "<emission><color>1 0.5 0 1</color></emission></lambert>"
    more += '<extra><bump><texture texture="s"/></bump></extra>'
    material = collada.load(tmp_path, textured().replace("</lambert>", more)).shapes[0].materials[0]
    assert (
        material.emissive == pytest.approx((1, 0.214, 0), abs=1e-3) and material.normal_map.name == "a b.png"
    )


def test_nothing_glows_for_want_of_its_emissive_map(tmp_path):
    assert of_mtl(tmp_path, "Ke 1 1 1\nmap_Ke lost.png").emissive == (0, 0, 0)
    gltf = Square()
    gltf["images"], gltf["textures"] = [{"uri": "lost.png"}], [{"source": 0}]
    material = {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}, "normalTexture": {"index": -1}}
    scene = gltf.square(material).load(tmp_path)
    assert scene.shapes[0].materials[0].emissive == (0, 0, 0)
    assert scene.notices == ["The texture lost.png is missing."]


def test_a_mesh_keeps_its_whole_material_in_a_scene_file(tmp_path):
    mesh = with_every_map()[0].mesh(tmp_path)
    scene = viewer.Scene()
    scene.add(mesh)
    viewer.save(scene, tmp_path / "scene.json")
    (tmp_path / "model.glb").unlink()
    again = viewer.load(tmp_path / "scene.json")
    before, after = (viewer.Picker(each).cast((0.3, 0.2, 1), (0, 0, -1)) for each in (scene, again))
    assert len(after.texels) == 6 and after.texels == before.texels
    kept = again.shapes[0].materials[0]
    assert (kept.metallic, kept.emissive) == (1, (1, 1, 1))
    assert np.shares_memory(kept.metallic_map.pixels, kept.roughness_map.pixels)
