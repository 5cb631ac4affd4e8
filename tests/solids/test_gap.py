import math

import numpy as np
import pytest

from tests.picking.by_hand import scene_of
from tests.picking.solids import closed_blob
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.picking.picker import Picker
from viewer.picking.solids.gap import least_gap
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box, torus
from viewer.scene.shapes.sphere import Sphere


def gap(first, second, transform, first_transform=None):
    scene = scene_of(first, transform=first_transform)
    scene.add(second, transform=transform)
    pair, reverse = least_gap(Picker(scene), 0, 1), least_gap(Picker(scene), 1, 0)
    assert [hit.object_id for hit in (*pair, *reverse)] == [0, 1, 1, 0]
    distance = math.dist(pair[0].point, pair[1].point)
    assert distance == pytest.approx(math.dist(reverse[0].point, reverse[1].point), abs=1e-9)
    return distance


def test_face_to_face_and_edge_to_edge():
    assert gap(box(), box(), translation((0.2, 0.1, 3))) == pytest.approx(2)
    crossing = translation((0.1, 0.05, 3)) @ rotation((0, 1, 0), 45)
    assert gap(box(), box(), crossing, rotation((1, 0, 0), 45)) == pytest.approx(3 - math.sqrt(2))


def test_parts_that_cross_or_hold_each_other_have_no_gap():
    assert gap(box((9, 1, 1)), box((0.5, 9, 0.5)), translation((1.1, 0.3, 0.1))) < 1e-12
    assert gap(box((9, 9, 9)), box(), translation((1, 0, 0))) < 1e-12
    assert gap(Sphere(9), box(), translation((1, 0, 0))) < 1e-12
    assert gap(box((9, 9, 9)), Sphere(1), translation((1, 0, 0))) < 1e-12


def test_a_pin_in_a_ring():
    assert gap(torus(1, 0.25), Mesh([[0, -5, 0], [0, 5, 0]], lines=[[0, 1]]), None) == pytest.approx(
        0.75 * math.cos(math.pi / 64)
    )


def test_spheres_and_clouds():
    assert gap(Sphere(1), Sphere(2), translation((3, 4, 0))) == pytest.approx(2)
    assert gap(box(), Sphere(1), translation((0, 0, 5)) @ scaling((1, 1, 2))) == pytest.approx(2.5)
    assert gap(box(), Mesh([[0, 0, 9], [0.1, 0.2, 2], [7, 0, 0]]), None) == pytest.approx(1.5)


@pytest.mark.parametrize("seed", range(4))
def test_no_sampled_point_is_nearer(seed):
    random = np.random.default_rng(seed)
    vertices, faces = closed_blob(seed, 2)
    place = translation((3.5, 1, 0)) @ rotation(random.normal(size=3), 70) @ scaling((1, 2, 0.5))
    found = gap(Mesh(*closed_blob(9, 2)), Mesh(vertices, faces), place)
    picker, corners = Picker(scene_of(Mesh(*closed_blob(9, 2)))), transform_points(place, vertices[faces])
    shares = np.linspace(0, 1, 9)[:, None, None, None]
    samples = (corners * shares + np.roll(corners, 1, axis=1) * (1 - shares)).reshape(-1, 3)
    nearest = samples[np.argsort(np.linalg.norm(samples, axis=1))[:300]]
    assert found - 1e-12 <= min(picker.closest(point).distance for point in nearest) < found + 0.01


def test_groups_take_their_nearest_children():
    scene = scene_of()
    groups = scene.add(None), scene.add(None)
    for x, group in [(0, 0), (4, 0), (9, 1), (7, 1)]:
        scene.add(box(), transform=translation((x, 0, 0)), parent=groups[group])
    assert [hit.object_id for hit in least_gap(Picker(scene), 0, 1)] == [3, 5]
    with pytest.raises(ValueError, match="two different parts"):
        least_gap(Picker(scene), 0, 2)
