import numpy as np
import pytest

from tests.formats.models.plain_models import at_corners, load, refusal

BODY = "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"


@pytest.mark.parametrize("header", ["OFF 3 1 0", "OFF3 1 0", "# an OFF file\nOFF # \xe9\n\n3 1", "3 1 0"])
def test_headers(tmp_path, header):
    scene = load(tmp_path, "a.off", f"{header}\n{BODY}".encode("latin-1"))
    assert scene.shapes[0].triangles.tolist() == [[0, 1, 2]] and scene.notices == []


@pytest.mark.parametrize("color", ["255 51 0 255", "1.0 0.2 0.0"])
def test_normals_colours_and_uvs(tmp_path, color):
    mesh = load(tmp_path, "a.off", f"STCNOFF\n1 0 0\n1 2 3 0 0 1 {color} 0.5 0.75\n").shapes[0]
    assert mesh.points.tolist() == [0] and mesh.normals.values.tolist() == [[0, 0, 1]]
    assert mesh.colors.values.tolist() == [[1, 0.2, 0, 1]] and mesh.uvs.values.tolist() == [[0.5, 0.75]]


def test_face_colours(tmp_path):
    mesh = load(tmp_path, "a.off", f"OFF\n3 3 0\n{BODY}3 0 1 2 0 255 0\n3 0 1 2 7\n").shapes[0]
    np.testing.assert_array_equal(
        at_corners(mesh, "colors")[:, 0], [[np.nan] * 4, [0, 1, 0, 1], [np.nan] * 4]
    )


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ("3 0 1 2", "3 0 1 3", "3 is out of range", 6),
        ("3 0 1 2", "3 0 1", "lacks the 3 vertices", 6),
        ("1 0 0", "1 0", "needs 3 numbers", 4),
        ("3 1 0", "3 -1 0", "counts", 2),
        ("3 1 0", "3 2 0", "cut short", None),
        ("OFF", "OFF BINARY", "binary", 1),
        ("OFF", "4OFF", "three dimensions", 1),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, old, new, cause, line):
    error = refusal(tmp_path, "a.off", f"OFF\n3 1 0\n{BODY}".replace(old, new))
    assert cause in error.cause and error.line == line


@pytest.mark.parametrize(
    "body",
    [
        "4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3\n0 1 2\n3 0\n2\n3\n",
        "4 2 0 0 0 0 1 0 0 1 1 0 0 1 0 3 0 1 2 3 0 2 3",
        "4 2 0\n0 0 0\n1 0\n0\n1 1 0\n0 1 0\n3 0\n1 2 1 0 0\n3\n0 2 3 0 0 1\n",
    ],
)
def test_line_ends_may_stand_anywhere(tmp_path, body):
    mesh = load(tmp_path, "a.off", f"OFF\n{body}").shapes[0]
    assert mesh.vertices.tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert (mesh.colors is not None) == body.endswith("0 0 1\n")
