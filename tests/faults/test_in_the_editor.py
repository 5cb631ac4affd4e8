import numpy as np
import pytest

import viewer
from tests.editor.replay import SIZE, User
from tests.faults.damage import ring
from tests.ui.harness import panels_of
from viewer.editor.checking import visiting
from viewer.geometry.transforms import translation
from viewer.scene.faults.kinds import FAULT_KINDS
from viewer.scene.shapes.primitives import box
from viewer.scene.style import Style

ABOVE = viewer.Camera((0, -3, 12), (0, 0, 0))


def damaged_ring():
    """Of quads: 2 and 3 are flipped on top and 153 underneath, and a hole has the neighbours 62 to 85."""
    vertices, quads = ring(quads=True)
    quads = np.delete(quads, 74, axis=0)
    quads[[2, 3, 153]] = quads[[2, 3, 153], ::-1]
    return viewer.Mesh(vertices, quads)


@pytest.fixture
def user():
    scene = viewer.Scene()
    scene.add(mesh := damaged_ring(), "first")
    scene.add(mesh, "mirrored", translation((8, 0, 0)) @ np.diag([-1, 1, 1, 1]))
    user = User(scene, ABOVE)
    user.keys("Shift+M")
    return user


def counts(user):
    return {kind: each.face_count for kind, each in user.editor.mesh_check.findings.items()}


def selected_faces(user):
    ((number, rows),) = user.scene.selection.by_object()
    return number, sorted(set(user.scene[number].shape.triangle_labels.faces[rows].tolist()))


def test_stepping_selects_each_place_and_shows_it(user):
    assert counts(user) == viewer.check(user.scene).counts
    rim, steps = [62, 73, 74, 85], []
    for _ in range(7):
        user.keys("F3")
        steps.append(selected_faces(user))
        hit = user.editor.hit
        assert hit.face in steps[-1][1]
        seen = user.editor.workspace.pick(user.editor.viewport, user.pixel_of(*hit.point))
        assert (seen.object_id, seen.face) == (hit.object_id, hit.face)
        assert np.abs(np.subtract(user.pixel_of(*hit.point), np.divide(SIZE, 2))).max() < 250
    assert steps == [(0, rim), (1, rim), (0, [2, 3]), (0, [153]), (1, [2, 3]), (1, [153]), (0, rim)]
    user.keys("Shift+F3")
    assert selected_faces(user) == (1, [153])
    visiting.select_kind(user.editor, "flipped")
    assert len(user.scene.selection) == 12


def test_a_fault_within_a_closed_housing_is_seen_from_inside(user):
    user.scene.add(box((30, 7, 3)))
    user.wait()
    user.keys("F3", "F3", "F3")
    hit = user.editor.hit
    assert user.editor.workspace.pick(user.editor.viewport, user.pixel_of(*hit.point)).face == hit.face


def test_the_findings_follow_the_scene(user):
    check, first = user.editor.mesh_check, user.scene["first"]
    first.shape = first.shape.with_vertices(2 * first.shape.vertices)
    user.wait()
    assert check.is_outdated and counts(user)["flipped"] == 6
    first.shape = box()
    user.wait()
    assert not check.is_outdated and counts(user)["flipped"] == 3
    user.scene.remove("mirrored")
    user.wait()
    assert not visiting.has_findings(user.editor) and user.editor.viewport.style.marks == ()


def test_faces_with_no_area_or_no_place_can_be_visited():
    vertices = np.vstack([np.eye(3), np.full((3, 3), np.nan), [(5, 5, 5)]])
    scene = viewer.Scene()
    scene.add(viewer.Mesh(vertices, [[0, 1, 2], [0, 1, 1], [3, 4, 5], [6, 6, 6]]))
    user = User(scene, ABOVE)
    with panels_of(user) as panels:
        for key in ("Shift+M", "F3", "F3", "F3", "F3"):
            user.keys(key)
            panels.frames(1)
    assert user.editor.viewport.camera.project((5, 5, 5), SIZE)[0] == pytest.approx((400, 300), abs=200)
    assert user.problems == []


def test_each_kind_is_drawn_in_its_colour_until_it_is_switched_off_or_hidden(user):
    def shows(kind):
        style = Style(marks=user.editor.viewport.style.marks)
        picture = viewer.render(user.scene, ABOVE, (320, 240), style=style)[..., :3] / 255
        return bool((np.abs(picture - FAULT_KINDS[kind].color).max(axis=2) < 0.25).any())

    assert shows("open") and shows("flipped") and not shows("duplicate")
    user.editor.mesh_check.toggle_color("open")
    assert not shows("open")
    user.scene["mirrored"].visible = False
    assert shows("flipped")
    user.scene.set_hidden_elements(0, np.arange(574) < 8)
    assert not shows("flipped")
