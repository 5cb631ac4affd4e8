"""Tables and templates as programs and people really write them."""

import pytest

import viewer
from tests.formats.scene_file.files import put
from viewer.formats.landmarks import read_contents, read_template
from viewer.formats.landmarks.contents import ModelFacts
from viewer.formats.tables.rays import read_rays

PLACES = [(12.5, 10.25, 5), (3.125, 3.5, 5)]
NAMED = "name,x,y,z\na,12.5,10.25,5\nb,3.125,3.5,5\n"


def read(tmp_path, text, name="points.csv", model="skull.ply"):
    return read_contents(put(tmp_path / name, text), ModelFacts(file_name=model))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n12.5,10.25,5.0\n3.125,3.5,5.0\n", "12"),
        (",0,1,2\n0,12.5,10.25,5.0\n1,3.125,3.5,5.0\n", "01"),
        ("0,1,2,3\na,12.5,10.25,5.0\nb,3.125,3.5,5.0\n", "ab"),
        (",0,1,2,3\n0,a,12.5,10.25,5.0\n1,b,3.125,3.5,5.0\n", "ab"),
        ("0;1;2\n12,5;10,25;5,0\n3,125;3,5;5,0\n", "12"),
        ('"","V1","V2","V3"\n"a",12.5,10.25,5\n"b",3.125,3.5,5\n', "ab"),
        ('"V1" "V2" "V3"\n"a" 12.5 10.25 5\n"b" 3.125 3.5 5\n', "ab"),
        ('"x" "y" "z"\n"a" 12.5 10.25 5\n"b" 3.125 3.5 5\n', "ab"),
        (NAMED + "Measured with calipers\n", "ab"),
        (NAMED + "Measured with calipers,,,\n", "ab"),
        (NAMED + "\nSeen by A, B and C\nLab 3\n", "ab"),
        (NAMED + ",,,\nSource: atlas,,,\n", "ab"),
        (NAMED + "END\n", "ab"),
        (f"Here they are:\n\n```csv\n{NAMED}```\n\nDone\n", "ab"),
        (
            "| name | x | y | z |\n|:--|--:|--:|--:|\n| a | 12.5 | 10.25 | 5 |\n| b | 3.125 | 3.5 | 5 |\n",
            "ab",
        ),
        ("name x y z\n---- -- -- --\na 12.5 10.25 5\nb 3.125 3.5 5\nall of these were seen twice\n", "ab"),
        ("specimen,lm,x,y,z\nS1,a,12.5,10.25,5\nS1,b,3.125,3.5,5\n", "ab"),
        ("skull,site,x,y,z\nS1,a,12.5,10.25,5\nS1,b,3.125,3.5,5\n", "ab"),
        ("name,landmark,x,y,z\nS1,a,12.5,10.25,5\nS1,b,3.125,3.5,5\n", "ab"),
        ("id,site,x,y,z\n7,a,12.5,10.25,5\n7,b,3.125,3.5,5\n", "ab"),
        ("specimen,lm,x,y,z\nother,c,0,0,0\nSkull,a,12.5,10.25,5\nSkull,b,3.125,3.5,5\n", "ab"),
        ("x y z r g b\n12.5 10.25 5 255 0 0\n3.125 3.5 5 0 9 0\n", "12"),
        ("12.5 10.25 5 255 0 0\n3.125 3.5 5 0 9 0\n", "12"),
        ("12.5 10.25 5 -1200 255 0 0\n3.125 3.5 5 -900 0 9 0\n", "12"),
        ("a 12.5 10.25 5 0 0.6 0.8\nb 3.125 3.5 5 0 0 1\n", "ab"),
        ('"heat","Points:0","Points:1","Points:2"\n20.5,12.5,10.25,5\n21.5,3.125,3.5,5\n', "12"),
        ("Point ID,Points_0,Points_1,Points_2,Points_Magnitude\n7,12.5,10.25,5,1\n9,3.125,3.5,5,2\n", "79"),
        ("Northing,Easting,Elevation\n10.25,12.5,5\n3.5,3.125,5\n", "12"),
        ("P,N,E,Z,D\n7,10.25,12.5,5,TREE\n9,3.5,3.125,5,POLE\n", "79"),
    ],
)
def test_a_table_gives_its_points_and_nothing_else(tmp_path, text, names):
    found = [(entry.name, entry.position) for entry in read(tmp_path, text).landmarks]
    assert found == list(zip(names, PLACES, strict=True))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (NAMED + "menton\n", "menton"),
        (NAMED + "tip of the left ear,,,\n", "tip of the left ear"),
        (NAMED + "Note: lost,NA,NA,NA\n", "Note: lost"),
        ("name,x,y,z\nleft ear\na,1,2,3\nright ear\n", "right ear"),
        ("name,x,y,z\nleft ear\nright ear\n", "right ear"),
    ],
)
def test_a_name_that_waits_for_its_point_is_no_footer(tmp_path, text, last):
    entry = read(tmp_path, text).landmarks[-1]
    assert (entry.name, entry.position) == (last, None)


