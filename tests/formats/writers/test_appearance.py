import numpy as np
import pytest

import viewer
from tests.formats.models.gltf.surfaces import Square, noise, transform
from viewer.formats.writers import save_selection
from viewer.scene.selection import Selection


def exported(gltf, folder):
    scene = gltf.load(folder)
    save_selection(scene, folder / "out put.ply", Selection.of("object", np.arange(len(scene))))
    return scene, viewer.load(folder / "out put.ply")


def test_a_ply_keeps_each_texture_where_it_lay(tmp_path):
    gltf = Square()
    for x, use in ((0, {}), (2, transform(rotation=0.4, scale=[2, 1]))):
        material = {"pbrMetallicRoughness": {"baseColorTexture": gltf.image(noise(x), **use)}}
        gltf.square(material, translation=[x, 0, 0], scale=[1 - x, 1, 1])
    gltf.square({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}, translation=[4, 0, 0])
    origins = np.random.default_rng(0).uniform((-1, -1, 1), (5, 1, 1), (200, 3))
    before, after = (viewer.Picker(each).cast_many(origins, (0, 0, -1)) for each in exported(gltf, tmp_path))
    assert np.array_equal(before.texels["base_color"]["rgba"], after.texels["base_color"]["rgba"])
    assert after.color[origins[:, 0] > 3][0] == pytest.approx((1, 0, 0, 1))
    assert len(list(tmp_path.glob("out_put-*.png"))) == 2
