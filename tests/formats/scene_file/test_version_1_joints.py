"""A joint that was moved in a version 1 scene, where that left its skin alone."""

import json

import numpy as np
import pytest

import viewer
from tests.animation.models import arm, tip_of
from viewer.geometry.transforms import translation

LIFT = [0, 0, 3]


@pytest.fixture
def model(tmp_path):
    gltf = arm()
    gltf["nodes"][1]["children"] = [gltf.node(name="sword")]
    return gltf.save(tmp_path / "arm.glb")


@pytest.mark.parametrize(
    ("moves", "tip", "sword"),
    [
        ({"shoulder/elbow": (1, 5, 0)}, (2, 0, 0), (1, 5, 0)),
        ({"shoulder": LIFT}, (2, 0, 0), (1, 0, 3)),
        ({"shoulder": LIFT, "skin": LIFT, "shoulder/elbow": (1, 5, 0)}, (2, 0, 3), (1, 5, 3)),
        ({"shoulder": LIFT, "skin": (0, 7, 0)}, (2, 7, 0), (1, 0, 3)),
    ],
)
def test_every_surface_is_where_it_was_saved(model, moves, tip, sword):
    edits = [{"part": part, "matrix": translation(place).tolist()} for part, place in moves.items()]
    path = model.with_suffix(".json")
    path.write_text(
        json.dumps({"version": 1, "objects": [{"file": "arm.glb", "inline": True, "edits": edits}]})
    )
    for notices in (1, 0):
        scene = viewer.load(path)
        assert np.allclose(tip_of(scene["skin"]), tip)
        assert np.allclose(scene["sword"].world_from_object, translation(sword))
        assert len(scene.notices) == notices
        viewer.save(scene, path)


def test_a_joint_that_is_moved_today_is_saved_in_version_2(model):
    scene, path = viewer.load(model), model.with_suffix(".json")
    scene["elbow"].transform = translation((1, 5, 0))
    viewer.save(scene, path)
    assert json.loads(path.read_text())["version"] == 2
    assert np.allclose(tip_of(viewer.load(path)["skin"]), (2, 5, 0))
