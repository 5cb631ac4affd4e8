import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.formats.scene_file.files import EVERY_WAY, anchor_on, cube, put_obj, put_scene, reopened
from viewer.formats.scene_file import reload, set_file_unit
from viewer.geometry.transforms import rotation, translation
from viewer.scene.annotations import Landmark
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.shapes.primitives import box
from viewer.scene.units import conversion, parse_unit

VERSION_1 = Path(__file__).with_name("version-1")


def pair(path, unit, size):
    return put_obj(path, cube("a", size=size), cube("b", (3, 0, 0), size), unit=unit)


def widths(scene):
    return [round(float(np.ptp(scene.boxes[each.id], axis=0)[0]), 9) for each in scene if each.shape]


def assert_alike(scene, other):
    assert scene.unit == other.unit
    np.testing.assert_allclose(scene.boxes, other.boxes, atol=1e-9)


def test_units_have_their_usual_spellings_and_exact_factors():
    assert [parse_unit(text) for text in ("um", "\N{GREEK SMALL LETTER MU}m", " Inches", "Metres")] == [
        "µm",
        "µm",
        "in",
        "m",
    ]
    assert (conversion("in", "mm"), conversion("ft", "in"), conversion(None, "mm")) == (25.4, 12, 1)
    with pytest.raises(ValueError, match="'ms' is not a unit"):
        parse_unit("ms")


def test_files_open_in_the_first_unit_that_one_states_and_keep_their_own_numbers(tmp_path):
    files = [
        put_obj(tmp_path / f"{unit}.obj", cube("c", size=size), unit=unit)
        for unit, size in ((None, 2), ("mm", 3), ("in", 1))
    ]
    scene = viewer.load(*files)
    assert (scene.unit, widths(scene)) == ("mm", [2, 3, 25.4]) and "None.obj" in scene.notices[1]
    hit = viewer.Picker(scene).cast((0, 0, 99), (0, 0, -1))
    assert (hit.point[2], hit.local_point[2]) == (12.7, 0.5)
    assert widths(viewer.load(*files, unit="cm")) == [0.2, 0.3, 2.54]
    assert widths(viewer.load(*files, file_unit={files[0]: "cm", "in.obj": "m"})) == [2, 0.3, 100]
    assert widths(viewer.load(files[0], file_unit="in", unit="mm")) == [50.8]
    assert (viewer.load(files[2], file_unit="mm").unit, widths(viewer.load(files[2], file_unit="mm"))) == (
        "mm",
        [1],
    )
    with pytest.raises(ValueError, match=r"other\.obj is not one of"):
        viewer.load(*files, file_unit={"other.obj": "mm"})


@EVERY_WAY
@pytest.mark.parametrize("company", [False, True])
def test_all_work_stays_true_when_a_model_comes_back_in_inches(tmp_path, after, company):
    path = pair(tmp_path / "a.obj", "mm", 25.4)
    scene = viewer.load(path, *[put_obj(tmp_path / "b.obj", cube("c"), unit="in")] * company)
    part = next(each for each in scene if each.name == "b")
    part.transform = translation((1, 2, 3)) @ rotation((0, 0, 1), 30)
    scene.add(box(), "pin", translation((5, 0, 0)), parent=part)
    scene.landmarks = [Landmark("tip", anchor_on(scene, part.id))]
    for unit, size in (("in", 1), ("m", 0.0254), ("mm", 25.4)):
        fresh = after(scene, lambda unit=unit, size=size: pair(path, unit, size))
        assert_alike(fresh, scene)
        assert not fresh.landmarks[0].anchor.detached
        assert position_of(fresh, fresh.landmarks[0].anchor) == pytest.approx(
            position_of(scene, scene.landmarks[0].anchor)
        )
        scene = fresh


@EVERY_WAY
@pytest.mark.parametrize("count", [1, 2])
def test_a_corrected_unit_scales_one_file_and_lasts(tmp_path, after, count):
    path = put_obj(tmp_path / "b.obj", *[cube("a", (1, 0, 0)), cube("b", (3, 0, 0))][:count], unit="mm")
    scene = viewer.load(put_obj(tmp_path / "a.obj", cube("c"), unit="mm"), path)
    scene[-1].transform = translation((0, 2, 0))
    scene = reopened(scene, lambda: None)
    before = scene.copy()
    set_file_unit(scene, "b.obj", "in")
    assert widths(scene) == [1] + [25.4] * count
    assert_alike(fresh := after(scene, lambda: None), scene)
    set_file_unit(fresh, path, "mm")
    assert_alike(fresh, before)
    assert_alike(after(fresh, lambda: None), before)


