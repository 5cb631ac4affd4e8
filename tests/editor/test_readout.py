import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, SIZE, User
from tests.formats.models.cad.building import Step
from viewer.editor.overlay.click_shapes import hit_shapes
from viewer.editor.overlay.explaining import steps_of
from viewer.editor.overlay.hit_rows import crossing_text, detail_rows, element_rows, vertex_rows
from viewer.editor.overlay.shapes import Stroke
from viewer.geometry.transforms import translation
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.sphere import Sphere

SKEW = np.array([[-1.5, 0.3, 0, 0.2], [0.2, 0.8, 0.4, -0.1], [0.1, 0, 2, 0.5], [0, 0, 0, 1]])
"""It mirrors, stretches and shears."""


def test_the_readout_names_only_what_applies(user):
    user.click((450, 280))
    hit = user.editor.hit
    assert [row[0] for row in element_rows(user.scene, hit) if row[0] != "Triangle"] == [
        "Face",
        "Vertices",
        "Barycentric",
        "Normal",
    ]
    assert detail_rows(user.scene, hit, FACE_ON) == [("Distance", "9.00000"), ("Bearing", "3.21° right")]
    user.keys("Tab", "Tab", "Tab")
    hit = user.editor.hit
    assert element_rows(user.scene, hit)[0] == ("On", "the back of the face")
    assert crossing_text(user.scene, hit) == f"face {hit.face} · out"


def test_the_selected_vertex_is_named_by_the_files_number(sheet):
    user = User.opening(sheet)
    user.keys("3")
    user.click(user.pixel_of(1.5, 1.2, 0))
    assert vertex_rows(user.scene, user.scene.selection) == [
        ("Vertex", "2, selected"),
        ("at", "2.00000 2.00000 0.00000"),
    ]


def outline_length(user, role, picker=None):
    shapes = hit_shapes(user.scene, user.editor.hit, FACE_ON, 1 / 600, picker)
    strokes = [
        each.points for each in shapes if isinstance(each, Stroke) and each.role == role and each.width
    ]
    return sum(np.linalg.norm(np.diff(points, axis=0), axis=1).sum() for points in strokes)


def test_a_polygon_is_outlined_without_its_diagonal_and_is_faint_where_hidden(sheet):
    sheet.write_text(sheet.read_text().replace("f 1 2 3\nf 1 3 4", "f 1 2 3 4"))
    user = User.opening(sheet)
    user.scene.add(box((1, 1, 1)), "cover", translation((2, 0, 2)))
    user.click((380, 280))
    assert outline_length(user, "hit") == pytest.approx(16)
    assert outline_length(user, "hit", user.editor.workspace.picker) == pytest.approx(15, abs=0.15)
    user.scene.sections = [viewer.Section((1, 0, 0), (1, 0, 0))]
    assert outline_length(user, "faint", user.editor.workspace.picker) == pytest.approx(10, abs=0.15)


def test_a_cad_face_is_outlined_by_its_rims_alone(tmp_path):
    (path := tmp_path / "rod.step").write_text(Step(solid=lambda step: step.frustum(5, 5, 12)).text())
    user = User.opening(path)
    user.editor.viewport.camera = viewer.Camera((40, 3, 6), (0, 0, 6), (0, 0, 1))
    user.click((400, 300))
    assert outline_length(user, "hit") == pytest.approx(2 * np.pi * 10, rel=1e-3)


def test_a_size_that_is_being_measured_is_labelled_once(user):
    user.keys("M")
    user.click((430, 270))
    for _ in range(2):  # The first time starts the searches.
        shapes = user.controller.overlay.overlay_shapes()
        user.wait()
    labels = [label for shape in shapes for label in getattr(shape, "labels", ())]
    assert [label.split()[0] for label in labels] == ["Plane"]


def worked_rows(shape, matrix, camera, crossing=0):
    """The numbers on the screen, by each step's first word, and the hit."""
    scene = viewer.Scene()
    scene.add(shape, "other", translation((9, 9, 0)))
    scene.add(shape, "thing", matrix)
    picker, pixel = viewer.Picker(scene), (417, 288)
    hit = picker.pick_all(camera, pixel, SIZE)[crossing]
    steps = steps_of(scene, picker.explain(camera, pixel, SIZE), hit)
    return [dict(step.rows) for step in steps], hit


def vector(text):
    return np.array(text.split(), float)


def assert_roots_follow(ray, sphere):
    o, d, c, r = vector(ray["o"]), vector(ray["d"]), vector(sphere["c"]), float(sphere["r"])
    roots = np.sort(np.roots([d @ d, 2 * (o - c) @ d, (o - c) @ (o - c) - r * r]))
    middle, square = map(float, sphere["t"].split(" ± √"))
    assert vector(sphere["="].replace("and", "")) == pytest.approx(roots, abs=2e-4)
    assert middle - square**0.5 == pytest.approx(roots[0], abs=2e-4)
    return roots


@pytest.mark.parametrize("crossing", [0, 1])
@pytest.mark.parametrize("shift", [(0, 0, 0), (512345.6, 5432109.8, 300)])
@pytest.mark.parametrize("ortho_height", [None, 6])
def test_the_explained_numbers_give_the_hit_when_worked_by_hand(crossing, shift, ortho_height):
    camera = viewer.Camera(np.add(shift, (3, 4, 12)), shift, ortho_height=ortho_height)
    (ray, sphere, plane, weights), hit = worked_rows(
        box((2, 2, 2)), translation(shift) @ SKEW, camera, crossing
    )
    first, last = assert_roots_follow(ray, sphere)
    o, d, a, b, c = (vector(rows[name]) for rows, names in ((ray, "od"), (plane, "abc")) for name in names)
    n = np.cross(b - a, c - a)
    t = n @ (a - o) / (n @ d)
    assert vector(plane["n"]) == pytest.approx(n, abs=1e-3)
    assert [t, float(plane["="]), np.divide(*map(float, plane["t"].split("/")))] == pytest.approx(
        [hit.distance] * 3, abs=2e-4
    )
    assert first < t < last
    p = vector(weights["p"])
    assert p == pytest.approx(hit.point, rel=0, abs=1e-5)
    by_hand = np.cross([b - p, c - p, a - p], [c - p, a - p, b - p]) @ n / (n @ n)
    assert by_hand == pytest.approx(hit.barycentric, abs=1e-4)
    assert [float(weights[name].split("=")[1]) for name in "uvw"] == pytest.approx(hit.barycentric, abs=1e-5)


def test_a_stretched_sphere_is_explained_in_its_own_coordinates():
    (_, _, own), hit = worked_rows(Sphere(1), SKEW, viewer.Camera((3, 4, 12), (0, 0, 0)))
    assert assert_roots_follow(own, own)[0] == pytest.approx(hit.distance, abs=2e-4)
