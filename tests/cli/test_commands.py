import csv
import json
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.formats.scene_file.files import SQUARE, put, put_assembly, put_scene
from viewer.cli import main
from viewer.formats.common.sidecar import sidecar_of
from viewer.resources import DEMO

RAYS = [[0.75, 0.25, 5, 0, 0, -2], [9, 9, 5, 0, 0, -1], [0.25, 0.75, -1, 0, 0, 1]]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "square.obj", SQUARE)
    put_scene(tmp_path / "scene.json", {"name": "=a,b", "file": "square.obj"})

    def run(line, status=0):
        assert main([str(DEMO) if word == "DEMO" else word for word in line.split()]) == status
        out, err = capsys.readouterr()
        return err if status else out

    return run


def test_info_lists_hierarchy_counts_bounds_and_unit(run, tmp_path):
    put_assembly(tmp_path / "many.gltf")
    facts = json.loads(run("info many.gltf --json"))
    assert [facts[key] for key in ("unit", "objects", "meshes", "triangles", "vertices")] == ["m", 4, 1, 3, 9]
    assert facts["bounds"] == [[0, 0, 0], [1.1, 1, 3]]
    assert [(part["path"], part["parent"]) for part in facts["hierarchy"]][2] == ("arm/bolt[2]", 0)
    assert "0  arm\n1    bolt  (1 triangle)\n" in run("info many.gltf")


def test_info_counts_polygons_and_tells_what_was_skipped(run, tmp_path):
    put(tmp_path / "a.obj", "mtllib gone.mtl\no \x1b[2J\n" + SQUARE + "f 1 2 3 4\n")
    text = run("info a.obj")
    assert "3 faces, 4 triangles" in text and "gone.mtl" in text and "\x1b" not in text


def test_cast_prints_what_python_finds(run):
    picker = viewer.Picker(viewer.load("square.obj"))
    hit = picker.cast((0.5, 0.1, 1), (-1e-3, 0, -1))
    assert run("cast square.obj --ray .5 1e-1 1 -1e-3 -0 -1.") == hit.to_json() + "\n"
    assert json.loads(run("cast square.obj --ray .5 .1 1 -1e-3 0 -1 --all")) == [json.loads(hit.to_json())]
    assert run("cast square.obj --ray 0 0 1 0 0 1") == "null\n"
    assert run("cast square.obj --ray 0 0 1 0 0 1 --all") == "[]\n"


def test_pick_prints_what_python_finds(run):
    scene = viewer.load(DEMO)
    picker, camera = viewer.Picker(scene), viewer.Camera((0, 9, 1), (0, 0, 0))
    usual = picker.pick(scene.opening_camera((1280, 720)), (640, 400), (1280, 720))
    assert run("pick DEMO --pixel 640 400") == usual.to_json() + "\n"
    every = json.loads(run("pick DEMO --pixel 40 30 --size 80 60 --eye 0 9 1 --target 0 0 0 --all"))
    assert [hit["distance"] for hit in every] == [
        hit.distance for hit in picker.pick_all(camera, (40, 30), (80, 60))
    ]
    assert len(every) >= 2


@pytest.mark.parametrize("view", ["", "--fov 120", "--ortho-height 3", "--up 0 0 1", "--eye 3 3 3"])
def test_a_partial_view_still_looks_at_the_model(run, view):
    hit = json.loads(run(f"pick square.obj --pixel 50 50 --size 101 101 {view}"))
    assert hit["point"] == pytest.approx([0.5, 0.5, 0])


def test_the_window_gets_the_same_view_and_prints_each_click(run, monkeypatch, capsys):
    given = {}
    monkeypatch.setattr("viewer.app.show.show_files", lambda paths, **rest: given.update(rest, paths=paths))
    monkeypatch.setattr("viewer.cli.commands.window.open_while_preloading", nullcontext)
    run("square.obj --eye 0 0 3 --target 0 0 0 scene.json --size 80 60 --print-picks")
    assert [path.name for path in given["paths"]] == ["square.obj", "scene.json"] and given["size"] == (
        80,
        60,
    )
    assert given["view"](viewer.Scene(), (80, 60)) == viewer.Camera((0, 0, 3))
    given["on_pick"](None)
    assert capsys.readouterr().out == "null\n"
    run(". --template scene.json")
    assert (given["paths"][0].is_dir(), given["template"].name) == (True, "scene.json")
    assert given["view"](scene := viewer.load(DEMO), (80, 60)) == scene.opening_camera((80, 60))


