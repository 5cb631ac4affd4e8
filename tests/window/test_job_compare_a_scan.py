"""Align a noisy, partial scan with its model, and read the worst deviation."""

import json

import numpy as np
import pytest
import trimesh

import viewer
from tests.comparing.models import pose
from viewer.geometry.transforms import transform_points, translation

DENT, DENT_DEPTH, NOISE = np.array([18, 4, 6]), 0.4, 0.01


def bracket():
    """A plate with a wall, a rib and a boss."""
    parts = [
        trimesh.creation.box((80, 50, 6), translation((0, 0, 3))),
        trimesh.creation.box((6, 50, 30), translation((-37, 0, 21))),
        trimesh.creation.box((30, 5, 14), translation((-19, 14, 13))),
        trimesh.creation.cylinder(8, 10, 64, transform=translation((-8, -10, 11))),
    ]
    return trimesh.util.concatenate(parts)


def dented_scan(model):
    """Of the sides that face the opening view."""
    points, faces = trimesh.sample.sample_surface(model, 200_000, seed=0)
    normals = model.face_normals[faces]
    heights = np.random.default_rng(0).normal(0, NOISE, len(points))
    heights -= DENT_DEPTH * np.exp(-np.square(points - DENT).sum(axis=1) / 36)
    (scene := viewer.Scene()).add(viewer.Mesh.of(model))
    is_buried = viewer.Picker(scene).contains(points + 0.05 * normals)
    return (points + normals * heights[:, None])[(normals @ (0.5, -0.6, 1) > 0) & ~is_buried]


def test_a_dent_is_found_and_measured(desktop, tmp_path):
    (model := bracket()).export(tmp_path / "bracket.stl")
    scan = transform_points(pose(1, 60, 40), dented_scan(model))
    trimesh.PointCloud(scan).export(tmp_path / "scan.ply")
    window = desktop.open(tmp_path / "bracket.stl", tmp_path / "scan.ply", "--up", 0, 0, 1, "--print-picks")
    window.pick(640, 40)
    window.keys("shift+a", "Return")
    window.wait_for_title("*")
    window.keys("Return")
    window.wait(lambda: (hit := window.pick(760, 400)) and hit["data"], "the field")
    window.settled_picture()
    window.keys("ctrl+p")
    window.type("worst deviation")
    window.keys("Return")

    def copied_dent():
        window.keys("c")
        hit = json.loads(window.clipboard or "null")
        return hit and hit["data"]["deviation"] < -DENT_DEPTH / 2 and hit

    hit = window.wait(copied_dent, "the worst place")
    window.keep_picture("job-compare-a-scan")
    assert hit["object"] == "scan" and hit["point"] == pytest.approx(DENT - (0, 0, DENT_DEPTH), abs=2)
    assert hit["data"]["deviation"] == pytest.approx(-DENT_DEPTH, abs=6 * NOISE)
    assert not window.errors
