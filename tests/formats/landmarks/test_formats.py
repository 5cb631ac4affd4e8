import csv
import json
import os
import random
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import viewer
from tests.formats.mutation import EFFORT, mutated
from tests.formats.scene_file.files import SQUARE, anchor_on, put
from viewer.formats.common.atomic import SaveError
from viewer.formats.landmarks import SUFFIXES, read_landmarks, read_template, write_landmarks
from viewer.scene.annotations.types import Anchor, Landmark

NAMES = [
    "=1+1",
    '<&">',
    "a,b;c\td",
    "'=x",
    " padded ",
    "#1",
    "# 1",
    "-x",
    "1.10",
    "007",
    "x",
    "Größe 鼻",
    "a\r\nb",
    "NA",
    "咎邯播莲" * 40,
]
POINTS = [("nasion", (1.5, -2.25, 1000)), ("Stirnhöcker", (0.001, 0, 7))]


def scene_with(landmarks):
    scene = viewer.Scene()
    scene.landmarks = tuple(Landmark(name, place and Anchor(place)) for name, place in landmarks)
    return scene


def named_positions(path, space=None):
    return [(entry.name, entry.position) for entry in read_landmarks(path, space)]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("seed", range(4))
def test_order_names_and_digits_survive(tmp_path, suffix, seed):
    rng = np.random.default_rng(seed)
    places = (rng.normal(size=(len(NAMES), 3)) * 10.0 ** rng.integers(-20, 20, (len(NAMES), 3))).tolist()
    landmarks = [(NAMES[row], tuple(places[row])) for row in rng.permutation(len(NAMES))]
    landmarks += [] if suffix == ".txt" else [("not placed", None), ("", (1.234, 1, 1))]
    write_landmarks(scene_with(landmarks), path := tmp_path / f"points{suffix.upper()}")
    assert named_positions(path) == landmarks


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_name_may_come_first_or_alone(tmp_path, suffix):
    for name in NAMES:
        write_landmarks(scene_with([(name, (1, 2.5, 3))]), path := tmp_path / f"points{suffix}")
        assert named_positions(path) == [(name, (1, 2.5, 3))]


def test_other_programs_read_what_is_written(tmp_path):
    scene = viewer.load(put(tmp_path / "square.obj", SQUARE))
    scene.landmarks = (Landmark("=1+1", anchor_on(scene, 0, 1, (0.25, 0.25, 0.5))), Landmark('<&">', None))
    for suffix in SUFFIXES:
        write_landmarks(scene, tmp_path / f"a{suffix}")
    header, row, _ = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert ",".join(header).startswith("name,x,y,z,object,face,triangle,b0,b1,b2,nx,ny,nz")
    assert ",".join(row).startswith("'=1+1,0.25,0.75,0.0,square,1,1,0.25,0.25,0.5,0.0,0.0,1.0")
    first, second = ElementTree.parse(tmp_path / "a.pp").findall("point")
    assert (first.get("y"), first.get("active"), second.get("name"), second.get("active")) == (
        "0.75",
        "1",
        '<&">',
        "0",
    )
    document = json.loads((tmp_path / "a.mrk.json").read_text())
    (markup,) = document["markups"]
    assert document["@schema"].endswith("markups-schema-v1.0.3.json#") and markup["coordinateSystem"] == "LPS"
    assert [point["positionStatus"] for point in markup["controlPoints"]] == ["defined", "undefined"]
    assert (tmp_path / "a.fcsv").read_text().splitlines()[3] == "1,0.25,0.75,0.0,0,0,0,1,1,1,0,=1+1,,,2,0"
    assert (tmp_path / "a.txt").read_text() == "'=1+1,0.25,0.75,0.0\n"


def test_exports_avoid_what_other_readers_stumble_over(tmp_path):
    names = ["a, b", "//c", "pin 1 2 3", "50%2C"]
    scene = scene_with([*((name, (3.3e-5, 2, 5)) for name in names), ("open", None)])
    texts = {}
    for suffix in SUFFIXES:
        write_landmarks(scene, path := tmp_path / f"a{suffix}")
        texts[suffix] = path.read_text()
    assert [row.split(",")[0] for row in texts[".txt"].splitlines()] == [
        "a%2C b",
        "%2F/c",
        "pin%201%202%203",
        "50%252C",
    ]
    assert [name for name, _ in named_positions(tmp_path / "a.txt")] == names
    assert 'x="0.000033"' in texts[".pp"]
    assert {len(row) for row in csv.reader(texts[".fcsv"].splitlines()[3:])} == {16}
    for point in json.loads(texts[".mrk.json"])["markups"][0]["controlPoints"]:
        assert (point["description"], point["orientation"]) == ("", [-1, 0, 0, 0, -1, 0, 0, 0, 1])


