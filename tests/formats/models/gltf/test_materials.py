import math

import numpy as np
import pytest

import viewer
from tests.formats.models.gltf.building import Gltf, data_uri
from tests.formats.models.placed import png

PIXELS = [[[255, 0, 0, 255], [0, 255, 0, 0]]]


def textured(image=None, use=None, **material):
    gltf = Gltf()
    gltf["images"] = [image or {"bufferView": gltf.view(png(PIXELS))}]
    gltf["samplers"] = [{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}]
    gltf["textures"] = [{"source": 0, "sampler": 0}]
    gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0, **(use or {})}}, **material)
    uvs = {f"TEXCOORD_{number}": gltf.accessor([[number, 0]] * 3) for number in range(2)}
    gltf.node(gltf.primitive(attributes=uvs, material=0))
    return gltf


def test_base_colours_become_srgb_and_each_primitive_keeps_its_own(tmp_path):
    gltf = Gltf()
    gltf.add(
        "materials", name="a", alphaMode="BLEND", pbrMetallicRoughness={"baseColorFactor": [1, 0.5, 0, 0.5]}
    )
    glossy = {
        "KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 1, 1]},
        "KHR_materials_unlit": {},
    }
    gltf.add("materials", extensions=glossy)
    gltf.node(gltf.primitive(material=1), gltf.primitive(), gltf.primitive(material=0))
    mesh = gltf.mesh(tmp_path)
    blue, orange = mesh.materials
    assert mesh.triangle_labels.materials.tolist() == [0, -1, 1]
    assert (blue.name, blue.color, blue.unlit) == ("material 1", (0, 0, 1, 1), True)
    assert (orange.color, orange.alpha_mode) == (pytest.approx((1, 0.735357, 0, 0.5)), "blend")
    assert orange.least_alpha == 0


def test_a_texture_with_its_sampler_and_cut_off(tmp_path):
    (material,) = textured(alphaMode="MASK", alphaCutoff=0.25).mesh(tmp_path).materials
    assert material.texture.pixels.tolist() == PIXELS and material.least_alpha == 0.25
    assert (material.texture.wrap, material.texture.pixelated) == (("clamp", "mirror"), True)


def test_a_texture_transform_chooses_the_uv_set_and_leaves_the_uvs_as_stored(tmp_path):
    transform = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    mesh = textured(use={"extensions": {"KHR_texture_transform": transform}}).mesh(tmp_path)
    assert mesh.uvs.values[0].tolist() == [1, 0]
    # From the image's lower left corner, u runs up and v runs to the right.
    np.testing.assert_allclose(
        mesh.materials[0].texture.image_from_uv, [[0, 0.25, 0], [-0.5, 0, 1]], atol=1e-15
    )


@pytest.mark.parametrize(
    "uri", ["grün ❤ 50%25.png", "gr%C3%BCn%20%E2%9D%A4%2050%25.png", ".\\GRÜN ❤ 50%.PNG"]
)
def test_image_uris(tmp_path, uri):
    (image := tmp_path / "grün ❤ 50%.png").write_bytes(png(PIXELS))
    scene = textured({"uri": uri}).load(tmp_path)
    assert scene.shapes[0].materials[0].texture.pixels.tolist() == PIXELS and image in scene.files


@pytest.mark.parametrize("image", [{"uri": "gone.png"}, {"uri": data_uri(b"no image")}, {"bufferView": 99}])
def test_a_texture_that_cannot_be_had_is_a_notice(tmp_path, image):
    scene = textured(image).load(tmp_path)
    assert len(scene.notices) == 1 and scene.shapes[0].materials[0].texture is None


@pytest.mark.parametrize(("name", "uri"), [("a b é.bin", "a%20b%20%C3%A9.bin"), ("a%20b.bin", "a%20b.bin")])
def test_buffer_uris(tmp_path, name, uri):
    gltf = textured()
    (tmp_path / name).write_bytes(gltf.binary)
    (tmp_path / "a.gltf").write_bytes(
        b"\xef\xbb\xbf" + gltf.text(uri).replace(b'"count": 3', b'"count": 3.0')
    )
    assert viewer.load(tmp_path / "a.gltf").files == [tmp_path / "a.gltf", tmp_path / name]