def test_rays_give_a_row_each(run, tmp_path):
    np.savetxt("rays.csv", RAYS, delimiter=";")
    run("cast scene.json --rays rays.csv -o hits.CSV")
    text = (tmp_path / "hits.CSV").read_text()
    rows = [
        (row["distance"], row["x"], row["object"], row["face"]) for row in csv.DictReader(text.splitlines())
    ]
    assert rows == [("5.0", "0.75", "'=a,b", "0"), ("inf", "", "", "-1"), ("1.0", "0.25", "'=a,b", "1")]
    assert run("cast scene.json --rays rays.csv") == text
    assert run("cast scene.json --rays rays.csv --fields face,uv").splitlines()[:2] == ["face,u,v", "0,,"]
    assert len(run("cast scene.json --rays rays.csv --fields all").splitlines()) == 4


@pytest.mark.parametrize("count", [0, 140_000])
def test_an_archive_holds_what_cast_many_gives(run, count):
    rays = np.random.default_rng(0).normal(size=(count, 6)) * 3
    np.save("rays.npy", rays)
    run("cast DEMO --rays rays.npy -o hits.npz --fields all")
    scene = viewer.load(DEMO)
    with np.load("hits.npz") as archive:
        assert archive["object_paths"].tolist() == scene.paths
        for name, values in viewer.Picker(scene).cast_many(rays[:, :3], rays[:, 3:]).to_dict().items():
            np.testing.assert_array_equal(archive[name], values, name, strict=True)


def test_maps_are_those_of_the_picker(run):
    run("render DEMO -o maps.npz --size 700 400")
    scene = viewer.load(DEMO)
    hits = viewer.Picker(scene).pick_many(scene.opening_camera((700, 400)), (700, 400))
    with np.load("maps.npz") as maps:
        for name in ("depth", "object_id", "face"):
            np.testing.assert_array_equal(maps[name], getattr(hits, name), name, strict=True)


def test_render_draws_the_scene_and_marks_a_pixel(run):
    run("render DEMO -o plain.png --size 480 300")
    run("render DEMO -o marked.png --size 480 300 --pixel 240 150")
    plain, marked = (np.asarray(Image.open(name)) for name in ("plain.png", "marked.png"))
    assert np.array_equal(plain, viewer.render(viewer.load(DEMO), None, (480, 300)))
    assert (plain != marked)[145:155, 235:245].any()


def test_landmarks_are_converted_or_taken_from_beside_the_model(run, tmp_path):
    put(tmp_path / "points.csv", "Name;X;Y;Z\ntip;0,75;0,25;0\n")
    run(f"landmarks square.obj --from points.csv -o {sidecar_of('square.obj')}")
    assert run("landmarks square.obj").splitlines()[1].startswith("tip,0.75,0.25,0.0,square,0,0,")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("info gone.stl", "gone.stl: no such file"),
        ("gone.stl", "gone.stl: no such file"),
        ("infp square.obj", "neither a file nor a command"),
        ("pick square.obj", "--pixel"),
        ("pick square.obj --pixel 1280 0", "outside the view"),
        ("pick square.obj --pixel 1 nan", "not a finite number"),
        ("pick square.obj --pixel 1 1 --size 0 5", "--size"),
        ("pick square.obj --pixel 1 1 --fov 30 --ortho-height 1", "not allowed"),
        ("pick square.obj --pixel 1 1 --eye 0 0 0 --target 0 0 0", "must differ"),
        ("pick square.obj --pixel 1 1 --up 0 0 0", "--up must not be zero"),
        ("info \x1b[2J.stl", "\\x1b[2J.stl"),
        ("cast noted.obj --ray 0 0 0 0 0 0", "direction"),
        ("cast square.obj --rays rays.csv -o hits.txt", ".csv or .npz"),
        ("cast square.obj --rays rays.csv -o rays.csv", "being read"),
        ("cast square.obj --rays rays.csv --fields colour", "'colour' is not one of"),
        ("cast square.obj --rays late.csv -o hits.npz", "line 300001"),
        ("render square.obj -o square.obj", ".png"),
        ("render square.obj -o nowhere/a.png", "folder does not exist"),
        ("landmarks square.obj -o a.csv", "no landmarks"),
        ("landmarks scene.json --from points.csv -o scene.json", "being read"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, tmp_path, line, words):
    put(tmp_path / "noted.obj", "mtllib gone.mtl\n" + SQUARE)
    put(tmp_path / "rays.csv", "0,0,1,0,0,-1\n")
    put(tmp_path / "late.csv", "0.0,0.0,1.0,0,0,-1\n" * 300_000 * ("late" in line) + "oops\n")
    put(tmp_path / "points.csv", "name,x,y,z\nunplaced,,,\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (message,) = run(line, status=1).splitlines()
    assert message.startswith("pickview: ") and words in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_command_works_without_standard_streams(run, tmp_path, monkeypatch):
    put(tmp_path / "rays.csv", "0.75,0.25,5,0,0,-2\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        assert main(["cast", "square.obj", "--rays", "rays.csv", "-o", "hits.npz"]) == 0
        sys.stdout.close(), sys.stderr.close()
    assert np.load("hits.npz")["distance"].tolist() == [5]