FIDUCIALS = "# Markups fiducial file version = 4.6\n# CoordinateSystem = {}\n7,1,2,3,0,0,0,1,1,1,0,a,,,2,0\n"
MARKUPS = """{{"markups": [{{"coordinateSystem": "{}",
    "controlPoints": [{{"label": "a", "position": [1, 2, 3]}}]}}]}}"""


@pytest.mark.parametrize(
    ("name", "text", "frame"),
    [
        *(
            ("a.fcsv", FIDUCIALS.format(word), frame)
            for word, frame in [("0", "RAS"), ("1", "LPS"), ("RAS", "RAS")]
        ),
        *(("a.mrk.json", MARKUPS.format(frame), frame) for frame in ("LPS", "RAS")),
        ("a.csv", "label,r,a,s,defined\na,1,2,3,1\n", "RAS"),
    ],
)
def test_x_and_y_turn_only_where_the_frames_differ(tmp_path, name, text, frame):
    for space in (None, "LPS", "RAS"):
        sign = 1 if frame == (space or "LPS") else -1
        assert named_positions(put(tmp_path / name, text), space) == [("a", (sign, 2 * sign, 3))]


@pytest.mark.parametrize("suffix", [".fcsv", ".mrk.json"])
def test_a_ras_model_is_written_under_its_own_label(tmp_path, suffix):
    scene = scene_with([("a", (1, 2, 3))])
    scene.space = "RAS"
    write_landmarks(scene, path := tmp_path / f"a{suffix}")
    assert "RAS" in path.read_text() and named_positions(path, "RAS") == [("a", (1, 2, 3))]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,x,y,z\nnasion,1.5,-2.25,1000\nStirnhöcker,0.001,0,7", "utf-8-sig"),
        (
            "Schädel 3;;;\r\n\r\nName;X;Y;Z\r\nnasion;1,5;-2,25;1000\r\n;;;\r\nStirnhöcker;1E-03;0;7\r\n",
            "cp1252",
        ),
        (
            "Z (mm)\tLabel\tx [mm]\ty\tnote\n1000\tnasion\t1,5\t-2,25\n7\tStirnhöcker\t0,001\t0\tok\n",
            "utf-16",
        ),
        ('"","x","y","z"\n"nasion",1.5,-2.25,"1,000.0"\n"Stirnhöcker",0.001,0,7\n', "utf-8"),
        ("Points of skull 3\nnasion, 1.5, -2.25, 1000\nStirnhöcker , .001, 0, 7\n", "utf-8"),
        ("name,x,y,z\n,mm,mm,mm\nnasion,1.5,-2.25,1000\n# a, b\nStirnhöcker,.001,0,7\n", "utf-8"),
        ("Points as x y z of a skull\nnasion,1.5,-2.25,1000\nStirnhöcker,.001,0,7\n", "utf-8"),
        ("1.5 -2.25 1000 nasion\n0.001   0 7 Stirnhöcker\n", "utf-8"),
    ],
)
def test_a_spreadsheets_forms_read_like_a_clean_file(tmp_path, text, encoding):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert named_positions(tmp_path / "a.csv") == POINTS


@pytest.mark.parametrize(
    ("text", "name"),
    [("1.5,2,3", "1"), ("12,1.5,2,3", "12"), ("Point #0,1.5,2,3", "Point #0"), ("//X,Y,Z\n1.5,2,3", "1")],
)
def test_cloudcompare_lists(tmp_path, text, name):
    assert named_positions(put(tmp_path / "list.txt", text)) == [(name, (1.5, 2, 3))]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "name,x,y,z\na,1,5,2,5,3,5\n", "line 2.*decimal commas"),
        ("a.csv", "name,x,y,z\na,1,,3\n", "line 2: y is empty"),
        ("a.csv", 'name,x,y,z\n"a,1,2,3\nb,1,2,3\n', "quote"),
        ("a.csv", "name,x,y,z,x\na,1,2,3,4\n", 'two columns are headed "x"'),
        ("a.csv", "name\tx\ty\tz\na\t1,234\t2\t3\n", "line 2.*may mean"),
        ("a.csv", "name,width,depth,tall\na,1,2,3\n", "line 1.*does not name x, y, z"),
        ("a.csv", "name,x,y,z\na,1,2,3\nb,1,2,3\nTotal,2,4,6\n", "line 4.*sum"),
        ("a.csv", "name,x,y,z\na;1;2;3\n", "line 2.*another separator"),
        ("a.txt", "1.5,2.5,3.5,1\n", "no header"),
        ("a.txt", "tip of left ear 1 2 3\nnose 1 2 3\n", "line 1.*as the later ones do"),
        ("a.pp", "<PickedPoints>\n<point></PickedPoints>", "line 2.*XML"),
        ("a.pp", '<PickedPoints><point name="a" x="1" y="2"/></PickedPoints>', '"a"'),
        ("a.json", '{"version": 3, "points": []}', "version 3"),
        ("a.mrk.json", MARKUPS.format("IJK"), "neither LPS nor RAS"),
        ("a.xlsx", "PK", "not known"),
    ],
)
def test_a_fault_is_named(tmp_path, name, text, words):
    with pytest.raises(viewer.LoadError, match=words):
        read_landmarks(put(tmp_path / name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeffnose tip\r\n\r\n left eye \r\n"),
        ("a.txt", "Name\nnose tip\nleft eye"),
        ("a.csv", "nose tip\nleft eye"),
        ("a.csv", "Face protocol\nName\nnose tip\n\nleft eye"),
        ("a.csv", "Face protocol;\nNo;Landmark\n1;nose tip\n2;left eye"),
        ("a.csv", "name,x,y,z\nnose tip,1,2,3\nleft eye,,,"),
        (
            "a.pptpl",
            '<PickPointsTemplate><point name="nose tip"/><point name="left eye"/></PickPointsTemplate>',
        ),
    ],
)
def test_templates(tmp_path, name, text):
    assert read_template(put(tmp_path / name, text)) == ["nose tip", "left eye"]


