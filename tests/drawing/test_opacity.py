import numpy as np
import pytest

import viewer
from tests.editor.replay import User
from viewer.geometry.transforms import translation
from viewer.scene.shapes.material import Material, Texture

CAMERA, SIZE = viewer.Camera((0, 0, 10), (0, 0, 0), ortho_height=1), (16, 16)
CORNERS, FACES = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2), (0, 2, 3)]
RED_IMAGE = np.full((2, 2, 4), (255, 0, 0, 255), np.uint8)
RED = {
    "material": {"materials": (Material(color=(1, 0, 0, 1)),)},
    "vertices": {"colors": np.tile([1.0, 0, 0], (4, 1))},
    "texture": {"uvs": np.zeros((4, 2)), "materials": (Material(texture=Texture(RED_IMAGE)),)},
}


@pytest.mark.parametrize("source", RED)
def test_a_see_through_object_keeps_its_colours(source):
    scene = viewer.Scene()
    scene.add(viewer.Mesh(CORNERS, FACES), "behind", translation((0, 0, -1)), color=(0, 0, 1))
    front = scene.add(viewer.Mesh(CORNERS, FACES, **RED[source]), "front")
    red, _, blue = viewer.render(scene, CAMERA, SIZE)[4, 8, :3].astype(int)
    assert red > blue + 100
    front.opacity = 0.5
    red, green, blue = viewer.render(scene, CAMERA, SIZE)[4, 8, :3].astype(int)
    assert min(red, blue) > green + 40


@pytest.mark.parametrize("source", ["vertices", "texture"])
def test_the_windows_colour_hides_what_a_parts_color_tints(source, tmp_path):
    def shown(scene):
        return viewer.render(scene, CAMERA, SIZE)[4, 8, :3].astype(int)

    (plain := viewer.Scene()).add(viewer.Mesh(CORNERS, FACES), color="#62b86a")
    (scene := viewer.Scene()).add(viewer.Mesh(CORNERS, FACES, **RED[source]), "sheet")
    user = User(scene)
    user.keys("Ctrl+A")
    user.choose("Green")
    user.keys("Ctrl+Shift+A")
    viewer.save(scene, tmp_path / "scene.json")
    for each in (scene, viewer.load(tmp_path / "scene.json")):
        assert shown(each) == pytest.approx(shown(plain), abs=2)
    scene["sheet"].color = "#62b86a"
    assert shown(scene)[1] < shown(plain)[1] / 2
