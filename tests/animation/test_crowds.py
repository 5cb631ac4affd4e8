"""Many skins in one scene."""

import json

import numpy as np
import pytest

import viewer
from tests.animation.models import arm, tip_of
from viewer.scene.events import Reshaped

COUNT = 1100  # More than the journal keeps events.


@pytest.fixture
def crowd(tmp_path):
    arm().save(tmp_path / "arm.glb")
    objects = [{"file": "arm.glb", "name": f"arm {n}", "position": [0, 0, n]} for n in range(COUNT)]
    (tmp_path / "crowd.json").write_text(json.dumps({"version": 2, "objects": objects}))
    return viewer.load(tmp_path / "crowd.json")


def test_a_crowd_in_one_pose_shares_one_mesh_and_is_one_change(crowd):
    revision = crowd.journal.revision
    crowd.pose("Bend", 1)
    skins = [crowd[number] for number in crowd.skins]
    assert len({part.shape for part in skins}) == 1
    assert np.allclose([tip_of(part) for part in skins], [(1, 1, n) for n in range(COUNT)], atol=1e-6)
    reshaped = [each for each in crowd.journal.events_since(revision) if isinstance(each, Reshaped)]
    assert [len(each.objects) for each in reshaped] == [COUNT]


def test_those_with_an_edit_a_morph_or_a_time_of_their_own_leave_the_crowd(crowd):
    edited, wide, late, plain = (crowd[f"arm {n}/skin"] for n in range(4))
    crowd["arm 0/shoulder/elbow"].transform = np.eye(4)
    wide.morphs = {"wide": 1}
    picker = viewer.Picker(crowd)
    crowd.pose("Bend", 1)
    crowd.pose("Bend", 0, of=late)
    tips = [tip_of(part) for part in (edited, wide, late, plain)]
    assert np.allclose(tips, [(0, 1, 0), (1, 1, 1), (2, 0, 2), (1, 1, 3)], atol=1e-6)
    assert picker.cast((1.9, 0, -1), (0, 0, 1)).path == "arm 2/skin"
    assert picker.cast((0.6, 0.95, 0.5), (0, 0, 1)).path == "arm 1/skin"
    assert picker.cast((0.6, 0.95, 1.5), (0, 0, 1)) is None
