import numpy as np
import pytest

import viewer
from tests.editor.replay import CONTROL, SHIFT, User
from viewer.editor.overlay.contents import Overlay
from viewer.geometry.transforms import translation
from viewer.picking.elements import selection_table
from viewer.scene.shapes.primitives import box, cylinder

MIDDLE, ON_GRID = (400, 290), (675, 275)


@pytest.fixture
def user():
    """A cylinder in the middle, and to its right a grid of 4 by 4 quads, each 50 pixels wide."""
    scene = viewer.Scene()
    scene.add(cylinder(1, 2), "drum")
    corners = np.indices((5, 5, 1)).reshape(3, -1).T / 2
    quads = [np.add(5 * x + y, [0, 5, 6, 1]) for x in range(4) for y in range(4)]
    scene.add(viewer.Mesh(corners, quads), "grid", translation((1.5, -1, 0)))
    scene.add(box(), "crate", translation((-3, 0, 0)))
    return User(scene)


def faces(user):
    return selection_table(user.scene, user.scene.selection)["face"].tolist()


def test_one_click_selects_a_feature_a_piece_or_a_patch(user):
    user.keys("W")
    user.click(MIDDLE)
    assert user.scene.selection.mode == "face" and faces(user) == list(range(64, 192))
    user.click(ON_GRID, SHIFT)
    assert len(faces(user)) == 128 + 16
    user.keys("Shift+L")
    user.click(MIDDLE)
    assert len(faces(user)) == 256
    user.keys("Shift+W")
    user.click(MIDDLE)
    user.editor.tools.patch.degrees = 2
    user.editor.tools.patch.redo_click()
    user.wait()
    assert len(faces(user)) == 2 and not user.problems


def test_hovering_lights_up_what_a_click_would_select(user):
    overlay = Overlay(user.editor)
    user.keys("W")
    user.editor.pointer.move(MIDDLE)
    overlay.hover()
    user.wait()
    lit = overlay.hover().selection
    user.click(MIDDLE)
    assert len(lit) == 128 and np.array_equal(lit.keys, user.scene.selection.keys)


def test_a_brush_paints_erases_and_is_cancelled(user):
    user.keys("D")
    user.drag((575, 275), (625, 275), ON_GRID, release=False)
    assert faces(user) == [2, 6, 10]
    user.editor.pointer.release()
    user.wait()
    user.click((625, 275), CONTROL)
    assert faces(user) == [2, 10]
    user.drag((575, 225), (725, 225), release=False)
    user.keys("Esc")
    assert faces(user) == [2, 10]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert not len(user.scene.selection)


def test_grow_shrink_hide_isolate_and_undo(user):
    def hit_at(pixel):
        return user.editor.workspace.pick(user.editor.viewport, pixel)

    user.keys("2")
    user.click((575, 375))
    user.keys(".", ".", ",")
    assert faces(user) == [0, 1, 4, 5]
    user.keys("I")
    assert user.scene.visible.tolist() == [False, True, False] and not hit_at(ON_GRID) and hit_at((575, 375))
    user.keys("Ctrl+Z")
    assert user.scene.visible.all() and hit_at(ON_GRID) and faces(user) == [0, 1, 4, 5]
    user.keys("H", "Ctrl+A")
    assert user.scene.visible.all() and not hit_at((575, 375)) and len(faces(user)) == 256 + 12 + 6
    user.keys("Shift+H")
    assert hit_at((575, 375)) and not user.scene.element_masks
