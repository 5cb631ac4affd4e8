import numpy as np
import OpenEXR
import pytest
from PIL import Image

from tests.formats.models.plain_models import TRIANGLE, load
from viewer.scene.shapes.material import V_UP

RED_OVER_BLUE = np.array([[[255, 0, 0, 255]], [[0, 0, 255, 255]]], np.uint8)


def scene_with(folder, library, listed="lib.mtl", name="paint"):
    (folder / "lib.mtl").write_bytes(library if isinstance(library, bytes) else library.encode())
    return load(folder, "a.obj", f"mtllib {listed}\n{TRIANGLE}vt 0 0\nusemtl {name}\nf 1/1 2/1 3/1\n")


def material_of(folder, statements):
    scene = scene_with(folder, f"newmtl other\nKd 0 0 0\nnewmtl paint\n{statements}")
    assert scene.notices == []
    return scene.shapes[0].materials[0]


@pytest.mark.parametrize(
    ("statements", "color", "mode"),
    [
        ("Kd 1 0.5 0", (1, 0.5, 0, 1), "opaque"),
        ("\tKD\t1,0 0,5 0 # orange\r\nD 0,25\r\n", (1, 0.5, 0, 0.25), "blend"),
        ("Kd 0.5\rTr 0.25", (0.5, 0.5, 0.5, 0.75), "blend"),
        ("Kd 1 1 1\nTr 1", (1, 1, 1, 1), "opaque"),
        ("Kd 1 1 1\nd 1\nTr 0.5", (1, 1, 1, 1), "opaque"),
        ("Ka 1 1 1", None, "opaque"),
    ],
)
def test_colour_and_opacity(tmp_path, statements, color, mode):
    material = material_of(tmp_path, statements)
    assert (material.name, material.color, material.alpha_mode) == ("paint", color, mode)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_match_across_encodings(tmp_path, encoding):
    scene = scene_with(tmp_path, "newmtl Grün #2\nKd 0 1 0".encode(encoding), name="Grün #2")
    assert scene.shapes[0].materials[0].color == (0, 1, 0, 1)


@pytest.mark.parametrize(
    "written", ["maps/my wood.png", ".\\MAPS\\My Wood.PNG", '-bm 1 "C:\\art\\maps\\my wood.png"']
)
def test_texture_paths(tmp_path, written):
    (tmp_path / "maps").mkdir()
    Image.fromarray(RED_OVER_BLUE).save(tmp_path / "maps" / "my wood.png")
    scene = scene_with(tmp_path, f"newmtl paint\nKd 0 0 0\nmap_Kd {written}\n")
    material = scene.shapes[0].materials[0]
    assert np.array_equal(material.texture.pixels, RED_OVER_BLUE)
    assert material.texture.image_from_uv == V_UP and material.color is None
    assert [file.name.lower() for file in scene.files] == ["a.obj", "lib.mtl", "my wood.png"]


def test_texture_options(tmp_path):
    Image.fromarray(RED_OVER_BLUE).save(tmp_path / "1.png")
    texture = material_of(tmp_path, "map_Kd -s 2 3 -o 0.5 0.25 0 -clamp on 1.png").texture
    assert texture.image_from_uv == ((2, 0, 0.5), (0, -3, 0.75)) and texture.wrap == ("clamp", "clamp")


@pytest.mark.parametrize(("greys", "mode"), [([0, 255], "mask"), ([100, 150], "blend")])
def test_an_opacity_map_becomes_the_alpha(tmp_path, greys, mode):
    Image.fromarray(RED_OVER_BLUE).save(tmp_path / "base.png")
    Image.fromarray(np.array([greys], np.uint8)).save(tmp_path / "mask.png")
    material = material_of(tmp_path, "map_Kd base.png\nmap_d mask.png")
    assert material.alpha_mode == mode
    assert material.texture.pixels[..., 3].tolist() == [greys, greys]
    assert material.texture.pixels[..., 0].tolist() == [[255, 255], [0, 0]]


@pytest.mark.parametrize(
    ("library", "listed", "notice"),
    [
        ("", "gone.mtl", "gone.mtl is missing"),
        ("newmtl paint", "my first.mtl LIB.MTL", "my first.mtl is missing"),
        ("newmtl other", "lib.mtl", "paint is not defined"),
        ("newmtl paint\nmap_Kd gone.png", "lib.mtl", "gone.png is missing"),
        ("newmtl paint\nmap_Kd lib.mtl", "lib.mtl", "not an image"),
        ("newmtl paint\nKd spectral a.rfl", "lib.mtl", "was skipped"),
    ],
)
def test_what_is_missing_gives_a_notice(tmp_path, library, listed, notice):
    scene = scene_with(tmp_path, library, listed)
    assert len(scene.notices) == 1 and notice in scene.notices[0]
    assert scene.shapes[0].materials[0].name == "paint"


def test_a_renamed_pair_still_belongs_together(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl paint\nKd 0 0 1")
    assert scene_with(tmp_path, "", "old name.mtl").shapes[0].materials[0].color == (0, 0, 1, 1)


@pytest.mark.parametrize("space", ["\u00a0", " \u00a0", "\u3000"])
def test_a_wide_space_parts_a_keyword_from_its_name(tmp_path, space):
    library = f"newmtl first\nKd 1 0 0\n{space}newmtl{space}paint{space}\nKd{space}0 0 1\n"
    assert scene_with(tmp_path, library, name="first").shapes[0].materials[0].color == (1, 0, 0, 1)
    assert scene_with(tmp_path, library, name=f"{space}paint").shapes[0].materials[0].color == (0, 0, 1, 1)


def test_a_texture_whose_name_starts_with_a_space(tmp_path):
    Image.fromarray(RED_OVER_BLUE).save(tmp_path / " wood.png")
    assert (material_of(tmp_path, "map_Kd  wood.png").texture.pixels == RED_OVER_BLUE).all()


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_an_exr_texture_is_linear_light(tmp_path, dtype):
    light = np.array([[[0.2159, 0, 9]], [[-1, 1, np.nan]]], dtype)
    OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGB": light}).write(str(path := tmp_path / "scan.exr"))
    pixels = material_of(tmp_path, "map_Kd scan.exr").texture.pixels
    assert pixels.tolist() == [[[128, 0, 255, 255]], [[0, 255, 0, 255]]]
    path.write_bytes(path.read_bytes()[:-20])
    assert "cut short or damaged" in scene_with(tmp_path, "newmtl paint\nmap_Kd scan.exr").notices[0]
