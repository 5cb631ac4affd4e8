import json

import numpy as np
import pytest

import viewer
from tests.formats.scene_file.files import RING_FACETS, anchor_on, cube, put_obj, put_scene, put_stl
from viewer.cli import main
from viewer.formats.scene_file import missing_files, reload
from viewer.geometry.transforms import translation
from viewer.scene.annotations import Landmark
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.shapes.primitives import box


@pytest.fixture
def worked_on(tmp_path):
    """A saved scene with every kind of work, whose model has then moved."""
    model = put_obj(tmp_path / "model.obj", cube("a"), cube("b", (3, 0, 0)), cube("c", (6, 0, 0)), unit="mm")
    scene = viewer.load(model)
    scene["b"].transform, scene["b"].name = translation((0, 5, 0)), "lid"
    scene.add(box(), "pin", parent=scene["lid"])
    scene.remove("c")
    scene.set_hidden_elements(0, np.arange(12) < 2)
    scene.landmarks = [Landmark("tip", anchor_on(scene, "lid"))]
    viewer.save(scene, tmp_path / "work.json")
    (tmp_path / "elsewhere").mkdir()
    return scene, tmp_path / "work.json", model.rename(tmp_path / "elsewhere" / "moved.obj")


@pytest.mark.parametrize("saves", [0, 1, 2])
@pytest.mark.parametrize("in_place", [False, True])
def test_a_scene_opens_without_its_model_and_has_all_its_work_once_that_is_located(
    worked_on, saves, in_place
):
    scene, path, moved = worked_on
    for _ in range(saves):
        viewer.save(viewer.load(path), path)
    found = viewer.load(path)
    assert missing_files(found) == [path.with_name("model.obj")] and len(found.notices) == 1
    assert position_of(found, found.landmarks[0].anchor) == scene.landmarks[0].anchor.position
    if in_place:
        reload(found, {"model.obj": moved})
        reload(found)
    else:
        found = viewer.load(path, locate={"model.obj": moved})
    viewer.save(found, path)
    for each in (found, viewer.load(path)):
        assert [part.path for part in each] == ["a", "lid", "lid/pin"] and not each.notices
        assert each.landmarks == scene.landmarks and each["lid"].transform[1, 3] == 5
        assert each.element_masks[0].sum() == 2 and not missing_files(each)


def test_the_command_line_gives_no_miss_for_a_model_that_is_not_there(worked_on, capsys):
    _, path, moved = worked_on
    cast = ["cast", str(path), "--ray", "0.1", "0.1", "9", "0", "0", "-1"]
    assert main(cast) == 1 and "--locate model.obj" in capsys.readouterr().err
    assert main(["landmarks", str(path)]) == 0 and "tip" in capsys.readouterr().out
    assert main([*cast, "--locate", "model.obj", str(moved), "--file-unit", "cm", "--unit", "in"]) == 0
    assert json.loads(capsys.readouterr().out)["point"][2] == pytest.approx(5 / 25.4)


def test_a_typed_place_waits_for_its_model(tmp_path):
    typed = {"name": "tip", "object": "part", "triangle": 0, "barycentric": [1, 0, 0]}
    path = put_scene(tmp_path / "work.json", {"name": "part", "file": "a.stl"}, landmarks=[typed])
    viewer.save(viewer.load(path), path)
    put_stl(tmp_path / "a.stl", RING_FACETS)
    assert viewer.load(path).landmarks[0].anchor.position == pytest.approx(RING_FACETS[0, 0])


def test_saving_names_a_renamed_model_and_warns_of_one_that_is_gone(tmp_path):
    scene = viewer.load(model := put_stl(tmp_path / "old.stl", RING_FACETS))
    scene[0].transform = translation((0, 5, 0))
    scene.landmarks = [Landmark("tip", anchor_on(scene, 0))]
    model = model.rename(tmp_path / "new.stl")
    viewer.save(scene, path := tmp_path / "work.json")
    assert 'new.stl for "old.stl"' in scene.notices[-1]
    assert viewer.load(path).landmarks == scene.landmarks and viewer.load(path)[0].transform[1, 3] == 5
    model.unlink()
    with pytest.raises(viewer.LoadError, match="missing"):
        reload(scene)
    viewer.save(scene, path)
    assert scene.notices[-1].startswith("Missing") and len(scene) == 1
