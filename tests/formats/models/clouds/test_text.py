import pytest

from tests.formats.models.plain_models import load, refusal
from tests.formats.mutation import assert_survives_mutation

POINTS = [[665187.522077, 5648349.895035, 241.5], [1.0, -2.25, 3e-5]]
PLAIN = "665187.522077 5648349.895035 241.5\n1 -2.25 3e-5\n"
COMMAS = PLAIN.replace(" ", ",")


def data_of(mesh):
    return {name: values.tolist() for name, values in mesh.vertex_data.items()}


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(" ", "\t").replace("\n", "\t\r\n\r\n").encode("utf-16"),
        PLAIN.replace(" ", "   ").replace(".", ",").encode("utf-8-sig"),
        PLAIN.replace(" ", ";").replace(".", ","),
        PLAIN.replace(" ", ", "),
        "Bridge 12, north pier\n\n" + PLAIN,
        "# 1 2 3 4\n2\n" + PLAIN + "// the end",
        "//X Y Z\n2\n" + PLAIN,
        '"Easting (m)","Northing (m)","Elevation"\n' + COMMAS + ",,\n",
        "2,,\n" + COMMAS,
        "1\n" + PLAIN.replace("\n", "\n1\n", 1),
    ],
)
def test_as_people_save_it(tmp_path, content):
    scene = load(tmp_path, "a.xyz", content)
    assert (
        scene.shapes[0].vertices.tolist() == POINTS and not scene.shapes[0].attributes and not scene.notices
    )


def test_a_spreadsheets_error_keeps_its_point(tmp_path):
    mesh = load(tmp_path, "a.xyz", "x,y,z,t\n#DIV/0!,2,3,4\n4,5,6,NA\n").shapes[0]
    assert mesh.vertices[1].tolist() == [4, 5, 6] and str(data_of(mesh)) == "{'t': [4.0, nan]}"


def test_a_first_column_that_counts_the_points_is_no_coordinate(tmp_path):
    scene = load(tmp_path, "a.xyz", "101,5.5,6.25,7\n102,1.5,2,3\n103,8,9.5,1\n107,2,2,2\n")
    assert scene.shapes[0].vertices[0].tolist() == [5.5, 6.25, 7] and "counts the points" in scene.notices[0]
    assert data_of(scene.shapes[0]) == {"column 1": [101, 102, 103, 107]}


@pytest.mark.parametrize(
    "rows",
    ["0 0 0 5.5\n1 0 0 6.5\n2 0 0 7.5", "0 .5 .5 1\n1 .5 .5 1\n0 1.5 .5 1", "0 .5 .5\n1 .5 .7\n2 .1 .2"],
)
def test_whole_coordinates_stay_coordinates(tmp_path, rows):
    scene = load(tmp_path, "a.xyz", rows)
    assert scene.shapes[0].vertices[:2, 0].tolist() == [0, 1] and not scene.notices


def test_a_header_names_the_columns(tmp_path):
    content = "id,Y,X,Z,code,R,G,B,Depth (m)\n7,2,1,3,oak tree,255,0,9,\n8,5,4,6,,0,1,2,0.5\n"
    scene = load(tmp_path, "a.asc", content)
    mesh = scene.shapes[0]
    assert mesh.vertices.tolist() == [[1, 2, 3], [4, 5, 6]] and mesh.colors.values[0].tolist() == [
        255,
        0,
        9,
        255,
    ]
    assert list(mesh.vertex_data) == ["id", "Depth (m)"] and mesh.vertex_data["id"].dtype.kind == "i"
    assert mesh.vertex_data["Depth (m)"][1] == 0.5 and "code" in scene.notices[0]


@pytest.mark.parametrize(
    ("name", "rest", "color", "normal", "data"),
    [
        ("a.pts", "-1200", None, None, {"intensity": [-1200]}),
        ("a.pts", "12 10 11 200", [10, 11, 200], None, {"intensity": [12]}),
        ("a.xyz", "10 20 30 0.5", [10, 20, 30], None, {"column 7": [0.5]}),
        ("a.xyz", "200 10 20 30", [10, 20, 30], None, {"column 4": [200]}),
        ("a.xyz", "0.6 0 -0.8", None, [0.6, 0, -0.8], {}),
        ("a.xyz", "10 20 30 0 0.6 0.8", [10, 20, 30], [0, 0.6, 0.8], {}),
        ("a.xyzrgb", "0 0.6 0.8", [0, 0.6, 0.8], None, {}),
        ("a.asc", "300 1 2", None, None, {"column 4": [300], "column 5": [1], "column 6": [2]}),
    ],
)
def test_columns_without_a_header(tmp_path, name, rest, color, normal, data):
    mesh = load(tmp_path, name, f"1 2 3 {rest}\n").shapes[0]
    assert (mesh.colors and mesh.colors.values[0, :3].tolist()) == color
    assert (mesh.normals and mesh.normals.values[0].tolist()) == normal and data_of(mesh) == data


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (PLAIN + "1 2\n", "2 columns", 3),
        (PLAIN + "17", "one number", 3),
        (PLAIN + "1 2 x\n", "'x' is not a number", 3),
        ("3\n" + PLAIN, "cut short", None),
        ("1 2\n3 4\n", "x, y and z", None),
        ("x y z\n", "x, y and z", None),
        ("ncols 2\nnrows 2\n", "grid", None),
        ("1\nwater\nO 0 0 0\n", "molecule", None),
    ],
)
def test_what_is_no_cloud_is_refused(tmp_path, content, cause, line):
    error = refusal(tmp_path, "a.xyz", content)
    assert cause in error.cause and error.line == line


@pytest.mark.parametrize(
    "content", ["2\n1 2 3 4 5 6 7\n1 2 3 4 5 6 7\n", "x,y,z,name,t\n1,2,3,a,4\n5,6,7,b,8\n"]
)
def test_a_mutated_file_opens_or_is_refused(tmp_path, content):
    assert_survives_mutation(tmp_path / "a.pts", content.encode())
