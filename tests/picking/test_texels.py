import json
import pickle

import numpy as np
import pytest

import viewer
from tests.formats.models.gltf.surfaces import (
    CLAMP,
    CORNERS,
    MIRROR,
    REPEAT,
    UPRIGHT,
    Square,
    expected_texels,
    noise,
    with_every_map,
)
from tests.formats.models.placed import png
from viewer.picking.uvs.finding import find_in_image, find_texel
from viewer.scene.shapes.material import Material, Texture

DOWN = (0, 0, -1)


def tiled(tmp_path, uvs, wrap=(REPEAT, REPEAT)):
    gltf = Square()
    material = {"pbrMetallicRoughness": {"baseColorTexture": gltf.image(noise(0, 4, 4), "tile", wrap)}}
    return gltf.square(material, [uvs]).load(tmp_path)


def test_each_map_gives_its_own_texel_in_a_batch_and_in_a_single_hit(tmp_path):
    gltf, images = with_every_map()
    picker = viewer.Picker(gltf.load(tmp_path))
    x, y = np.random.default_rng(1).uniform(-1, 1, (2, 20, 10))
    hits = picker.cast_many(np.stack([x, y, np.ones_like(x)], axis=-1), DOWN)
    expected = expected_texels(x, y)
    assert set(hits.texels) == set(expected)
    for name, (image, columns, rows) in expected.items():
        found = hits.texels[name]
        assert (found["texture"] == image).all() and (found["size"] == images[image].shape[1::-1]).all()
        assert np.array_equal(found["texel"], np.stack([columns, rows], axis=-1))
        assert np.array_equal(found["rgba"], images[image][rows, columns])
    packed = hits.texels["metallic"]["rgba"]
    assert np.array_equal(hits.texels["metallic"]["value"], packed[..., 2] / 255)
    assert np.array_equal(hits.texels["roughness"]["value"], packed[..., 1] / 255)
    assert np.allclose(hits.texels["normal"]["value"], hits.texels["normal"]["rgba"][..., :3] / 255 * 2 - 1)
    assert [hits.texels[name]["uv_set"][0, 0] for name in ("base_color", "metallic", "normal")] == [1, 0, 2]

    hit = picker.cast((x[3, 4], y[3, 4], 1), DOWN)
    batched = {
        name: {key: each[3].tolist()[4] for key, each in found.items()} for name, found in hits.texels.items()
    }
    assert (
        hit.texels == batched == json.loads(hit.to_json())["texels"] == pickle.loads(pickle.dumps(hit)).texels
    )


def test_a_miss_a_sphere_and_a_face_without_a_map_or_uvs_have_no_texel(tmp_path):
    (tmp_path / "wood.png").write_bytes(png(pixels := noise(2, 2, 2)))
    (tmp_path / "a.mtl").write_text("newmtl wood\nmap_Kd wood.png\nnewmtl paint\nKd 1 0 0\n")
    corners = "".join(f"v {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\n" for x in (0, 2, 4))
    faces = "usemtl wood\nf 1/1 2/2 3/3\nf 4 5 6\nusemtl paint\nf 7/1 8/2 9/3\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{corners}vt 0 0\nvt 1 0\nvt 0 1\n{faces}")
    scene = viewer.load(tmp_path / "a.obj")
    scene.add(viewer.Sphere(1), transform=[[1, 0, 0, 6], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    hits = viewer.Picker(scene).cast_many([(x + 0.1, 0.2, 5) for x in range(0, 10, 2)], DOWN)
    assert [list(hit.texels) for hit in hits if hit] == [["base_color"], [], [], []]
    found = hits.texels["base_color"]
    assert found["texture"].tolist() == ["wood.png", None, None, None, None]
    assert found["texel"].tolist() == [[0, 1], *[[-1, -1]] * 4]  # In an OBJ, v runs up the image.
    assert found["rgba"][0].tolist() == pixels[1, 0].tolist()
    assert "normal" not in hits.texels and np.isnan(hits.texels["normal"]["value"]).all()


@pytest.mark.parametrize(
    ("wrap", "places"),
    [(REPEAT, [-0.875, 0.125]), (MIRROR, [-0.125, 0.125]), (CLAMP, [0.125])],
)
def test_a_texel_is_found_in_each_repeat(tmp_path, wrap, places):
    scene = tiled(tmp_path, UPRIGHT * (2, 1) - (1, 0), (wrap, REPEAT))
    hits = find_texel(scene, "tile", (0, 3))
    assert sorted(hit.point for hit in hits) == [pytest.approx((x, -0.75, 0)) for x in places]
    assert all(hit.texels["base_color"]["texel"] == [0, 3] for hit in hits)


def test_every_map_leads_back_to_the_point(tmp_path):
    scene = with_every_map()[0].load(tmp_path)
    hit = viewer.Picker(scene).cast((0.3, 0.2, 1), DOWN)
    for name, found in hit.texels.items():
        places = find_texel(scene, found["texture"], found["texel"])
        assert places and all(each.texels[name]["texel"] == found["texel"] for each in places)
    with pytest.raises(ValueError, match="the scene has base, orm"):
        find_texel(scene, "wood", (0, 0))
    with pytest.raises(ValueError, match="outside the 4 x 3"):
        find_texel(scene, "base", (4, 0))


def test_a_floor_of_a_million_tiles_gives_the_nearest_one_first(tmp_path):
    scene = tiled(tmp_path, UPRIGHT * 1000)
    near = viewer.Picker(scene).cast((0.9011, -0.8991, 1), DOWN)
    hits = find_in_image(scene, scene.shapes[0].materials[0].texture.pixels, np.array([0.25, 0.5]), near)
    assert hits[0].point == pytest.approx((0.9005, -0.899, 0))


def test_only_what_is_shown_is_found_and_an_edge_counts_once():
    texture = Texture(noise(0, 1, 1), name="dot")
    mesh = viewer.Mesh(CORNERS, [[0, 1, 2, 3]], uvs=UPRIGHT, materials=[Material(texture=texture)])
    scene = viewer.Scene()
    for z in range(4):
        scene.add(mesh, transform=[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, z], [0, 0, 0, 1]], visible=z != 1)
    scene.sections = [viewer.Section((0, 0, 2.5), (0, 0, 1))]
    assert [hit.point for hit in find_texel(scene, "dot", (0, 0))] == [(0, 0, 0), (0, 0, 2)]


def test_a_texel_that_a_face_only_touches_is_found(tmp_path):
    scene = tiled(tmp_path, UPRIGHT * 0.26)
    for texel in ([1, 1], [1, 0]):
        assert [hit.texels["base_color"]["texel"] for hit in find_texel(scene, "tile", texel)] == [texel]
    assert not find_texel(scene, "tile", (2, 0))
