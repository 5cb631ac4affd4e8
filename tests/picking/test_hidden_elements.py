import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement, random_rays, soup
from tests.picking.by_hand import FRONT_VIEWS, SIZE, pixel_of, scene_of, sheet
from viewer.picking.regions import select_region
from viewer.picking.snapping import snap

CAMERA, EVERYTHING = FRONT_VIEWS[0], [(0, 0), SIZE]


@pytest.mark.parametrize("seed", range(3))
def test_rays_meet_what_a_mesh_without_the_hidden_faces_gives(seed):
    random, masked, reduced = np.random.default_rng(seed), viewer.Scene(), viewer.Scene()
    mesh, picker = soup(random, 300), viewer.Picker(masked)
    for _ in range(3):
        pose, mask = placement(random), random.random(300) < 0.5
        masked.set_hidden_elements(masked.add(mesh, transform=pose).id, mask)
        reduced.add(viewer.Mesh(mesh.vertices, mesh.triangles[~mask]), transform=pose)
    other, (origins, directions) = viewer.Picker(reduced), random_rays(random, 5000)
    assert np.array_equal(
        picker.cast_many(origins, directions).distance, other.cast_many(origins, directions).distance
    )
    assert np.array_equal(picker.blocked_many(origins, -origins), other.blocked_many(origins, -origins))
    camera = viewer.Camera((0, 0, 30), fov=15)
    assert np.array_equal(picker.pick_many(camera, SIZE).depth, other.pick_many(camera, SIZE).depth)
    for ray in zip(origins[:100], directions, strict=False):
        assert [hit.point for hit in picker.cast_all(*ray)] == [hit.point for hit in other.cast_all(*ray)]


def test_hiding_builds_no_bvh():
    picker = viewer.Picker(scene_of(*[sheet(1)] * 200))
    with picker.reading() as accelerator:
        before = accelerator.bvh, accelerator.shapes.blases["nodes"].copy()
    for number in range(199):
        picker.scene.set_hidden_elements(number, [True, True])
    assert picker.cast((0.1, 0.2, 5), (0, 0, -1)).object_id == 199
    picker.scene.set_hidden_elements(7, None)
    assert picker.cast((0.1, 0.2, 5), (0, 0, -1)).object_id == 7
    with picker.reading() as accelerator:
        assert accelerator.bvh is before[0] and np.array_equal(accelerator.shapes.blases["nodes"], before[1])


@pytest.mark.parametrize("kind", ["triangle", "line", "point"])
def test_each_kind_of_element_is_hidden_by_its_own_part_of_the_mask(kind):
    vertices = [(-1.5, -1, 0), (-0.5, -1, 0), (-1, 1, 0), (0, -1, 0), (0, 1, 0), (1, 0, 0)]
    picker = viewer.Picker(scene_of(viewer.Mesh(vertices, [(0, 1, 2)], lines=[(3, 4)], points=[5])))
    spots = {"triangle": (-1, 0, 0), "line": (0, 0, 0), "point": (1, 0, 0)}
    picker.scene.set_hidden_elements(0, [each == kind for each in spots])
    for each, spot in spots.items():
        assert (picker.pick(CAMERA, pixel_of(CAMERA, spot), SIZE) is None) == (each == kind)
        assert (snap(picker, CAMERA, pixel_of(CAMERA, spot), SIZE) is None) == (each == kind)
    gone = {"triangle": {0, 1, 2}, "line": {3, 4}, "point": {5}}[kind]
    for through in (False, True):
        taken = select_region(picker, CAMERA, SIZE, EVERYTHING, "vertex", through)
        assert set(taken.keys.tolist()) == set(range(6)) - gone


def test_hiding_a_clouds_near_layer_shows_the_one_behind():
    layers = np.vstack([sheet(30, z=z).vertices for z in (0.5, 0)])
    picker = viewer.Picker(scene_of(viewer.Mesh(layers)))
    picker.scene.set_hidden_elements(0, layers[:, 2] > 0)
    hits = picker.pick_many(CAMERA, SIZE)
    assert set(hits.point[hits.hit, 2]) == {0} and picker.pick(CAMERA, (80, 60), SIZE).point[2] == 0
    assert len(select_region(picker, CAMERA, SIZE, EVERYTHING, "vertex")) == len(layers) // 2
