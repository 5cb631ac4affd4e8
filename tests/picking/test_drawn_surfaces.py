"""What a pixel's ray meets that another ray does not: single sides, and surfaces in one place."""

import numpy as np
import pytest

import viewer
from tests.picking.by_hand import FRONT_VIEWS, SIZE, pixel_of, scene_of, sheet
from viewer.geometry.transforms import rotation, scaling, transform_points
from viewer.picking.regions import select_region
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.topology import Labels

both_projections = pytest.mark.parametrize("camera", FRONT_VIEWS, ids=["perspective", "orthographic"])
SINGLE, CENTRE = Material(double_sided=False), (83.3, 57.1)
TILT = rotation((1, 2, 0.5), 50)


def room(material=SINGLE):
    walls = box((3, 3, 3))
    return viewer.Mesh(walls.vertices, walls.triangles[:, ::-1], materials=(material,))


def tilted(mesh, flipped=False):
    """Rounded to float32, so that no two triangles lie exactly in one plane."""
    vertices = transform_points(TILT, mesh.vertices).astype(np.float32)
    return viewer.Mesh(vertices, mesh.triangles[:, :: -1 if flipped else 1])


@both_projections
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_pixel_passes_a_single_sided_back_and_a_ray_does_not(camera, mirror):
    picker = viewer.Picker(scene_of(room(), box((1, 1, 1)), transform=scaling((mirror, 1, 1))))
    assert picker.pick(camera, CENTRE, SIZE).point[2] == 0.5
    assert picker.pick_many(camera, SIZE).object_id[57, 83] == 1
    assert picker.cast((0, 0, 5), (0, 0, -1)).distance == 3.5
    assert [hit.point[2] for hit in picker.pick_all(camera, CENTRE, SIZE)] == [0.5, -0.5, -1.5]
    corners = [(80, 55), (86, 62)]
    assert select_region(picker, camera, SIZE, corners).objects.tolist() == [1]
    assert select_region(picker, camera, SIZE, corners, through=True).objects.tolist() == [0, 1]


@pytest.mark.parametrize("double_sided", [None, True])
def test_other_backs_are_picked(double_sided):
    picker = viewer.Picker(scene_of(room(Material(double_sided=double_sided))))
    assert picker.pick(FRONT_VIEWS[0], CENTRE, SIZE).point[2] == 1.5


def test_each_triangle_has_the_sides_of_its_own_material():
    layers = np.vstack([sheet(1, z=z).vertices for z in (2, 1, 0)])
    backs = np.vstack([sheet(1).triangles[:, ::-1] + 4 * layer for layer in range(3)])
    labels = Labels(materials=np.repeat([1, -1, 0], 2))
    mesh = viewer.Mesh(layers, backs, materials=(Material(), SINGLE), triangle_labels=labels)
    assert viewer.Picker(scene_of(mesh)).pick(FRONT_VIEWS[0], CENTRE, SIZE).point[2] == 1


@both_projections
@pytest.mark.parametrize(
    ("shapes", "winner"),
    [
        ((tilted(sheet(7)), tilted(sheet(3, 0.5))), 1),
        ((tilted(sheet(3, 0.5)), tilted(sheet(7))), 0),
        ((tilted(sheet(3, 0.5), flipped=True), tilted(sheet(7))), 1),
        ((tilted(sheet(3)), tilted(sheet(7))), 0),
        ((tilted(sheet(3, 0.5, z=-2e-5)), tilted(sheet(7))), 1),
    ],
    ids=["decal last", "decal first", "back", "same size", "a real gap"],
)
def test_surfaces_in_one_place_have_one_winner(camera, shapes, winner):
    picker = viewer.Picker(scene_of(*shapes))
    spots = np.random.default_rng(0).uniform((-0.45, -0.45, 0), (0.45, 0.45, 0), (40, 3))
    for pixel in pixel_of(camera, transform_points(TILT, spots)):
        assert [hit.object_id for hit in picker.pick_all(camera, pixel, SIZE)] == [winner, 1 - winner]
    picked = picker.pick_many(camera, SIZE).object_id
    picker.scene[1 - winner].visible = False
    assert (picked[picker.pick_many(camera, SIZE).hit] == winner).all()


def test_within_an_object_the_later_material_wins():
    wall, sign = tilted(sheet(1, 0.5)), tilted(sheet(1))
    mesh = viewer.Mesh(
        np.vstack([wall.vertices, sign.vertices]),
        np.vstack([wall.triangles, sign.triangles + 4]),
        materials=(Material("wall"), Material("sign")),
        triangle_labels=Labels(materials=np.array([0, 0, 1, 1])),
    )
    hits = viewer.Picker(scene_of(mesh)).pick_many(FRONT_VIEWS[0], SIZE)
    assert set(hits.material[hits.hit]) == {"sign"}


def test_a_close_view_tells_thin_layers_of_a_large_object_apart():
    picker = viewer.Picker(scene_of(sheet(1, 1e4), sheet(1, 1, z=-1e-3)))
    assert picker.pick(viewer.Camera((0, 0, 0.1)), CENTRE, SIZE).object_id == 0
