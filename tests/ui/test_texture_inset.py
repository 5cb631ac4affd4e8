import numpy as np
import pytest
from imgui_bundle import imgui

from tests.editor.replay import User
from tests.formats.models.gltf.surfaces import UPRIGHT, Square, expected_texels, noise, with_every_map
from tests.ui.harness import panels_of
from viewer.editor.overlay.hit_rows import value_rows
from viewer.editor.textures.inset import TextureInset
from viewer.editor.textures.picture import inset_picture
from viewer.scene.shapes.material import Texture


def tiles(tmp_path, uvs=UPRIGHT, **second):
    gltf = Square()
    material = {"pbrMetallicRoughness": {"baseColorTexture": gltf.image(noise(0, 64, 64), "tile")}}
    gltf.square(material, [uvs])
    return User((gltf.square(material, [uvs], **second) if second else gltf).load(tmp_path))


def test_the_readout_gives_each_map_with_its_texel(tmp_path):
    gltf, images = with_every_map()
    user = User(gltf.load(tmp_path))
    user.click((430, 280))
    rows = [row[:2] for row in value_rows(user.scene, user.editor.hit)]
    _, column, row = expected_texels(*user.editor.hit.point[:2])["metallic"]
    stored = images["orm"][row, column, 2]
    at = rows.index(("Metallic", f"{stored / 255:.3f} ({stored})"))
    assert rows[at - 1] == ("Texel", f"{column} {row} of 5x4") and ("Texture", "base") in rows


def test_a_click_in_the_inset_finds_the_spot_and_the_wheel_zooms(tmp_path):
    user = tiles(tmp_path)
    with panels_of(user) as panels:
        panels.frames()
        assert "texture" not in panels.rectangles
        user.click((450, 350))
        panels.frames()
        left, top, right, _ = panels.rectangles["texture"]
        x, y = (left + right) / 2, top + 100
        panels.click(x, y)
        found = user.editor.hit.point
        assert found[0] == pytest.approx(0, abs=0.02) and found[1] > 0.3
        imgui.get_io().add_mouse_wheel_event(0, 4)
        panels.click(x, y)
        assert user.editor.hit.point == pytest.approx(found)
        panels.click(x + 40, y)
        assert 0.05 < user.editor.hit.point[0] < 0.15
        user.keys("Shift+U")
        panels.frames()
        assert "texture" not in panels.rectangles and not user.problems


def test_overlapping_uvs_give_several_places_and_the_camera_turns_to_a_hidden_one(tmp_path):
    user = tiles(tmp_path, translation=[0, 0, -1], rotation=[0, 1, 0, 0])
    user.click((450, 350))
    inset, camera = TextureInset(user.editor), user.editor.viewport.camera
    inset.find(inset.shown_map(), np.array([0.25, 0.25]))
    user.wait()
    assert (user.editor.hit.point, inset.place_number()) == ((-0.5, 0.5, 0), (0, 2))
    assert user.editor.viewport.camera == camera
    inset.go_to(1)
    assert user.editor.hit.point == pytest.approx((0.5, 0.5, -1)) and user.editor.viewport.camera.eye[2] < -1


def test_an_unused_part_of_the_image_is_said_to_be(tmp_path):
    user = tiles(tmp_path, UPRIGHT / 2)
    user.click((450, 350))
    inset, hit = TextureInset(user.editor), user.editor.hit
    inset.find(inset.shown_map(), np.array([0.75, 0.25]))
    user.wait()
    assert user.editor.hit is hit and "No face" in user.note


def test_the_picture_has_square_texels_and_the_edges_in_view():
    texture, box = Texture(pixels := noise(3, 4, 4)), np.array([[0.5, 0.5], [1, 1]])
    plain = inset_picture("base_color", texture, False, None, box, (40, 40)).pixels
    assert np.array_equal(plain[..., :3], pixels[2:, 2:, :3].repeat(20, 0).repeat(20, 1))
    layout = np.float32([[-9, 0.756, 0.756], [0.631, 0.631, -9]])[..., None]
    edges = (inset_picture("base_color", texture, False, layout, box, (40, 40)).pixels != plain).any(axis=2)
    wanted = np.zeros((40, 40), bool)
    wanted[10, :21] = wanted[:11, 20] = True
    assert np.array_equal(edges, wanted)


def test_the_next_channel_passes_over_those_that_the_scene_lacks(tmp_path):
    user, seen = tiles(tmp_path), []
    for _ in range(6):
        user.keys("Shift+T")
        seen.append(user.editor.viewport.style.channel)
    assert seen == ["base_color", "metallic", "uv_checker", "normals", "sides", "material"]
    user.choose("channel_normals")
    user.keys("J")
    assert user.scene.coloring and user.editor.viewport.style.channel == "material"
    user.keys("Shift+T")
    assert user.scene.coloring is None
