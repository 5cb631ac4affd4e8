import json

import numpy as np
import pytest
from pyglm import glm
from pyrr import matrix44

import viewer
from tests.picking.by_hand import scene_of, sheet
from tests.picking.test_clouds import ball
from viewer.cli import main
from viewer.editor.input import navigation
from viewer.geometry.transforms import rotation, transform_points, translation
from viewer.picking.regions import select_region
from viewer.picking.snapping import snap
from viewer.scene.shapes.primitives import box

SIZE = (320, 200)
K = np.array([[310.0, 25, 190.25], [0, 240, 71.5], [0, 0, 1]])
POSE = translation((-0.3, 0.2, 6)) @ rotation((1, 0.2, 0.3), 170)
CALIBRATED = viewer.Camera.from_intrinsics(K, POSE, SIZE)
VIEW = matrix44.create_look_at(np.array([1.0, 2, 6]), np.zeros(3), np.array([0.3, 1, 0]))
PROJECTIONS = {
    "perspective": matrix44.create_perspective_projection(40, 1.6, 0.1, 100),
    "stretched": matrix44.create_perspective_projection(40, 1.0, 0.4, 1e30),
    "off centre": matrix44.create_perspective_projection_from_bounds(-0.3, 0.5, -0.4, 0.2, 1, 50),
    "orthographic": matrix44.create_orthogonal_projection(-2, 3, -2.5, 1.5, 0.1, 50),
}
CAMERAS = {"OpenCV": CALIBRATED} | {
    name: viewer.Camera.from_matrices(VIEW, PROJECTIONS[name]) for name in ("off centre", "orthographic")
}
each_camera = pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)
POINTS = np.random.default_rng(0).uniform(-1, 1, (50, 3))


@pytest.mark.parametrize("offset", [0, 5e6])
def test_a_pixel_is_the_ray_of_the_inverse_intrinsics(offset):
    camera = viewer.Camera.from_intrinsics(K, (POSE @ translation((-offset, 0, 0)))[:3], SIZE)
    pixels = np.random.default_rng(0).uniform(0, SIZE, (50, 2))
    origins, directions = camera.rays(pixels, SIZE)
    expected = np.column_stack([pixels, np.ones(50)]) @ np.linalg.inv(K).T @ POSE[:3, :3]
    assert np.allclose(directions, expected, rtol=0, atol=1e-10)
    assert np.allclose(origins, np.linalg.inv(POSE)[:3, 3] + (offset, 0, 0), rtol=0, atol=1e-8)
    assert np.allclose(camera.project(origins + 3 * directions, SIZE)[0], pixels, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", PROJECTIONS)
@pytest.mark.parametrize("view", [VIEW, matrix44.create_from_x_rotation(0.1)], ids=["away", "at the origin"])
@pytest.mark.parametrize("layout", [np.asarray, np.transpose, np.float32], ids=["rows", "columns", "float32"])
def test_a_point_lands_where_opengl_draws_it(name, view, layout):
    points = POINTS - (0, 0, 3)
    clip = np.column_stack([points, np.ones(50)]) @ view @ PROJECTIONS[name]
    expected = (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) / 2 * SIZE - 0.5
    for size in (None, SIZE):
        camera = viewer.Camera.from_matrices(layout(view), layout(PROJECTIONS[name]), size)
        assert np.allclose(camera.project(points, SIZE)[0], expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: viewer.Camera.from_intrinsics(K.T, POSE, SIZE), "transposed"),
        (lambda: viewer.Camera.from_intrinsics(K, POSE.T, SIZE), "transposed"),
        (lambda: viewer.Camera.from_intrinsics(K * [[-1], [1], [1]], POSE, SIZE), "mirrored"),
        (lambda: viewer.Camera.from_intrinsics(K, np.zeros((3, 4)), SIZE), "empty"),
        (lambda: viewer.Camera.from_intrinsics(K, POSE[:3, :3], SIZE), "shape"),
        (lambda: viewer.Camera.from_matrices(PROJECTIONS["perspective"], VIEW), "swapped"),
        (lambda: viewer.Camera.from_matrices(VIEW, PROJECTIONS["orthographic"] * (1, -1, 1, 1)), "mirrored"),
    ],
)
def test_wrong_matrices_are_refused(make, words):
    with pytest.raises(ValueError, match=words):
        make()


