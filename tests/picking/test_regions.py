import gc
import weakref

import numpy as np
import pytest

from tests.picking.by_hand import (
    FRONT_VIEWS,
    SIZE,
    drawn,
    jumble,
    pixel_of,
    scene_of,
    sheet,
    unhidden,
    weight_grid,
    winds_around,
    world_elements,
)
from viewer import progress
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.kernels.frustum.gather import gather
from viewer.kernels.frustum.sampling import sample_elements
from viewer.picking.anchors import anchor_of
from viewer.picking.measuring.measurements import measure
from viewer.picking.picker import Picker
from viewer.picking.regions.selecting import prepare, select_region, visible_points
from viewer.picking.snapping.snaps import snap
from viewer.scene.annotations.types import Measurement
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.shapes.material import Material, Texture
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box
from viewer.scene.shapes.sphere import Sphere

EVERYTHING = [(-5, -5), (500, 500)]
both_projections = pytest.mark.parametrize("camera", FRONT_VIEWS, ids=["perspective", "orthographic"])


def selected(scene, camera, outline, mode, through=False, size=SIZE):
    keys = select_region(Picker(scene), camera, size, outline, mode, through).keys.tolist()
    return {key >> 32 if mode == "object" else (key >> 32, key & 0xFFFFFFFF) for key in keys}


def pairs(owners, rows, mask):
    return set(zip(owners[mask].tolist(), rows[mask].tolist(), strict=True))


def lasso(random):
    """Ragged, at times crossing itself, and at times leaving the picture."""
    count = random.integers(4, 14)
    angles = np.sort(random.uniform(0, 2 * np.pi, count)) + random.normal(0, 0.25, count)
    spokes = random.uniform(10, 75, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return random.uniform((60, 45), (100, 75)) + spokes


def in_region(camera, outline, points, margin=0.0):
    """Whether points lie inside, for each of some shifts by `margin` pixels."""
    shifts = margin * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)] if margin else [(0, 0)])
    pixels = pixel_of(camera, points)[..., None, :] + shifts
    return winds_around(outline, pixels) & ((pixels >= -0.5) & (pixels <= np.subtract(SIZE, 0.5))).all(
        axis=-1
    )


@pytest.mark.parametrize("seed", range(12))
def test_faces_and_objects_agree_with_sampling_every_triangle(seed):
    scene, camera, random = jumble(seed)
    outline = lasso(random)
    owners, rows, corners = world_elements(scene, camera)
    points = (weight_grid(40) * 0.9997 + 0.0001) @ (corners - camera.target) + camera.target
    inside = in_region(camera, outline, points, margin=2)
    kept, seen = drawn(scene, camera, points), unhidden(scene, camera, points)

    through = selected(scene, camera, outline, "face", through=True)
    assert pairs(owners, rows, (inside[..., 0] & kept).any(axis=1)) <= through
    assert through <= pairs(owners, rows, (inside.any(axis=2) & kept).any(axis=1))
    visible = selected(scene, camera, outline, "face")
    assert pairs(owners, rows, (inside[..., 0] & seen).mean(axis=1) > 0.05) <= visible <= through
    assert visible <= pairs(owners, rows, (inside.any(axis=2) & seen).any(axis=1))
    assert selected(scene, camera, outline, "object", through=True) == {owner for owner, _ in through}
    assert selected(scene, camera, outline, "object") == {owner for owner, _ in visible}


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("through", [False, True])
def test_vertices_agree_with_testing_every_one(seed, through):
    scene, camera, random = jumble(seed, marks=True)
    outline, expected = lasso(random), set()
    for kind in ("triangle", "line", "point"):
        owners, rows, corners = world_elements(scene, camera, kind)
        counted = in_region(camera, outline, corners)[..., 0] & (drawn if through else unhidden)(
            scene, camera, corners
        )
        for at, corner in zip(*np.nonzero(counted), strict=True):
            expected.add((owners[at], scene[int(owners[at])].shape.elements(kind)[rows[at], corner]))
    assert selected(scene, camera, outline, "vertex", through) == expected


