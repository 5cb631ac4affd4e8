import gc
import tracemalloc

import pytest
import trimesh

import viewer
from tests.editor.replay import User, crates


def test_a_script_selects_by_the_files_numbers(tmp_path):
    (path := tmp_path / "two.obj").write_text(
        "o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no b\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nf 4 5 6 7\n"
    )
    view = User.opening(path).view
    face = viewer.Picker(view.scene).cast((0.2, 0.2, 5), (0, 0, -1)).face
    view.select("b", faces=[face])
    assert view.selection.faces.tolist() == [face] and len(view.scene.selection) == 2
    view.select("b", vertices=[6, 3])
    assert view.selection.vertices.tolist() == [3, 6]
    with pytest.raises(ValueError, match="no vertex 0"):
        view.select("b", vertices=[0])
    view.select(["a", 1])
    assert [part.name for part in view.selection.objects] == ["a", "b"]


def test_a_scripts_landmarks_never_hide_the_users_unsaved_ones():
    user = User(crates())
    user.editor.document.from_caller = True
    user.scene.landmarks = [mark := viewer.Landmark("a", viewer.Anchor((9, 9, 9)))]
    user.wait()
    assert not user.editor.document.unsaved
    user.keys("P")
    user.click((400, 300))
    user.scene.landmarks = [*user.scene.landmarks, mark]
    user.wait()
    assert user.editor.document.unsaved


def test_updates_do_not_grow_memory():
    user = User(crates())
    part, sizes = user.scene[0], []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(1100):  # More than the journal keeps.
            part.shape = part.shape.with_vertices(part.shape.vertices)
            user.view.draw_points("marker", [(0, 0, 0)])
            user.controller.step()
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 30_000


def test_names_colours_and_foreign_meshes_do_as_expected():
    scene = crates()
    assert "front" in scene and 2 in scene and scene[0] in scene
    assert "none" not in scene and 3 not in scene and crates()[0] not in scene
    scene[0].color = "#ff0000"
    assert scene[0].color == (1, 0, 0, 1) and viewer.__version__[0].isdigit()
    assert viewer.Picker(trimesh.creation.box()).cast((0, 0, 5), (0, 0, -1)).distance == 4.5
    assert viewer.render(trimesh.creation.box(), size=(32, 24)).shape == (24, 32, 3)