def test_what_is_passed_over_on_a_guess_is_told(tmp_path):
    first, second = read(tmp_path, "0,1,2\n1.5,2,3\nall seen twice\n").notices
    assert "Line 1" in first and "line 3" in second and "all seen twice" in second


@pytest.mark.parametrize(
    ("title", "sign"), [("# Markups fiducial file version = 5.6\n", 1), ("# Fiducial List file a.fcsv\n", -1)]
)
def test_a_fiducial_list_with_no_frame_and_returns_within_its_rows(tmp_path, title, sign):
    rows = "".join(f"n{x},{x},2,5,0,0,0,1,1,1,1,p{x},,\r,2,0\n" for x in (1, 2))
    found = [(entry.name, entry.position) for entry in read(tmp_path, title + rows, "a.fcsv").landmarks]
    assert found == [("p1", (sign, 2 * sign, 5)), ("p2", (2 * sign, 2 * sign, 5))]


def test_whole_numbers_under_0_1_2_may_mean_two_things(tmp_path):
    with pytest.raises(viewer.LoadError, match="line 1: this may be a header"):
        read(tmp_path, "0,1,2\n3,4,5\n")
    assert len(read(tmp_path, "0.0,1.0,2.0\n3,4,5\n").landmarks) == 2


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("name,X (um),Y (um),Z (um)\na,1,2,3\n", "µm"),
        ("name,x_cm,y_cm,z_cm\na,1,2,3\n", "cm"),
        ("name,x,y,z\n,[in],[in],[in]\na,1,2,3\n", "in"),
        (NAMED, None),
    ],
)
def test_a_table_states_its_unit(tmp_path, text, unit):
    assert read(tmp_path, text).unit == unit


@pytest.mark.parametrize("name", ["names.csv", "names.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "1,nose tip\n2,left eye\n",
        "No;Bezeichnung\n1;nose tip\n2;left eye\n",
        "0\tnose tip\n1\tleft eye\n",
        "Protocol\n1. nose tip\n2. left eye\n",
        "1 nose tip\n2 left eye\n",
        "```\nnose tip\nleft eye\n```\n",
        "# Face\n- nose tip\n- left eye\n",
        "| No | Landmark |\n|---|---|\n| 1 | nose tip |\n| 2 | left eye |\n",
        "specimen,lm,x,y,z\nA,nose tip,1,2,3\nA,left eye,1,2,3\nB,nose tip,1,2,3\n",
    ],
)
def test_a_template_gives_the_names_alone(tmp_path, name, text):
    assert read_template(put(tmp_path / name, text)) == ["nose tip", "left eye"]


@pytest.mark.parametrize(
    "names", [["1", "2", "3"], ["1st molar", "2nd molar"], ["ear, left", "3 mm pin", "x"]]
)
def test_a_templates_own_numbers_stay(tmp_path, names):
    assert read_template(put(tmp_path / "names.txt", "\n".join(names))) == names


@pytest.mark.parametrize("text", ["1.0,a\n2.0,b\n3.0,c", ",a\n2,b\n3,c", "1,a\n2,b\n,c", ",1,a\n,2,b\n,3,c"])
def test_no_name_is_lost_to_its_number(tmp_path, text):
    assert read_template(put(tmp_path / "names.csv", text)) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2,3,4,5\n{}\n{}\n",
        ",0,1,2,3,4,5\n0,{}\n1,{}\n",
        "x,y,z,dx,dy,dz\n{}\n{}\n",
        "Name,X,Y,Z,I,J,K\nP1,{}\nP2,{}\n",
        "```\nox,oy,oz,dx,dy,dz\n{}\n{}\n```\n",
        "{}\n{}\n\nExported from the probe\n",
    ],
)
def test_rays_keep_their_rows(tmp_path, text):
    path = put(tmp_path / "rays.csv", text.format("0.5,1,9,0,0,-1", "2,3,9,0,1,0"))
    rays = [ray for block, _ in read_rays(path) for ray in block.tolist()]
    assert rays == [[0.5, 1, 9, 0, 0, -1], [2, 3, 9, 0, 1, 0]]


def test_prose_between_rays_is_a_fault(tmp_path):
    path = put(tmp_path / "rays.csv", "0,0,9,0,0,-1\nprobe was lost\n1,0,9,0,0,-1\n")
    with pytest.raises(viewer.LoadError, match="line 2"):
        list(read_rays(path))