@EVERY_WAY
@pytest.mark.parametrize(("unit", "size"), [("m", 2), ("mm", 2), ("cm", 200)])
def test_a_correction_outlasts_a_new_export_until_the_file_is_mended(tmp_path, after, unit, size):
    scene = viewer.load(path := pair(tmp_path / "a.obj", "m", 2), file_unit="mm")
    fresh = after(scene, lambda: pair(path, unit, size))
    assert (fresh.unit, widths(fresh)) == ("mm", [2, 2])


def test_what_hangs_under_a_converted_file_is_placed_in_the_scenes_unit(tmp_path):
    put_obj(tmp_path / "in.obj", cube("c"), unit="in")
    children = [{"shape": "box", "position": [100, 0, 0]}, {"file": "in.obj", "position": [0, 100, 0]}]
    inner = put_scene(tmp_path / "inner.json", {"file": "in.obj", "children": children}, version=2, unit="mm")
    scene = viewer.load(inner)
    assert widths(scene) == [25.4, 1, 25.4]
    np.testing.assert_allclose(scene.boxes.mean(axis=1), [(0, 0, 0), (100, 0, 0), (0, 100, 0)])
    outer = put_scene(tmp_path / "outer.json", {"file": "inner.json"}, version=2, unit="cm")
    assert widths(viewer.load(outer)) == [2.54, 0.1, 2.54]


def test_a_scene_file_opens_in_another_unit_with_its_work(tmp_path):
    scene = viewer.load(pair(tmp_path / "a.obj", "mm", 25.4))
    scene.landmarks = [Landmark("tip", anchor_on(scene, 1)), Landmark("free", viewer.Anchor((25.4, 0, 0)))]
    scene.sections = [viewer.Section((254, 0, 0), (1, 0, 0))]
    viewer.save(scene, tmp_path / "mm.json", viewer.Camera((0, 0, 254)))
    inches = viewer.load(tmp_path / "mm.json", unit="in")
    for each in (inches, reopened(inches, lambda: pair(tmp_path / "a.obj", "in", 1))):
        assert (each.unit, widths(each)) == ("in", [1, 1])
        assert (each.sections[0].point[0], each.camera.eye[2]) == pytest.approx((10, 10))
        for was, now in zip(scene.landmarks, each.landmarks, strict=True):
            assert position_of(each, now.anchor) == pytest.approx(np.divide(was.anchor.position, 25.4))


@pytest.mark.parametrize(
    ("name", "unit", "sizes"), [("mixed-units", None, [25.4, 1]), ("relabelled", "mm", [1])]
)
def test_a_version_1_scene_opens_as_it_was_saved_and_stays_so(tmp_path, name, unit, sizes):
    scene = viewer.load(shutil.copytree(VERSION_1, tmp_path / "work") / f"{name}.json")
    assert bool(scene.notices) == bool(unit)
    for _ in range(2):
        assert (scene.unit, widths(scene)) == (unit, sizes)
        assert position_of(scene, scene.landmarks[0].anchor) == (0.3, 0.5, 1)
        scene.point_size = 2
        scene = reopened(scene, lambda: None)


def test_version_1_is_written_where_it_holds_everything(tmp_path):
    scene = viewer.load(put_obj(tmp_path / "a.obj", cube("c")))
    scene[0].transform = translation((1, 0, 0))
    scene.landmarks, scene.sections = (
        [Landmark("tip", anchor_on(scene, 0))],
        [viewer.Section((0, 0, 0), (1, 0, 0))],
    )
    viewer.save(scene, path := tmp_path / "work.json")
    assert json.loads(path.read_bytes()).keys() == {"version", "sections", "objects", "landmarks"}
    assert json.loads(path.read_bytes())["version"] == 1


def test_an_open_version_1_scene_stays_true_when_its_model_comes_back_in_inches(tmp_path):
    model = pair(tmp_path / "a.obj", "mm", 25.4)
    scene = viewer.load(put_scene(tmp_path / "old.json", {"file": "a.obj"}, unit="mm"))
    before = scene.copy()
    pair(model, "in", 1)
    for _ in range(2):
        reload(scene)
        assert_alike(scene, before)
    assert_alike(reopened(scene, lambda: None), before)
