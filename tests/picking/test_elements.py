import numpy as np
import pytest

from tests.picking.by_hand import scene_of, sheet
from viewer.geometry.transforms import translation
from viewer.picking.elements.faces import face_triangles
from viewer.picking.elements.selections import (
    find_numbered,
    select_all,
    selection_bounds,
    selection_count,
    selection_table,
    whole_faces,
)
from viewer.scene.annotations.counterparts import Correspondence
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.shapes.topology import Labels


@pytest.fixture
def scene():
    """A group of two crates, a hidden one, a sphere, and a strip that is numbered like part of a file."""
    scene, crate = Scene(), box((2, 2, 2))
    group = scene.add(name="group")
    scene.add(crate, "left", translation((-5, 0, 0)), parent=group)
    scene.add(crate, "right", translation((5, 0, 0)), parent=group)
    scene.add(crate, "hidden", visible=False)
    scene.add(Sphere(), "ball")
    labels = Labels(faces=np.array([40, 40, 40]), primitives=np.array([0, 0, 1]))
    vertices = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 2, 0), (9, 9, 9)]
    triangles = [(0, 1, 2), (0, 2, 3), (2, 4, 3)]
    scene.add(Mesh(vertices, triangles, vertex_numbers=np.arange(70, 76), triangle_labels=labels), "strip")
    return scene


def test_a_face_is_the_files_polygon_within_its_primitive(scene):
    assert [face_triangles(scene["strip"].shape, row).tolist() for row in range(3)] == [[0, 1], [0, 1], [2]]
    assert face_triangles(Mesh(box().vertices, box().triangles), 5).tolist() == [5]
    widened = whole_faces(scene, Selection.of("face", [1, 2, 5], [3, 3, 2]))
    assert widened.keys.tolist() == Selection.of("face", [1, 1, 2, 2, 5], [2, 3, 2, 3, 2]).keys.tolist()


def test_select_all_takes_what_is_shown_and_in_use(scene):
    assert select_all(scene, "object").objects.tolist() == [1, 2, 4, 5]
    assert [selection_count(scene, select_all(scene, mode)) for mode in ("face", "vertex")] == [14, 21]
    assert len(select_all(Scene(), "face")) == 0


def test_a_selection_past_the_limit_is_refused():
    scene = Scene()
    scene.add_many([sheet(100)] * 10_000, ["tile"] * 10_000)
    with pytest.raises(ValueError, match="at most"):
        select_all(scene, "face")


def test_the_table_gives_the_files_numbers(scene):
    faces = selection_table(scene, Selection.of("face", [2, 2, 5, 5], [10, 11, 1, 2]))
    assert {key: list(faces[key]) for key in ("path", "primitive", "face")} == {
        "path": ["group/right", "strip", "strip"],
        "primitive": [None, 0, 1],
        "face": [5, 40, 40],
    }
    vertices = selection_table(scene, Selection.of("vertex", [1, 2, 5], [7, 7, 4]))
    assert [list(vertices[key]) for key in ("vertex", "x", "y")] == [[7, 7, 74], [-4, 6, 0], [1, 1, 2]]
    assert list(selection_table(scene, Selection.of("object", [0, 4]))["object"]) == ["group", "ball"]
    assert all(len(column) == 0 for column in selection_table(scene, Selection("vertex")).values())


def test_bounds(scene):
    assert selection_bounds(scene, Selection.of("object", 0)).tolist() == [[-6, -1, -1], [6, 1, 1]]
    assert selection_bounds(scene, Selection.of("face", 1, [0, 1])).tolist() == [[-4, -1, -1], [-4, 1, 1]]
    assert selection_bounds(scene, Selection.of("face", [1, 2], 0))[:, 0].tolist() == [-4, 6]
    assert selection_bounds(scene, Selection.of("vertex", [1, 5], 4)).tolist() == [[-4, -1, -1], [0, 2, 0]]
    assert np.isnan(selection_bounds(scene, Selection("face"))).all()


def test_going_to_a_number(scene):
    assert find_numbered(scene, "face", 40).path == "strip"
    assert find_numbered(scene, "vertex", 74).point == (0, 2, 0)
    assert find_numbered(scene, "face", 3).path == "group/left"
    assert find_numbered(scene, "vertex", 7, within=[2]).point == (6, 1, 1)
    assert find_numbered(scene_of(Mesh(np.eye(3))), "vertex", 2).point == (0, 0, 1)
    assert [find_numbered(scene, "face", number) for number in (6, -1, 10**30)] == [None] * 3


def test_a_reload_keeps_objects_by_path_and_elements_by_topology(scene):
    new = Scene()
    new.add(sheet(3), "strip")
    new.add(box(), "right", parent=new.add(name="group"))
    across = Correspondence(scene, new)
    assert across.selection(Selection.of("object", [1, 2, 5])).objects.tolist() == [0, 2]
    assert across.selection(Selection.of("face", [1, 2, 5], 1)).keys.tolist() == [2 << 32 | 1]


@pytest.mark.parametrize("mode", ["face", "vertex"])
def test_a_reload_compares_instances_once_and_renumbers_only_the_meshes_that_changed(mode, monkeypatch):
    cube, old, new = box(), Scene(), Scene()
    vertices, triangles = np.random.default_rng(0).random((9, 3)), np.arange(9).reshape(3, 3)
    names = [f"part {number}" for number in range(500)]
    old.add_many([cube] * 500, names)
    new.add_many([Mesh(cube.vertices.copy(), cube.triangles.copy())] * 500, names)
    old.add(Mesh(vertices, triangles), "reversed")
    new.add(Mesh(vertices[::-1], 8 - triangles[::-1]), "reversed")
    old.add(sheet(3), "gone")
    across, asked = Correspondence(old, new), []
    monkeypatch.setattr(
        across, "_meshes", lambda number, find=across._meshes: asked.append(number) or find(number)
    )
    carried = across.selection(Selection.of(mode, np.arange(502), 0))
    assert carried.objects.tolist() == list(range(501))
    assert (carried.keys & 0xFFFFFFFF).tolist() == [0] * 500 + [2 if mode == "face" else 8]
    assert len(asked) < 10