@pytest.mark.parametrize("ortho_height", [None, 4])
@pytest.mark.parametrize(
    "place", [np.eye(4), rotation((1, 2, 3), 37), translation((5e6, 4e6, 0)) @ rotation((3, 1, 2), 71)]
)
@pytest.mark.parametrize("size", [SIZE, (101, 101), (64, 64)])
def test_a_cube_face_on_shows_its_front_and_holds_twelve_triangles(ortho_height, place, size):
    scene = scene_of(box((2, 2, 2)), transform=place)
    eye, target = transform_points(place, [(0, 0, 3), (0, 0, 0)])
    camera = Camera(eye, target, place[:3, 1], fov=90, ortho_height=ortho_height)
    assert selected(scene, camera, EVERYTHING, "face", size=size) == {(0, 8), (0, 9)}
    assert len(selected(scene, camera, EVERYTHING, "face", True, size)) == 12
    assert selected(scene, camera, EVERYTHING, "vertex", size=size) == {(0, 1), (0, 3), (0, 5), (0, 7)}
    assert len(selected(scene, camera, EVERYTHING, "vertex", True, size)) == 8


@both_projections
def test_faces_smaller_than_a_pixel_are_kept_and_those_just_behind_are_not(camera):
    scene = scene_of(sheet(60, half=0.1), sheet(60, half=0.09, z=-1e-6))
    assert selected(scene, camera, EVERYTHING, "face") == {(0, row) for row in range(7200)}
    assert len(selected(scene, camera, EVERYTHING, "vertex")) == 61 * 61
    assert selected(scene, camera, EVERYTHING, "object") == {0}
    assert len(selected(scene, camera, EVERYTHING, "face", through=True)) == 14400


@both_projections
@pytest.mark.parametrize("through", [False, True])
def test_a_region_within_one_big_face_takes_its_whole_polygon(camera, through):
    hook = [(60, 40), (70, 40), (70, 41), (61, 41), (61, 49), (70, 49), (70, 50), (60, 50)]
    for outline in (hook, [(70.1, 50.1), (70.4, 50.3)]):
        assert selected(scene_of(sheet(1)), camera, outline, "face", through) == {(0, 0), (0, 1)}


