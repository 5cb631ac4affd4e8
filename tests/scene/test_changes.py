import pickle
import weakref

import numpy as np
import pytest

import viewer
from viewer.geometry.transforms import translation
from viewer.scene import events
from viewer.scene.selection import Selection
from viewer.scene.shapes.primitives import box

DOWN = (0, 0, -1)


@pytest.fixture
def scene():
    scene = viewer.Scene()
    case = scene.add(None, "case", translation((10, 0, 0)))
    scene.add(box(), "bolt", parent=case)
    scene.add(box(), "bolt", translation((3, 0, 0)), parent=case)
    scene.add(box((2, 2, 2)), "plate")
    return scene


def test_removing_takes_the_children_and_keeps_the_other_numbers(scene):
    plate, bolt = scene["plate"], scene["case/bolt"]
    scene.remove(scene["case"])
    assert [(part.id, part.path) for part in scene] == [(3, "plate")] and len(scene) == 1
    assert scene[3] == scene[-1] == plate and not bolt.exists and scene.add().id == 4
    assert scene.bounds.tolist() == [[-1, -1, -1], [1, 1, 1]]
    with pytest.raises(KeyError):
        scene["bolt"]
    with pytest.raises(IndexError, match="removed"):
        scene[1]
    with pytest.raises(ValueError, match="removed"):
        bolt.visible = False


def test_a_shape_that_no_object_holds_is_let_go(scene):
    picker, gone = viewer.Picker(scene), weakref.ref(scene["plate"].shape)
    assert picker.cast((0, 0, 9), DOWN).object == "plate"
    scene.remove("plate")
    assert picker.cast((0, 0, 9), DOWN) is None and gone() is None


def test_names_and_parents_change_paths_but_not_earlier_hits(scene):
    picker = viewer.Picker(scene)
    hit, hits = picker.cast((13, 0, 9), DOWN), picker.cast_many([(13, 0, 9)], DOWN)
    scene["case"].name = "lid"
    scene["lid"].parent = scene["plate"]
    scene[2].shape = viewer.Sphere()
    assert picker.cast((13, 0, 9), DOWN).path == "plate/lid/bolt[2]"
    assert (hit.path, hit.face, hits.path[0], hits.face[0]) == ("case/bolt[2]", 4, "case/bolt[2]", 4)


def test_an_object_keeps_its_transform_under_a_new_parent(scene):
    scene["plate"].parent = scene[2]
    assert scene["plate"].world_from_object[:3, 3].tolist() == [13, 0, 0] and scene.depths[3] == 2
    with pytest.raises(ValueError, match="below it"):
        scene["case"].parent = scene["plate"]
    scene["plate"].parent = None
    assert scene["plate"].path == "plate" and scene[2].children == []


def test_what_is_not_pickable_is_drawn_and_never_met(scene):
    from viewer.picking.regions import select_region

    picker, camera, size = viewer.Picker(scene), viewer.Camera((10, 0, 9), (10, 0, 0)), (40, 30)
    before = viewer.render(scene, camera, size)
    scene["case"].pickable = False
    assert np.array_equal(viewer.render(scene, camera, size), before)
    assert picker.pick(camera, (20, 15), size) is None and not picker.pick_many(camera, size).hit.any()
    assert picker.closest((10, 0, 0)).object == "plate"
    assert not len(select_region(picker, camera, size, [(0, 0), (39, 29)], through=True))


def test_a_landmark_follows_moved_vertices_and_is_detached_from_another_shape(scene):
    plate = scene["plate"]
    scene.landmarks = [viewer.Landmark("top", viewer.anchor_of(viewer.Picker(scene).cast((0, 0, 9), DOWN)))]
    scene.selection = Selection.of("face", plate.id, 8)
    plate.shape = plate.shape.with_vertices(plate.shape.vertices * 3)
    assert viewer.position_of(scene, scene.landmarks[0].anchor) == (0, 0, 3) and len(scene.selection) == 1
    plate.shape = viewer.Sphere()
    assert scene.landmarks[0].anchor == viewer.Anchor((0, 0, 3), detached=True) and not len(scene.selection)


def test_every_change_is_a_typed_event(scene):
    heard, plate = [], scene["plate"]
    stop = scene.journal.subscribe(heard.append)
    changes = [
        (plate, "transform", np.eye(4), events.Moved),
        (plate, "visible", True, events.VisibilityChanged),
        (plate, "pickable", True, events.PickableChanged),
        (plate, "color", (1, 0, 0), events.Recolored),
        (plate, "name", "base", events.Renamed),
        (plate, "parent", scene["case"], events.Reparented),
        (plate, "shape", box(), events.Reshaped),
        (scene, "sections", [], events.SectionsChanged),
        (scene, "cull_backfaces", True, events.CullingChanged),
        (scene, "up", (0, 0, 1), events.UpChanged),
        (scene, "unit", "mm", events.UnitChanged),
        (scene, "camera", None, events.CameraChanged),
        (scene, "landmarks", [], events.LandmarksChanged),
        (scene, "measurements", [], events.MeasurementsChanged),
        (scene, "selection", Selection(), events.SelectionChanged),
    ]
    for owner, name, value, _ in changes:
        setattr(owner, name, value)
    scene.remove(scene.add().id)
    stop()
    scene.add()
    assert list(map(type, heard)) == [kind for *_, kind in changes] + [events.Added, events.Removed]
    assert heard[0].objects.tolist() == [plate.id]


def test_what_must_not_be_written_raises(scene):
    picker = viewer.Picker(scene)
    for each in (scene, pickle.loads(pickle.dumps(scene)), scene.copy()):
        for array in (each.world_from_object, each.visible, each.parents, each.bounds, each.boxes):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0
        with pytest.raises(TypeError):
            each.names[0] = "other"
    for owner in (
        scene,
        scene[0],
        picker,
        scene[1].shape,
        picker.cast_many((0, 0, 9), DOWN),
        viewer.Camera(),
    ):
        with pytest.raises(AttributeError):
            owner.visable = False
    with pytest.raises(AttributeError, match="methods"):
        scene.visible = False
