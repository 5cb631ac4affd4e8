import pickle

import numpy as np
import pytest

from viewer import Scene, Sphere
from viewer.geometry.transforms import translation
from viewer.scene.shapes.primitives import box


def family():
    scene = Scene()
    root = scene.add(name="arm", transform=translation((1, 0, 0)))
    scene.add(box(), "bolt", translation((0, 2, 0)), parent=root)
    scene.add(Sphere(), "bolt", parent=root)
    return scene


def test_paths_are_unique_and_stay_as_the_scene_grows():
    scene = family()
    assert scene.paths == ["arm", "arm/bolt", "arm/bolt[2]"]
    scene.add(name="arm/bolt")
    assert scene.paths[3] == "arm/bolt[3]"
    assert [scene[key].id for key in ("arm/bolt[2]", "bolt", -1)] == [2, 1, 3]
    with pytest.raises(KeyError, match="nut"):
        scene["nut"]


def test_children_follow_their_parent():
    scene = family()
    scene["arm"].transform = translation((0, 0, 5))
    assert scene[1].world_from_object[:3, 3].tolist() == [0, 2, 5]
    scene["arm"].visible = False
    assert scene[1].visible and not scene.shown.any()


def test_adding_many_is_like_adding_each():
    scene, each = family(), family()
    scene.add_many([None, box()], ["a", "b"], translation((0, 0, 1)), parents=[1, 3])
    each.add(
        box(), "b", translation((0, 0, 1)), parent=each.add(None, "a", translation((0, 0, 1)), parent=each[1])
    )
    assert scene.paths == each.paths and scene.depths.tolist() == each.depths.tolist() == [0, 1, 1, 2, 3]
    assert np.array_equal(scene.world_from_object, each.world_from_object)


def test_a_pickled_scene_keeps_its_edits_and_takes_more():
    scene = family()
    scene[1].transform = translation((0, 7, 0))
    copy = pickle.loads(pickle.dumps(scene))
    copy[0].transform = translation((3, 0, 0))
    copy.add(Sphere(), "new")
    assert copy[1].world_from_object[:3, 3].tolist() == [3, 7, 0]
    assert len(scene) == 3 and copy.paths[:3] == scene.paths


def test_a_parent_from_another_scene_is_refused():
    with pytest.raises(ValueError, match="parent"):
        family().add(box(), parent=family()[0])


@pytest.mark.parametrize("chosen", [[0], 0, np.array([True, False, False])])
def test_objects_are_chosen_by_number_or_mask(chosen):
    scene = family()
    scene.set_transforms(chosen, translation((0, 0, 5)))
    assert scene.world_from_object[:, :3, 3].tolist() == [[0, 0, 5], [0, 2, 5], [0, 0, 5]]
    scene.set_visible(chosen, False)
    assert scene.visible.tolist() == [False, True, True] and not scene.shown.any()


def test_a_refused_addition_leaves_nothing_behind():
    scene = family()
    for fault in ({"visible": [True] * 3}, {"colors": np.zeros((3, 3))}, {"instances": [1, 2, 3]}):
        with pytest.raises(ValueError, match="broadcast"):
            scene.add_many([None, None], ["a", "b"], **fault)
    with pytest.raises(ValueError, match="one colour"):
        scene.add(box(), color=np.zeros((8, 3)))
    scene.add_many([None], [7])
    assert scene.names[3:] == ["7"] and len(scene.shapes) == 2


def test_a_section_must_be_one():
    with pytest.raises(TypeError, match="Section"):
        Scene().sections = [((0, 0, 0), (0, 0, 1))]