@both_projections
@pytest.mark.parametrize("through", [False, True])
def test_a_polygons_straight_corners_are_vertices_too(camera, through):
    corners = [(-1, -1, 0), (-0.5, -1, 0), (0.25, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (-1, 0, 0)]
    scene = scene_of(Mesh(corners, [range(7)]))
    assert len(selected(scene, camera, EVERYTHING, "vertex", through)) == 7
    assert selected(scene, camera, pixel_of(camera, [(0, -2, 0), (0.5, 0, 0)]), "vertex", through) == {(0, 2)}


@both_projections
def test_a_face_that_shows_only_through_a_gap_counts(camera):
    scene = scene_of(sheet(1, z=-0.5))
    for x in (-1.5, 2.6):
        scene.add(sheet(1, half=2), transform=translation((x, 0, 0)))
    assert selected(scene, camera, EVERYTHING, "object") == {0, 1, 2}


@both_projections
def test_sections_keep_what_lies_in_them_and_drop_what_only_touches(camera):
    scene = scene_of(box((2, 2, 2)))
    scene.sections = [Section((0, 0, -1), (0, 0, 1))]
    assert selected(scene, camera, EVERYTHING, "face", through=True) == {(0, 10), (0, 11)}
    assert selected(scene, camera, EVERYTHING, "face") == {(0, 10), (0, 11)}
    scene.cull_backfaces = True
    assert selected(scene, camera, EVERYTHING, "object", through=True) == set()


@both_projections
@pytest.mark.parametrize("through", [False, True])
def test_cut_out_texels_are_not_selected_and_hide_nothing(camera, through):
    texture = Texture(np.array([[[255, 255, 255, 0], [255] * 4]], np.uint8), wrap=("clamp", "clamp"))
    square, material = sheet(1), Material(texture=texture, alpha_mode="mask")
    leaf = Mesh(
        square.vertices, square.triangles, uvs=square.vertices[:, :2] / 2 + 0.5, materials=(material,)
    )
    scene = scene_of(leaf, sheet(1, half=0.9, z=-0.1))
    left, right = (pixel_of(camera, [(0.2 * side, -0.5, 0), (0.7 * side, 0.5, 0)]) for side in (-1, 1))
    assert selected(scene, camera, left, "object", through) == {1}
    assert selected(scene, camera, right, "object", through) == ({0, 1} if through else {0})
    assert {row for owner, row in selected(scene, camera, EVERYTHING, "vertex", through) if owner == 0} == {
        1,
        3,
    }


@both_projections
def test_spheres_lines_and_points_are_selected_as_objects(camera):
    scene = scene_of(
        Sphere(1), Sphere(0.3), Mesh([(-3, 0.2, 0), (3, 0.2, 0)], lines=[(0, 1)]), Mesh([(0, 0, 2)])
    )
    scene.add(Sphere(1), transform=translation((1.5, -1, 0)) @ scaling(1e-4))
    middle, corner = (
        pixel_of(camera, [(-0.5, -0.5, 0), (0.5, 0.5, 0)]),
        pixel_of(camera, [(0.8, 0.8, 0), (1, 1, 0)]),
    )
    assert selected(scene, camera, middle, "object") == {0, 3}
    assert selected(scene, camera, middle, "object", through=True) == {0, 1, 2, 3}
    assert selected(scene, camera, corner, "object", through=True) == set()
    assert selected(scene, camera, EVERYTHING, "object") == {0, 2, 3, 4}
    assert selected(scene, camera, EVERYTHING, "face") == set()


def test_many_objects_and_a_move():
    scene, camera = Scene(), Camera((0, 0, 100), ortho_height=24)
    places = np.indices((20, 20, 3)).reshape(3, -1).T - (9.5, 9.5, 0)
    scene.add_many([box((0.5, 0.5, 0.5))] * 1200, ["crate"] * 1200, [translation(each) for each in places])
    picker = Picker(scene)
    assert len(select_region(picker, camera, SIZE, EVERYTHING, "object", True)) == 1200
    assert select_region(picker, camera, SIZE, EVERYTHING).objects.tolist() == list(range(2, 1200, 3))
    scene[0].transform = translation((14, 0, 0))
    assert select_region(picker, camera, SIZE, [(140, 0), (159, 119)]).objects.tolist() == [0]


@pytest.mark.parametrize("outline", [[], [(5, 5)], [(5, 60), (150, 60)], [(200, 0), (300, 100)]])
def test_an_outline_around_nothing_selects_nothing(outline):
    assert selected(scene_of(box()), FRONT_VIEWS[0], outline, "face") == set()


def test_an_empty_scene_selects_nothing():
    assert selected(Scene(), FRONT_VIEWS[0], EVERYTHING, "object") == set()


def test_selecting_can_be_cancelled():
    def cancel(stage, fraction):
        raise progress.Cancelled

    token = progress.listener.set(cancel)
    try:
        with pytest.raises(progress.Cancelled):
            selected(scene_of(box()), FRONT_VIEWS[0], EVERYTHING, "face", through=True)
    finally:
        progress.listener.reset(token)


@pytest.mark.parametrize("seed", range(8))
def test_visible_points_agree_with_testing_every_triangle(seed):
    scene, camera, _ = jumble(seed, marks=True)
    points = world_elements(scene, camera, "point")[2][:, 0]
    points = points[camera.project(points, SIZE)[1] > camera.depth_range(scene.bounds)[0]]
    visible = visible_points(Picker(scene), camera, points)
    assert (unhidden(scene, camera, points) <= visible).all()
    assert (visible <= unhidden(scene, camera, points, slack=1e-3)).all()


def test_prepare_compiles_all_that_a_query_needs():
    picker = Picker(scene_of(box(), Mesh(np.eye(3, dtype=np.float32), lines=[(0, 1)], points=[2]), Sphere()))
    prepare(picker)
    for camera in FRONT_VIEWS:
        snap(picker, camera, (80, 47), SIZE)
        select_region(picker, camera, SIZE, np.array(EVERYTHING, order="F"))
    assert len(gather._variants) == len(sample_elements._variants) == 1


def test_queries_keep_no_scene_or_mesh_alive():
    picker = Picker(scene_of(box(), Mesh(np.eye(3))))
    select_region(picker, FRONT_VIEWS[0], SIZE, EVERYTHING, "face")
    found = snap(picker, FRONT_VIEWS[0], (80, 47), SIZE)
    assert measure(picker, Measurement("thickness", (anchor_of(found.hit),))).values
    references = [weakref.ref(each) for each in (picker.scene, *picker.scene.shapes)]
    del picker, found
    gc.collect(), gc.collect()
    assert [reference() for reference in references] == [None] * 3


def test_progress_is_one_stage_that_never_goes_back():
    reports, picker = [], Picker(scene_of(sheet(150)))
    prepare(picker)
    token = progress.listener.set(lambda *report: reports.append(report))
    select_region(picker, FRONT_VIEWS[0], SIZE, EVERYTHING, "face")
    progress.listener.reset(token)
    stages, fractions = zip(*reports, strict=True)
    assert set(stages) == {"Selecting"}
    assert list(fractions) == sorted(fractions) and 0 < fractions[-1] <= 1
