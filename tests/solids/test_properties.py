import math

import numpy as np
import pytest

from tests.picking.by_hand import scene_of
from tests.solids.samples import POSES, SAMPLES, block, soup
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.picking.picker import Picker
from viewer.picking.solids.properties import properties
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box, cylinder
from viewer.scene.shapes.sphere import Sphere

CUBE = block((0, 0, 0), (8, 8, 8))


@pytest.mark.parametrize("pose, dtype", [*((each, np.float64) for each in POSES), ("turned", np.float32)])
@pytest.mark.parametrize("name", SAMPLES)
def test_a_solid_is_its_material(name, pose, dtype):
    voxels = SAMPLES[name].voxels()
    found = properties(soup(*SAMPLES[name].parts, pose=POSES[pose], dtype=dtype))
    assert found.closed and found.volume == pytest.approx(voxels.sum(), rel=1e-5)
    assert found.area == pytest.approx(sum(np.diff(voxels, axis=axis).sum() for axis in range(3)), rel=1e-5)
    centroid = transform_points(POSES[pose], np.argwhere(voxels).mean(axis=0) - 0.5)
    assert found.centroid == pytest.approx(centroid, abs=1e-4)


def test_shells_that_cross_at_an_angle():
    cube = block((-1, -1, -1), (1, 1, 1))
    found = properties(soup(cube, transform_points(rotation((0, 0, 1), 45), cube)))
    assert found.volume == pytest.approx(2 * (8 - 8 * (math.sqrt(2) - 1)))
    pin = cylinder(0.5, 6)
    found = properties(soup(cube, pin.vertices[pin.triangles]))
    assert found.volume == pytest.approx(8 + properties(pin).volume * 4 / 6)


def test_an_open_mesh_has_no_volume():
    found = properties(soup(CUBE[2:]))
    assert (found.closed, found.volume, found.area, found.size) == (False, None, 320, (8, 8, 8))
    assert found.centroid == pytest.approx((3.2, 4, 4))


def test_transforms_and_groups():
    scene, cube = scene_of(), box()
    group = scene.add(None, transform=translation((10, 0, 0)))
    stretched = scene.add(cube, transform=rotation((0, 0, 1), 90) @ scaling((-2, 3, 4)), parent=group)
    scene.add(cube, transform=translation((0, 0, 8)) @ scaling(2), parent=group)
    hidden = scene.add(cube, transform=translation((0, 9, 0)), parent=group, visible=False)
    found = properties(stretched)
    assert (found.volume, found.area, *found.size) == pytest.approx((24, 52, 3, 2, 4))
    found = properties(group)
    assert (found.volume, found.area, *found.centroid) == pytest.approx((32, 76, 10, 0, 2))
    assert properties(scene) == found == properties(scene, Selection.of("object", [0, 1]))
    assert properties(hidden).centroid == pytest.approx((10, 9, 0))


def test_a_solid_that_is_split_into_objects():
    assert properties(scene_of(soup(CUBE[:4]), soup(CUBE[4:]))).volume == pytest.approx(512)
    assert properties(scene_of(soup(CUBE[:4]), soup(CUBE[5:]))).volume is None


def test_spheres_and_clouds():
    ball = properties(Sphere(2))
    assert (ball.volume, ball.area) == pytest.approx((32 / 3 * math.pi, 16 * math.pi))
    eccentricity = math.sqrt(1 - 1 / 9)
    spheroid = 2 * math.pi * (1 + 3 / eccentricity * math.asin(eccentricity))
    assert properties(scene_of(Sphere(1), transform=scaling((1, 3, 1)))).area == pytest.approx(spheroid)
    cloud = properties(Mesh([[0, 0, 0], [1, 0, 0], [5, 3, 0], [np.nan, 0, 0]]))
    assert (cloud.area, cloud.volume, cloud.centroid, cloud.size) == (0, None, (2, 1, 0), (5, 3, 0))


def test_a_face_and_selections():
    scene = scene_of(box((2, 4, 6)), soup(CUBE, CUBE + 20), transform=translation((0, 0, 1)))
    face = properties(scene, Picker(scene).cast((-0.5, -1, 50), (0, 0, -1)))
    assert (face.area, face.centroid, face.size, face.volume) == (8, (0, 0, 4), (2, 4, 0), None)
    assert properties(scene, Selection.of("face", 1, range(12, 24))).volume == pytest.approx(512)
    assert properties(scene, Selection.of("vertex", 0, [0, 1])).size == (0, 0, 6)


def test_what_cannot_be_measured():
    scene = scene_of(box())
    with pytest.raises(ValueError, match="nothing to measure"):
        properties(scene, Selection("face"))
    with pytest.raises(TypeError, match="give the scene first"):
        properties(Selection())


@pytest.mark.parametrize("most_searched", [1000, 0], ids=["small", "large"])
def test_a_shell_that_passes_through_itself(monkeypatch, most_searched):
    """A strip that is wound into a loop, and crosses itself over one square."""
    monkeypatch.setattr("viewer.scene.solids.surface._MOST_SEARCHED", most_searched)
    left = [(0, 2), (4, 2), (4, 4), (3, 4), (3, 0)]
    right = [(0, 1), (5, 1), (5, 5), (2, 5), (2, 0)]
    vertices = [
        (*point, z)
        for pair in zip(left, right, strict=True)
        for point, z in zip([*pair, *pair[::-1]], (0, 0, 1, 1), strict=True)
    ]
    sides = [
        (4 * ring + k, 4 * ring + (k + 1) % 4, 4 * ring + 4 + (k + 1) % 4, 4 * ring + 4 + k)
        for ring in range(4)
        for k in range(4)
    ]
    found = properties(Mesh(vertices, [*sides, (3, 2, 1, 0), (16, 17, 18, 19)]))
    assert found.volume == pytest.approx(5 + 3 + 2 + 3)
