"""The joints and weights of many hits."""

import csv

import numpy as np
import pytest

import viewer
from tests.animation.models import arm, random_creature, world_vertices
from viewer.cli import main

DOWN = (0, 0, -1)


def test_a_batch_has_them_as_its_single_hits_do(tmp_path):
    creature = random_creature(joint_sets=2).save(tmp_path / "creature.glb")
    scene = viewer.load(creature, arm().save(tmp_path / "arm.glb"), animation="Move", time=0.7)
    middles = [world_vertices(scene[number]).reshape(-1, 3, 3).mean(axis=1) for number in scene.skins]
    origins = np.concatenate([*middles, [(50, 50, 0), (0, 0, 0)]]).reshape(2, -1, 3) + np.array([0, 0, 0.01])
    hits = viewer.Picker(scene).cast_many(origins, DOWN)
    assert hits.joints.shape == hits.weights.shape == (2, 7, 3)
    assert {"joint 0", "elbow", None} <= set(hits.joints.flat)
    for hit, joints, weights in zip(
        hits, hits.joints.reshape(-1, 3), hits.weights.reshape(-1, 3), strict=True
    ):
        assert tuple(filter(None, joints)) == ((hit and hit.joints) or ())
        assert tuple(weights[~np.isnan(weights)]) == ((hit and hit.weights) or ())
    arrays = hits.to_dict()
    assert (np.append(arrays["joint_names"], None)[arrays["joints"]] == hits.joints).all()


def test_without_a_skin_there_are_none():
    scene = viewer.Scene()
    scene.add(viewer.Sphere(1))
    hits = viewer.Picker(scene).cast_many([(0, 0, 5), (9, 9, 9)], DOWN)
    assert hits.joints.shape == hits.weights.shape == (2, 0) and "joints" not in hits.to_dict()


def test_tables_and_arrays_of_the_command_line(tmp_path):
    model = arm().save(tmp_path / "arm.glb")
    (rays := tmp_path / "rays.csv").write_text("1.5,0,1,0,0,-1\n0,0,1,0,0,-1\n5,5,1,0,0,-1\n")
    for name, fields in (("hits.csv", "all"), ("hits.npz", "weights")):
        assert not main(
            ["cast", str(model), "--rays", str(rays), "--fields", fields, "-o", str(tmp_path / name)]
        )
    rows = csv.DictReader((tmp_path / "hits.csv").read_text().splitlines())
    cells = [[row[key] for key in ("joint_0", "weight_0", "joint_1", "weight_1")] for row in rows]
    assert cells == [["elbow", "0.75", "shoulder", "0.25"], ["shoulder", "1.0", "", ""], [""] * 4]
    arrays = np.load(tmp_path / "hits.npz")
    assert arrays["joint_names"].tolist() == ["shoulder", "elbow"]
    assert arrays["joints"].tolist() == [[1, 0], [0, -1], [-1, -1]]
    assert arrays["weights"][0] == pytest.approx([0.75, 0.25])
