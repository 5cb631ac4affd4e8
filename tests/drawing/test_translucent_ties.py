import pytest

import viewer
from tests.drawing.pictures import HUES, assert_drawn_is_picked, scene_of, square
from tests.drawing.test_visibility import placed, tilted_camera
from viewer.scene.shapes.material import Material


@pytest.mark.parametrize("size", [0.5, 1, 1.5])
@pytest.mark.parametrize("by_material", [False, True])
def test_a_translucent_face_is_drawn_and_picked_over_an_opaque_one_of_any_size(size, by_material):
    scene, corners = scene_of(placed(square().vertices), color=HUES[0]), square().vertices * size
    if by_material:
        scene.add(placed(corners, materials=[Material(color=(0, 1, 0, 0.95), alpha_mode="blend")]))
    else:
        scene.add(placed(corners[::-1]), color=(0, 1, 0, 0.95))
    assert 1 in assert_drawn_is_picked(scene, tilted_camera())


def test_the_pick_follows_an_object_that_turns_see_through():
    scene = scene_of(square())
    second, picker = scene.add(square()), viewer.Picker(scene)
    winners = []
    for opacity in (1, 0.5, 1):
        second.opacity = opacity
        winners.append(picker.pick(viewer.Camera((0.1, 0.2, 3)), (50, 50), (100, 100)).object_id)
    assert winners == [0, 1, 0]