def test_what_cannot_be_written_is_refused(tmp_path):
    scene = viewer.load(path := put(tmp_path / "scene.json", '{"version": 1, "objects": []}'))
    scene.landmarks = (Landmark("bell\a", None),)
    for target, words in (
        (path, "being read"),
        (tmp_path / "a.pp", "control"),
        (tmp_path / "a.stl", r"\.csv"),
    ):
        with pytest.raises(SaveError, match=words):
            write_landmarks(scene, target)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damage_gives_a_message_or_finite_landmarks(tmp_path, suffix):
    scene, rng = viewer.load(put(tmp_path / "square.obj", SQUARE)), random.Random(0)
    scene.landmarks = (
        Landmark("a", anchor_on(scene, 0)),
        Landmark("b", None),
        Landmark("c", Anchor((1, 2, 3))),
    )
    write_landmarks(scene, path := tmp_path / f"a{suffix}")
    sound = path.read_bytes()
    for _ in range(200 * EFFORT):
        path.write_bytes(mutated(sound, rng))
        try:
            read_template(path)
            assert np.isfinite([entry.position or (0, 0, 0) for entry in read_landmarks(path)]).all()
        except viewer.LoadError as error:
            assert path.name in str(error)


def test_a_bare_json_list_is_read(tmp_path):
    path = put(tmp_path / "a.json", '[{"name": "a", "position": [1, 2, 3]}]')
    assert named_positions(path) == [("a", (1, 2, 3))]


def test_decimal_commas_between_spaces_are_no_separators(tmp_path):
    path = put(tmp_path / "a.txt", "10,5 120,25 300,125\n1,5 200 300,5\n")
    assert named_positions(path) == [("1", (10.5, 120.25, 300.125)), ("2", (1.5, 200, 300.5))]


@pytest.mark.parametrize("name", ["1e5", "1.2.3", "1.", "1 234", "007"])
def test_a_list_may_start_with_a_name_that_looks_like_a_number(tmp_path, name):
    write_landmarks(scene_with([(name, (1, 2, 3))]), path := tmp_path / "a.txt")
    assert named_positions(path) == [(name, (1, 2, 3))]


def test_a_landmark_called_total_on_a_flat_model_is_no_sum(tmp_path):
    points = [("a", (1, 2, 0)), ("b", (3, 4, 0)), ("total", (5, 5, 0))]
    write_landmarks(scene_with(points), path := tmp_path / "a.csv")
    assert named_positions(path) == points


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_model_with_legacy_bytes_in_its_file_name_takes_landmarks(tmp_path, suffix):
    scene = viewer.load(put(tmp_path / os.fsdecode(b"sch\xe4del.obj"), SQUARE))
    scene.landmarks = (Landmark("a", anchor_on(scene, 0)),)
    write_landmarks(scene, path := tmp_path / f"a{suffix}")
    assert scene.names == ["schädel"] and [name for name, _ in named_positions(path)] == ["a"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_number_as_a_name_is_saved_as_text(tmp_path, suffix):
    write_landmarks(scene_with([(5, (1, 2, 3))]), path := tmp_path / f"a{suffix}")
    assert named_positions(path) == [("5", (1, 2, 3))]


def test_a_bare_position_is_no_anchor():
    with pytest.raises(TypeError, match="anchor_of"):
        Landmark("a", (1, 2, 3))
