import numpy as np
import pytest

from tests.picking.by_hand import jumble, scene_of, sheet, world_elements
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.picking.anchors import anchor_of, attach, hit_of
from viewer.picking.picker import Picker
from viewer.scene.annotations.anchoring import detached, position_of, surface_point_of
from viewer.scene.annotations.counterparts import carry_annotations
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.sphere import Sphere


def marked(scene, origin=(0.25, 0.125, 9)):
    anchor = anchor_of(Picker(scene).cast(origin, (0, 0, -1)))
    scene.landmarks = (Landmark("tip", anchor), Landmark("unplaced", None))
    scene.measurements = (Measurement("distance", (anchor, Anchor((0.0, 0.0, 0.0)))),)
    return scene


def carried(old, new):
    carry_annotations(old, new)
    assert new.landmarks[1:] == old.landmarks[1:]
    assert new.measurements[0].anchors == (new.landmarks[0].anchor, Anchor((0.0, 0.0, 0.0)))
    return new.landmarks[0].anchor


def named(**shapes):
    scene = Scene()
    for name, shape in shapes.items():
        scene.add(shape, name)
    return scene


@pytest.mark.parametrize("shape", [box(), Sphere()])
def test_an_anchor_follows_its_object(shape):
    scene = scene_of(shape)
    hit = Picker(scene).cast((0.1, 0.2, 9), (0, 0, -1))
    anchor = anchor_of(hit)
    assert position_of(scene, anchor) == hit_of(scene, anchor).point == hit.point
    scene[0].transform = translation((1e-12, 0, 0))
    assert position_of(scene, anchor)[0] == hit.point[0] + 1e-12
    scene[0].transform = rotation((0, 0, 1), 90)
    assert position_of(scene, anchor) == (-hit.point[1], hit.point[0], hit.point[2])


def test_it_carries_over_to_a_lone_mesh_of_the_same_topology_whatever_its_name():
    anchor = carried(marked(named(first=box())), named(second=box((2, 2, 4))))
    assert anchor.position == (0.5, 0.25, 2) and not anchor.detached


def test_among_several_objects_it_goes_by_path():
    old = marked(named(low=sheet(1), lid=sheet(1, z=1)))
    assert carried(old, named(lid=sheet(1, z=3), low=sheet(1))).object_id == 0
    assert carried(old, named(low=sheet(1), cap=sheet(1, z=2))) == detached((0.25, 0.125, 1))


@pytest.mark.parametrize("other", [sheet(2), Sphere(), Mesh(3 * box().vertices, box().triangles[::-1])])
def test_another_topology_detaches_it_where_it_last_was(other):
    old = marked(scene_of(box()))
    old[0].transform = translation((0, 0, 2))
    assert carried(old, scene_of(other)) == detached((0.25, 0.125, 2.5))


def test_loose_triangles_in_another_order_keep_it_in_place():
    def loose(mesh, order=slice(None)):
        return scene_of(
            Mesh(mesh.vertices[mesh.triangles[order]].reshape(-1, 3), np.arange(36).reshape(-1, 3))
        )

    old = marked(loose(box()))
    assert carried(old, loose(box((2, 2, 2)))).position == (0.5, 0.25, 1)
    assert carried(old, loose(box(), np.roll(np.arange(12), 2))).position == (0.25, 0.125, 0.5)


def test_a_polygon_that_turns_concave_detaches_only_what_lay_on_it():
    quads, vertices = [(0, 1, 4, 3), (1, 2, 5, 4)], np.array([(x, y, 0.0) for y in (0, 1) for x in (0, 1, 2)])
    dented = vertices.copy()
    dented[2] = (1.2, 0.6, 0)
    assert not carried(marked(scene_of(Mesh(vertices, quads))), scene_of(Mesh(dented, quads))).detached
    assert carried(
        marked(scene_of(Mesh(vertices, quads)), (1.9, 0.5, 9)), scene_of(Mesh(dented, quads))
    ).detached


def test_a_point_that_lost_its_coordinates_is_detached():
    assert carried(
        marked(scene_of(sheet(1))), scene_of(Mesh(np.full((4, 3), np.nan), sheet(1).triangles))
    ).detached


def test_on_a_sphere_it_follows_the_radius():
    assert carried(marked(scene_of(Sphere(1)), (0, 0, 9)), scene_of(Sphere(3))).position == (0, 0, 3)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["triangle", "line", "point"])
def test_attach_finds_the_point_and_keeps_every_digit(seed, kind):
    scene, camera, random = jumble(seed, marks=True)
    picker, (owners, rows, corners) = Picker(scene), world_elements(scene, camera, kind)
    for at in random.choice(len(rows), 8):
        surface_point = (
            random.dirichlet(np.ones(corners.shape[1])) @ (corners[at] - camera.target) + camera.target
        )
        position = tuple(surface_point + random.normal(size=3) * 1e-7 * camera.distance)
        anchor = attach(picker, position)
        assert (anchor.object_id, anchor.kind, anchor.element) == (owners[at], kind, rows[at])
        assert position_of(scene, anchor) == position
        assert np.linalg.norm(
            np.subtract(surface_point_of(scene, anchor), position)
        ) <= 1.02 * np.linalg.norm(surface_point - position)


@pytest.mark.parametrize("shape", [box(), Sphere()])
def test_an_imported_position_follows_a_move_and_returns_with_it(shape):
    scene, position = scene_of(shape, transform=scaling(2)), (0.0, 0.0, 1.0000012345678901)
    anchor = attach(Picker(scene), position)
    scene[0].transform = scaling(4)
    assert position_of(scene, anchor) == pytest.approx((0, 0, 2))
    scene[0].transform = scaling(2)
    assert position_of(scene, anchor) == position


@pytest.mark.parametrize("position", [(0, 0, 0.53), (0, 0, 0), (1e300, 0, 0)])
def test_a_position_off_the_model_stays_free(position):
    for scene in (scene_of(box(), Sphere()), Scene()):
        assert attach(Picker(scene), position) == Anchor(position)