@each_camera
@pytest.mark.parametrize("shape", [box((2, 1, 1)), viewer.Sphere(1), viewer.Mesh(ball(5000))], ids=repr)
def test_the_picture_lies_over_the_map(camera, shape):
    scene = viewer.Scene()
    scene.add(shape, color=(1, 0, 0))
    picture, hit = (
        viewer.render(scene, camera, SIZE).astype(int),
        viewer.Picker(scene).pick_many(camera, SIZE).hit,
    )
    drawn = picture[..., 0] - picture[..., 2] > 40
    assert hit.sum() > 2000 and (drawn != hit).sum() < 0.04 * hit.sum()
    assert np.allclose(np.argwhere(drawn).mean(axis=0), np.argwhere(hit).mean(axis=0), atol=0.4)


@each_camera
def test_clouds_snaps_and_boxes_follow_the_lens(camera):
    grid = sheet(20)
    picker, pixels = (
        viewer.Picker(scene_of(grid, viewer.Mesh(grid.vertices))),
        camera.project(grid.vertices, SIZE)[0],
    )
    hits = picker.pick_many(camera, SIZE, pixels + 0.3)
    assert np.array_equal(hits.point, grid.vertices) and set(hits.kind) == {"point"}
    assert np.allclose(
        hits.distance, hits.depth if camera.ortho_height else np.linalg.norm(hits.point - camera.eye, axis=1)
    )
    picker.scene[1].visible = False
    assert snap(picker, camera, pixels[0] + 0.5, SIZE).hit.point == pytest.approx(grid.vertices[0])
    low, high = np.percentile(pixels, [30, 70], axis=0) + 0.01
    inside = np.flatnonzero(((pixels > low) & (pixels < high)).all(axis=1))
    assert np.array_equal(select_region(picker, camera, SIZE, [low, high], "vertex").keys, inside)


@each_camera
def test_moving_the_camera_keeps_its_lens(camera):
    point = np.array([0.2, 0.1, 0.3])
    pixel = camera.project(point, SIZE)[0]
    assert np.allclose(
        navigation.panned(camera, point, (7, -4), SIZE).project(point, SIZE)[0], np.add(pixel, (7, -4))
    )
    for moved in (
        navigation.orbited(camera, point, (0, 1, 0), 20, 5),
        navigation.zoomed(camera, point, 2, box().bounds),
    ):
        assert np.allclose(moved.project(point, SIZE)[0], pixel)
    corners = transform_points(translation((9, 0, 0)), box().vertices)
    framed = camera.framing(np.add(box().bounds, (9, 0, 0)), SIZE)
    assert np.allclose(framed.project((9, 0, 0), SIZE)[0], (159.5, 99.5))
    assert np.abs((framed.project(corners, SIZE)[0] + 0.5) / SIZE * 2 - 1).max() == pytest.approx(0.8)


def test_a_roll_turns_the_picture_anticlockwise():
    x, y = viewer.Camera().rolled(90).project((1, 0, 0), (101, 101))[0]
    assert x == pytest.approx(50) and y < 50


def test_a_scene_file_and_the_command_line_keep_the_lens(tmp_path, capsys):
    scene, camera, path = scene_of(box((2, 2, 2))), CALIBRATED, str(tmp_path / "scene.json")
    scene.camera = camera
    viewer.save(scene, path)
    assert viewer.load(path).camera == camera
    view = ["--eye", *camera.eye, "--target", *camera.target, "--up", *camera.up, "--fov", camera.fov]
    for options in ([], [*view, "--lens", *camera.shift, camera.pixel_aspect, camera.skew]):
        assert main(list(map(str, ["pick", path, "--pixel", 180, 80, "--size", *SIZE, *options]))) == 0
        assert (
            tuple(json.loads(capsys.readouterr().out)["point"])
            == viewer.Picker(scene).pick(camera, (180, 80), SIZE).point
        )


@pytest.mark.parametrize("kind", ["perspective", "frustum", "ortho"])
def test_glms_own_matrices_are_taken_as_they_are(kind):
    bounds = {"perspective": (0.7, 1.6, 0.1, 100), "frustum": (-0.3, 0.5, -0.4, 0.2, 1, 50)}
    projection = getattr(glm, kind)(*bounds.get(kind, (-2, 3, -2.5, 1.5, 0.1, 50)))
    view = glm.lookAt((1, 2, 6), (0, 0, 0), (0.3, 1, 0))
    drawn = np.array([glm.project(glm.vec3(each), view, projection, (0, 0, *SIZE)).xy for each in POINTS])
    expected = (0, SIZE[1]) + drawn * (1, -1) - 0.5
    assert np.allclose(
        viewer.Camera.from_matrices(view, projection).project(POINTS, SIZE)[0], expected, atol=1e-3
    )
