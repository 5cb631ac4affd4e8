import numpy as np
import pytest

import viewer
from tests.editor.replay import User, crates
from tests.picking.by_hand import scene_of
from viewer.geometry.transforms import rotation, translation
from viewer.picking.sections.snapping import outline_snaps
from viewer.scene.shapes.primitives import box, cylinder

SIZE = (800, 600)


def test_the_cap_switch_is_an_undo_step_and_outlasts_moves():
    user = User(crates())
    user.choose("Along Z")
    tool = user.editor.tools.section
    tool.switch_cap(0)
    tool.place_at(0, 0.25)
    tool.flip(0)
    assert user.scene.sections[0] == viewer.Section((1.25, 0, 0.25), (0, 0, -1), cap=False)
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert user.scene.sections[0].cap


def test_one_key_faces_the_current_plane_and_its_outline_is_exported(tmp_path):
    user = User(crates())
    user.choose("Along Y")
    user.choose("Along Z")
    user.editor.tools.section.current = 0
    user.keys("U")
    assert user.editor.viewport.camera.basis[2] == pytest.approx(np.negative(user.scene.sections[0].normal))
    user.choose("Outline as SVG…")
    user.choose_file(tmp_path / "cut")
    assert "<title>back</title>" in (tmp_path / "cut.svg").read_text()
    user.keys("Delete")
    assert [section.normal for section in user.scene.sections] == [(0, 0, 1)]


@pytest.mark.parametrize("axis", [(1, 0, 0), (1, 2, 3)])
def test_a_plane_through_a_shafts_axis(axis):
    place = translation((0.3, 0.2, 0.1)) @ rotation(axis, 25)
    user = User(scene_of(cylinder(1, 4), transform=place))
    user.click(user.pixel_of(0.3, 0.2, 0))
    user.keys("Ctrl+K")
    (section,) = user.scene.sections
    assert section.normal @ place[:3, 1] == pytest.approx(0, abs=1e-9) and section.normal[2] > 0
    assert viewer.cut_of(user.scene).area == pytest.approx(8, rel=2e-3)


def test_a_flat_face_has_no_axis():
    user = User(crates())
    user.click(user.pixel_of(0, 0, 1))
    user.keys("Ctrl+K")
    assert not user.scene.sections and "not a hole" in user.note


@pytest.mark.parametrize("height", [None, 6])
def test_snaps_find_the_outline_where_it_can_be_seen(height):
    scene = scene_of(box((2, 2, 2)))
    scene.sections = [viewer.Section((0, 0, 0.5), (0, 0, 1)), viewer.Section((0.25, 0, 0), (1, 0, 0))]
    picker, camera = viewer.Picker(scene), viewer.Camera((3, 2, 8), (0, 0, 0), ortho_height=height)

    def near(*point):
        found = outline_snaps(picker, camera, tuple(camera.project(point, SIZE)[0] + (2, 0)), SIZE, 8)
        return {each.kind: each.hit.point for each in found}

    assert near(-1, 1, 0.5)["vertex"] == pytest.approx((-1, 1, 0.5))
    assert near(0.25, 0, 0.5)["midpoint"] == pytest.approx((0.25, 0, 0.5))
    assert near(-1, 0.4, 0.5) == {"edge": pytest.approx((-1, 0.4, 0.5), abs=0.01)}
    assert near(-1, 0.4, 0.5)["edge"][::2] == pytest.approx((-1, 0.5))
    camera = viewer.Camera((-3, -2, -8), (0, 0, 0), ortho_height=height)
    assert near(0.25, 0.3, 0.5) == {}
