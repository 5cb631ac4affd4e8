"""Textures of 16 bits, and of other kinds than RGBA bytes."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.formats.models.gltf.surfaces import Square
from tests.formats.models.placed import png
from viewer.editor.textures.rows import texel_rows
from viewer.scene.shapes.material import Texture

WORDS = np.random.default_rng(0).integers(0, 65536, (2, 3, 4))
DOWN = (0, 0, -1)
CENTRES = np.stack(np.meshgrid([-2 / 3, 0, 2 / 3], [0.5, -0.5], [1]), axis=-1)[:, :, 0]
"""Above each texel."""


def png_16(words, clear=None):
    """With the filter Sub, which works on bytes, and so needs the right number of them in a pixel."""
    height, width, bands = words.shape
    stored = np.ascontiguousarray(words, ">u2").view(np.uint8)
    rows = np.diff(stored, axis=1, prepend=np.zeros_like(stored[:, :1]))
    chunks = {b"IHDR": struct.pack(">IIBB3x", width, height, 16, [0, 4, 2, 6][bands - 1])}
    chunks |= {} if clear is None else {b"tRNS": np.array(clear, ">u2").tobytes()}
    chunks |= {b"IDAT": zlib.compress(b"".join(b"\1" + row.tobytes() for row in rows)), b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


def square_with(data, folder):
    gltf = Square()
    use = {"index": gltf.add("textures", source=gltf.add("images", bufferView=gltf.view(data)))}
    return gltf.square({"pbrMetallicRoughness": {"baseColorTexture": use}, "occlusionTexture": use}).load(
        folder
    )


def texels(scene, name="base_color"):
    return viewer.Picker(scene).cast_many(CENTRES, DOWN).texels[name]


@pytest.mark.parametrize("bands", [[0], [0, 3], [0, 1, 2], [0, 1, 2, 3]])
def test_a_png_of_16_bits_gives_all_of_them(tmp_path, bands):
    expected = WORDS[..., [0, 1, 2, 3] if 1 in bands else [0, 0, 0, 3]]
    expected[..., 3] = expected[..., 3] if 3 in bands else 65535
    scene = square_with(png_16(WORDS[..., bands]), tmp_path)
    found = texels(scene)
    assert np.array_equal(found["rgba"], expected) and (found["bits"] == 16).all()
    assert np.array_equal(found["value"], expected / 65535)
    assert np.array_equal(scene.shapes[0].materials[0].texture.pixels, expected >> 8)
    rows = {row[0]: row[1] for row in texel_rows(scene, viewer.Picker(scene).cast(CENTRES[0, 0], DOWN))}
    assert rows["Occlusion"] == f"{WORDS[0, 0, 0] / 65535:.5f} ({WORDS[0, 0, 0]})"


@pytest.mark.parametrize("bands", [1, 3])
def test_the_clear_colour_of_such_a_png(tmp_path, bands):
    scene = square_with(png_16(WORDS[..., :bands], WORDS[1, 2, :bands]), tmp_path)
    assert texels(scene)["value"][..., 3].tolist() == [[1, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize("kind", ["TIFF", "PPM"])
def test_a_grey_map_of_an_mtl_and_a_saved_copy(tmp_path, kind):
    Image.fromarray(WORDS[..., 0].astype(np.uint16)).save(tmp_path / "grey", kind)
    (tmp_path / "mask.png").write_bytes(png(np.full((5, 5, 4), 255)))
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Pr grey\nmap_Kd grey\nmap_d mask.png\n")
    corners = "".join(
        f"v {2 * u - 1} {2 * v - 1} 0\nvt {u} {v}\n" for u, v in [(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl m\n{corners}f 1/1 2/2 3/3 4/4\n")
    scene = viewer.Scene()
    scene.add(viewer.load(tmp_path / "a.obj").shapes[0].with_data({"n": [1, 2, 3, 4]}))
    viewer.save(scene, tmp_path / "scene.json")
    for each in (scene, viewer.load(tmp_path / "scene.json")):
        assert np.array_equal(texels(each, "roughness")["value"], WORDS[..., 0] / 65535)
        assert (texels(each)["bits"] == 8).all()


@pytest.mark.parametrize(("mode", "second"), [("P", [9, 8, 7, 255]), ("L", [1, 1, 1, 255])])
def test_a_palette_or_grey_png_with_a_clear_entry(tmp_path, mode, second):
    image = Image.frombytes(mode, (3, 2), bytes([0, 1, 0, 0, 0, 0]))
    if mode == "P":
        image.putpalette([0, 0, 0, 9, 8, 7])
    image.save(file := io.BytesIO(), "PNG", transparency=0)
    found = texels(square_with(file.getvalue(), tmp_path))
    assert found["rgba"][0, :2].tolist() == [[0, 0, 0, 0], second] and (found["bits"] == 8).all()


@pytest.mark.parametrize("pixels", [np.zeros((2, 2, 3), np.uint8), np.zeros((2, 2, 4)), [[[0] * 4]]])
def test_a_texture_says_what_it_takes(pixels):
    with pytest.raises(ValueError, match="uint8 array"):
        Texture(pixels)
