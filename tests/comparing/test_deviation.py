import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import viewer
from tests.comparing.models import lump, pose, sampled, scene_of
from tests.editor.replay import User
from viewer.cli import main
from viewer.editor.commands import comparing
from viewer.geometry.transforms import transform_points, translation
from viewer.picking.comparing.deviation import refresh_deviation
from viewer.scene.fields.colormaps import BAND_COLOR

CUBE = trimesh.creation.box((2, 2, 2))
SHEET = trimesh.Trimesh([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2), (0, 2, 3)])


def test_deviation_is_positive_outside_and_has_its_figures():
    points = np.array([(0, 0, 1.1), (0.2, -0.95, 0), (1.3, 1.4, 0), (0, 0, 9), (np.nan, 0, 0)])
    scan, reference = scene_of(points, CUBE)
    result = viewer.compare(scan, reference, tolerance=0.2, reach=1)
    assert result.deviation == pytest.approx([0.1, -0.05, 0.5, np.nan, np.nan], nan_ok=True)
    assert result.to_dict() == pytest.approx(
        {"count": 3, "unmatched": 2, "mean": 0.55 / 3, "rms": (0.2625 / 3) ** 0.5}
        | {"minimum": -0.05, "maximum": 0.5, "worst": 0.5, "tolerance": 0.2, "within": 2 / 3}
    )
    assert viewer.Picker(scan.scene).closest(points[0]).data["deviation"] == pytest.approx(0.1)
    in_band = (scan.scene.legend.colors_of([-0.201, -0.199, 0.199, 0.201]) == BAND_COLOR).all(axis=1)
    assert in_band.tolist() == [False, True, True, False]


def test_a_move_leaves_no_outdated_values():
    scan, reference = scene_of(lump(2), lump(2))
    viewer.compare(scan, reference)
    reference.transform = translation((0, 0, 0.05))
    assert not scan.shape.vertex_data
    viewer.align(scan, reference)
    assert np.abs(scan.shape.vertex_data["deviation"]).max() < 1e-6


def test_deviation_agrees_with_trimesh():
    points = sampled(model := lump(3), 300, 0.05)
    result = viewer.compare(*scene_of(points, model))
    assert np.abs(result.deviation) == pytest.approx(
        trimesh.proximity.closest_point_naive(model, points)[1], abs=1e-6
    )


def test_points_past_an_open_border_have_no_reference():
    points = np.array([(0.5, 0.5, -0.1), (1, 0, 0.2), (1, 1, 0), (1.1, 0, 0.2), (1.1, 1.1, 0)])
    result = viewer.compare(*scene_of(points, SHEET))
    assert result.deviation == pytest.approx([-0.1, 0.2, 0, np.nan, np.nan], nan_ok=True)


def test_the_gaps_of_a_reference_cloud_are_no_deviation():
    points = sampled(SHEET, 500, seed=1) * 0.9 + (0, 0, 0.001)
    result = viewer.compare(*scene_of(np.vstack([points, [(1.5, 0, 0)]]), sampled(SHEET, 5000)))
    assert np.nanmedian(result.deviation) == pytest.approx(0.001) and np.isnan(result.deviation[-1])
    assert result.unmatched <= 2 and result.maximum < 0.02


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (model := lump()).export("part.stl")
    scan = lump()
    scan.vertices[7] += 0.08 * scan.vertex_normals[7]
    scan.apply_transform(pose(1, 20, 3)).export("scan.ply")
    return model


def test_the_command_aligns_compares_and_fails_a_tolerance(files, capsys):
    def run(line, status):
        assert main(["compare", "scan.ply", "part.stl", *line.split()]) == status
        return capsys.readouterr()[status == 1]

    facts = json.loads(run("--json --tolerance 0.05 -o map.png -o moved.ply -o study.json", 2))
    assert facts["maximum"] == pytest.approx(0.08, abs=1e-3) and facts["passed"] is False
    assert np.array(facts["alignment"]["transform"]) @ pose(1, 20, 3) == pytest.approx(np.eye(4), abs=1e-5)
    moved = viewer.load("moved.ply")[0].shape
    assert moved.vertices[8:] == pytest.approx(files.vertices[8:], abs=1e-5)
    assert moved.vertex_data["deviation"][7] == facts["maximum"]
    assert (np.array(Image.open("map.png"))[:300, :300] == BAND_COLOR).all(axis=2).any()
    assert viewer.load("study.json")["scan"].shape.vertex_data["deviation"][7] == pytest.approx(
        facts["maximum"]
    )
    assert "meshes" not in json.loads(Path("study.json").read_text())
    assert "passed" in run("--tolerance 0.05 --within 99", 0)
    assert "no point of the scan" in run("--no-align --reach 1e-9", 1)


