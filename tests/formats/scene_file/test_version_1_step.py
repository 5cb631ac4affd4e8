"""The edits are those that release 0.1.0 saved for these files, and the corners are where it had them."""

import json

import pytest

import viewer
from tests.formats.models.cad.building import Step
from tests.formats.models.placed import world_vertices
from viewer.geometry.transforms import translation

CASES = {
    "bodies that were called SOLID": (
        lambda: Step().with_curve(),
        {
            "stack/NAUO1": (1, 0, 0),
            "stack/NAUO1/SOLID": (2, 0, 0),
            "stack/high": (4, 0, 20.3),
            "stack/high/SOLID": (5, 0, 0),
        },
        [(15.3456789012, 7.7, 5.1), (21.3456789012, 7.7, 25.4)],
    ),
    "inches that were read as millimetres": (
        lambda: Step(inches=True, measure="25.4"),
        {"stack/wedge": (1, 0, 0), "stack/high": (2, 0, 515.62)},
        [(314.58024, 195.58, 129.54), (315.58024, 195.58, 645.16)],
    ),
}


@pytest.mark.parametrize(("step", "moves", "corners"), CASES.values(), ids=CASES)
def test_it_opens_as_it_was_saved_and_stays_so(tmp_path, step, moves, corners):
    (tmp_path / "model.stp").write_text(step().text())
    edits = [{"part": part, "matrix": translation(offset).tolist()} for part, offset in moves.items()]
    objects = [{"file": "model.stp", "inline": True, "edits": edits}]
    (path := tmp_path / "work.json").write_text(json.dumps({"version": 1, "unit": "mm", "objects": objects}))
    for _ in range(2):
        scene = viewer.load(path)
        for name, corner in zip(("wedge", "high"), corners, strict=True):
            assert world_vertices(scene[name]).max(axis=0) == pytest.approx(corner)
        assert scene.unit == "mm" and not any("gone" in notice for notice in scene.notices)
        viewer.save(scene, path)


@pytest.mark.parametrize("entry", [{"inline": True}, {"name": "model"}])
def test_added_objects_stay_under_parts_that_have_new_paths(tmp_path, entry):
    (tmp_path / "model.stp").write_text(Step().with_curve().text())
    top = "model/" if "name" in entry else ""
    objects = [
        {"file": "model.stp", **entry},
        {"name": "pin", "shape": "box", "parent": f"{top}stack/high/SOLID", "position": [1, 0, 0]},
        {"name": "head", "shape": "box", "parent": f"{top}stack/high/SOLID/pin"},
        {"name": "tag", "shape": "box", "parent": f"{top}stack/NAUO1"},
    ]
    (path := tmp_path / "work.json").write_text(json.dumps({"version": 1, "unit": "mm", "objects": objects}))
    for _ in range(2):
        scene = viewer.load(path)
        assert [scene[name].parent.name for name in ("pin", "head", "tag")] == ["high", "pin", "wedge"]
        assert scene["head"].world_from_object[:3, 3] == pytest.approx((1, 0, 20.3))
        assert not any("parent" in notice for notice in scene.notices)
        viewer.save(scene, path)
