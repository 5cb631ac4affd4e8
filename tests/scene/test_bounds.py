import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.shapes.primitives import box

SIZE = (1280, 720)


def box_by_hand(parts):
    points = [transform_points(part.world_from_object, part.shape.vertices) for part in parts if part.visible]
    return [np.nanmin(np.vstack(points), axis=0), np.nanmax(np.vstack(points), axis=0)]


@pytest.mark.parametrize("seed", range(4))
def test_bounds_stay_tight_as_the_scene_changes(seed):
    random, scene = np.random.default_rng(seed), viewer.Scene()
    scan = np.cumsum(random.normal(size=(40_000, 3)) / 200, axis=0)
    scan[77] = np.nan
    shapes = [box(), viewer.Mesh(scan), viewer.Mesh(random.normal(size=(30, 3)).astype(np.float32))]
    for number in range(30):
        scene.add(shapes[number % 3], transform=placement(random))
    for step in range(40):
        assert np.allclose(scene.bounds, box_by_hand(scene), rtol=0, atol=1e-12)
        part = scene[int(random.integers(30))]
        if step % 8 == 0:
            scene.add(shapes[1], transform=placement(random))
        elif step % 8 == 1:
            part.visible = not part.visible
        else:
            part.transform = placement(random) @ rotation((0, 1, 0), 90)
            assert not part.visible or np.allclose(scene.bounds_of([part.id]), box_by_hand([part]))


def test_a_turned_ellipsoid_and_unused_vertices():
    scene = viewer.Scene()
    scene.add(viewer.Sphere(2), transform=rotation((0, 0, 1), 45) @ scaling((1, 1, 3)))
    scene.add(viewer.Mesh([*np.eye(3), (99, 0, 0)], [(0, 1, 2)]), transform=rotation((1, 1, 0), 30))
    assert np.allclose(scene.bounds, [(-2, -2, -6), (2, 2, 6)])


@pytest.mark.parametrize("stray_is", ["a point of the cloud", "a corner of a face", "an object"])
def test_a_stray_does_not_shrink_the_first_view(stray_is):
    points, stray, scene = np.random.default_rng(0).random((3000, 3)), (3e5, 1e5, -2e5), viewer.Scene()
    if stray_is == "an object":
        scene.add(viewer.Mesh(points))
        scene.add(viewer.Mesh([stray]))
    else:
        faces = np.arange(3000).reshape(-1, 3) if stray_is == "a corner of a face" else None
        scene.add(viewer.Mesh([stray, *points[1:]], faces))
    assert np.ptp(scene.opening_camera(SIZE).project(points, SIZE)[0], axis=0).max() > 400
    assert scene.bounds[1, 0] == 3e5


def test_a_far_part_and_a_floor_are_no_strays():
    scene = viewer.Scene()
    scene.add(viewer.Mesh(np.random.default_rng(0).random((3000, 3))))
    scene.add(box(), transform=translation((50, 0, 0)))
    scene.add(box((200, 0.1, 200)))
    assert np.array_equal(scene.bulk, scene.bounds)