def test_the_command_pairs_landmarks_by_name(files, capsys):
    for name, points in (
        ("a.csv", transform_points(pose(1, 20, 3), files.vertices[:4])),
        ("b.csv", files.vertices[:4]),
    ):
        rows = [f"L{row},{x},{y},{z}" for row, (x, y, z) in enumerate(points)]
        with open(name, "w") as file:
            file.write("\n".join(["name,x,y,z", *(rows if name == "a.csv" else rows[::-1])]))
    assert main(["compare", "scan.ply", "part.stl", "--pairs", "a.csv", "b.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["alignment"]["residuals"] == pytest.approx([0] * 4, abs=1e-5)


def test_clicked_pairs_align_in_one_step_and_the_field_follows_the_models():
    scan, reference = scene_of(model := lump(), lump(3), start := pose(2, 25, 50))
    user = User(scan.scene)
    user.keys("Shift+A", "V")
    (tool := user.editor.tools.align).spread()
    for row in np.argsort(model.vertices[:, 2])[-400::100]:
        for part in (scan, reference):
            user.click(user.pixel_of(*transform_points(part.world_from_object, model.vertices[row])))
    tool.drop_pair(0)
    assert len(tool.residuals()) == 3
    user.keys("Enter")
    assert scan.transform == pytest.approx(np.eye(4), abs=0.01) and tool.result.overlap > 0.9
    comparing.copy_matrix(user.editor)
    assert np.loadtxt(user.copied[0].splitlines()) @ start == pytest.approx(scan.transform)
    user.keys("Ctrl+Z")
    assert (scan.transform == start).all() and tool.result is None and not user.editor.history.done
    user.keys("Ctrl+Shift+Z")

    tool.tolerance = 0.02
    user.keys("Enter")
    assert user.editor.deviation.comparison.within > 0.99
    reference.transform = translation((0, 0, -0.1))
    user.wait()
    user.click(user.pixel_of(*model.vertices[model.vertices[:, 2].argmax()]))
    assert user.editor.hit.data["deviation"] == pytest.approx(0.1, abs=0.01)
    user.keys("Shift+P")
    labels = [
        text for each in user.controller.overlay.overlay_shapes() for text in getattr(each, "labels", ())
    ]
    pin, worst = sorted(labels)
    assert float(pin.removeprefix("P1  +")) == pytest.approx(0.1, abs=0.01)
    user.choose("worst_deviation")
    assert user.editor.hit.data["deviation"] == pytest.approx(float(worst.removeprefix("Worst")), rel=1e-3)
    comparing.end_comparison(user.editor)
    user.wait()
    assert not scan.shape.vertex_data and reference.visible and not user.problems


def test_a_report_marks_the_worst_place_and_computes_nothing_twice(tmp_path, monkeypatch):
    scan, reference = scene_of(
        np.array([(0, 0, 1.2), (0, 0.7, 0), (1.1, 0, 0)]), trimesh.creation.box((2, 2, 2))
    )
    assert viewer.compare(scan, reference).worst == pytest.approx(-0.3)
    with monkeypatch.context() as patch:
        patch.delattr("viewer.picking.comparing.deviation.find_deviation")
        viewer.save_report(scan.scene, tmp_path / "a.html", size=(160, 90))
    assert "Worst  -0.3000" in (tmp_path / "a.html").read_text()
    scan.scene.comparison = replace(scan.scene.comparison, reach=0.25)
    assert refresh_deviation(scan.scene).worst == pytest.approx(0.2)
