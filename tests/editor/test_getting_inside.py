import time
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, SHIFT, SIZE, User, crates
from tests.ui.harness import panels_of
from viewer.cli.arguments import parse
from viewer.cli.view import apply_display, camera_of
from viewer.editor.commands.actions import ACTIONS
from viewer.editor.files import opening
from viewer.editor.input.gestures import NO_MODIFIERS
from viewer.editor.state.document import Document
from viewer.formats.models.assembly.viewpoints import add_cameras
from viewer.geometry.bounds import corners_of
from viewer.geometry.transforms import rotation, translation
from viewer.scene.shapes.primitives import box

AHEAD = viewer.Camera((0, 0, 30), (0, 0, 0))
MIDDLE = (399.5, 299.5)
DESK = viewer.Camera((1, 0, 2), (1, 0, -3))


def scene_of(*shapes):
    scene = viewer.Scene()
    for shape, z in shapes:
        scene.add(shape, transform=translation((0, 0, z)))
    return scene


def tube(radius, length):
    turns = np.arange(32) * np.pi / 16
    vertices = [
        (radius * np.cos(turn), radius * np.sin(turn), z) for turn in turns for z in (length / 2, -length / 2)
    ]
    return viewer.Mesh(vertices, np.add.outer(np.arange(0, 64, 2), [0, 1, 3, 2]) % 64)


def room():
    scene = scene_of((box((10, 3, 10)), 0))
    scene.cameras = {"desk": DESK, "door": viewer.Camera((0, 1, -4), (0, 0, 0), fov=70)}
    return scene


def eye(user):
    return np.array(user.editor.viewport.camera.eye)


def wheel(user, steps, pixel=MIDDLE):
    """The eye after each step."""
    path = []
    for _ in range(abs(steps)):
        user.editor.pointer.scroll(pixel, np.sign(steps))
        path.append(eye(user))
    return np.array(path)


@pytest.mark.parametrize("radius", [2, 0.2])
def test_the_wheel_goes_down_a_bore_and_out_at_its_end(radius):
    user = User(scene_of((tube(radius, 20), 0)), AHEAD)
    path = wheel(user, 60)
    assert path[-1, 2] < -10 and np.abs(path[:, :2]).max() < 1e-9
    assert np.count_nonzero(np.abs(path[:, 2]) < 10) > 5, "it does not leap through"
    before = eye(user)
    user.drag((400, 300), (500, 300), button="right")
    assert before[0] - eye(user)[0] > 0.02
    assert wheel(user, -40)[-1, 2] > 10


def test_the_wheel_passes_through_walls_and_each_is_drawn_while_it_takes_clicks():
    scene = scene_of((box((20, 20, 0.5)), 0), (box((20, 20, 0.5)), -10))
    scene[0].color, scene[1].color = (1, 0, 0), (0, 0, 1)
    user, seen = User(scene, AHEAD), []
    while eye(user)[2] > -10.25:
        hit = user.editor.workspace.pick(user.editor.viewport, MIDDLE)
        if not seen or seen[-1][0] != hit.object_id or hit.distance < 0.3:
            red, _, blue = viewer.render(scene, user.editor.viewport.camera, (40, 30))[15, 20, :3]
            assert (blue > red) == (hit.object_id == 1)
        seen.append((hit.object_id, hit.front))
        wheel(user, 1)
        assert len(seen) < 90
    assert list(dict.fromkeys(seen)) == [(0, True), (1, True)]


def test_an_edge_can_be_seen_from_much_closer_than_a_bare_wall():
    user = User(scene_of((box((20, 20, 1)), -0.5)), viewer.Camera((10 - 1e-5, 0, 30), (10 - 1e-5, 0, 0)))
    heights = wheel(user, 90)[:, 2]
    assert 1e-4 < heights[heights > 0].min() < 1e-3 and heights[-1] < -1


def test_a_trackpad_pans_by_scrolling_or_with_shift():
    user = User(crates())
    with panels_of(user) as panels:
        panels.frames()
        panels.router.move(400, 300)
        panels.router.scroll(2, 0.1, NO_MODIFIERS)
        panels.router.scroll(0, -1, SHIFT)
    user.drag((440, 280), (450, 310), modifiers=SHIFT)
    assert user.editor.viewport.camera.project((0, 0, 0), SIZE)[0] == pytest.approx((449.5, 309.5))
    assert user.editor.viewport.camera.ortho_height == FACE_ON.ortho_height


def test_flying_takes_its_keys_and_gives_them_back(monkeypatch):
    user, clock = User(room(), DESK), [time.monotonic()]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    speed = np.linalg.norm((10, 3, 10)) / 12

    with panels_of(user) as panels:

        def hold(*keys, seconds=0.2):
            before = eye(user)
            for key in keys:
                panels.router.key_down(key, NO_MODIFIERS)
            clock[0] += seconds
            panels.frames(1)
            for key in keys:
                panels.router.key_up(key)
            return (eye(user) - before) / speed

        user.keys("Shift+Y")
        assert hold("W") == pytest.approx((0, 0, -0.2))
        assert hold("Shift", "S") == pytest.approx((0, 0, 0.8))
        assert hold("E", seconds=0) == pytest.approx((0, 1 / 30, 0))
        assert user.editor.tools.current is user.editor.tools.select

        before = eye(user)
        user.drag((300, 300), (500, 9000), (1100, 9000), (1100, 9000 - 89 / 90 * 800))
        assert eye(user).tolist() == before.tolist()
        assert hold("Up") == pytest.approx((0.2, 0, 0)), "it turned right, and stopped short of straight down"
        wheel(user, 2)
        assert hold("A") == pytest.approx((0, 0, -0.2 * 1.3**2))
        user.click((400, 300))
        assert user.picks[-1].point[0] == pytest.approx(5)

        panels.router.key_down("W", NO_MODIFIERS)
        panels.router.focus_lost()
        assert not hold().any()
        user.keys("Esc")
        assert not hold("S").any() and user.editor.tools.current is user.editor.tools.move


def test_a_drag_looks_around_from_a_files_camera_until_the_view_is_set():
    user = User(room(), AHEAD)
    flight = user.editor.pointer.flight
    user.keys("Ctrl+0")
    assert user.editor.viewport.camera == DESK
    user.drag((400, 300), (600, 350))
    assert user.editor.viewport.camera.eye == DESK.eye and user.editor.viewport.camera.basis[2, 0] > 0.3
    wheel(user, 1)
    user.drag((400, 300), (420, 300), button="right")
    assert flight.file_camera == "desk"
    user.keys("Ctrl+0")
    assert (flight.file_camera, user.editor.viewport.camera.fov) == ("door", 70)
    for key in ("A", "Esc"):
        user.keys("Ctrl+0", key)
        before = eye(user)
        user.drag((400, 300), (600, 350))
        assert flight.file_camera is None and np.linalg.norm(eye(user) - before) > 1


def test_the_view_rides_along_with_a_camera_that_moves():
    scene = room()
    cart = scene.add(None, "cart")
    add_cameras(scene, {scene.add(None, "rider", translation((0, 1, 0)), parent=cart).id: {"fov": 60}})
    user = User(scene, AHEAD)
    user.editor.pointer.flight.look_through("rider")
    user.drag((400, 300), (500, 300))  # 15 degrees to the right
    cart.transform = translation((2, 0, 0)) @ rotation((0, 1, 0), -75)
    user.wait()
    assert eye(user) == pytest.approx((2, 1, 0)) == scene.file_camera("rider").eye
    assert user.editor.viewport.camera.basis[2] == pytest.approx((1, 0, 0))


def test_the_command_line_names_a_camera():
    scene = room()
    assert camera_of(parse(["--camera", "desk", "--fov", "20"])[1], scene, SIZE) == replace(DESK, fov=20)
    user = User(scene, camera_of(parse(["--camera", "desk"])[1], scene, SIZE))
    assert user.editor.pointer.flight.file_camera == "desk"
    with pytest.raises(ValueError, match="desk, door"):
        camera_of(parse(["--camera", "roof"])[1], scene, SIZE)


@pytest.mark.parametrize(
    ("words", "up"),
    [
        ("--up 0 0 2", (0, 0, 1)),
        ("--up -1 0 0 --eye 3 3 3 --target 0 0 0", (-1, 0, 0)),
        ("--up 0 1 0.2 --eye 3 3 3 --target 0 0 0", (0, 1, 0)),
    ],
)
def test_up_stands_the_scene_and_its_grid_unless_it_only_tilts_a_camera(words, up):
    apply_display(parse(words.split())[1], scene := crates())
    assert scene.up == up


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 3}, {"shift": (0.1, -0.2), "aspect": 2}])
def test_framing_fits_the_space_between_the_panels(lens):
    user = User(crates(), viewer.Camera((2, 3, 9), **lens))
    user.editor.viewport.margins = (300, 30, 60, 130)
    user.keys("A")
    pixels = user.editor.viewport.camera.project(corners_of(user.scene.bounds), SIZE)[0] + 0.5
    assert np.abs((pixels - (520, 250)) / 220).max() == pytest.approx(0.8)
    user.keys("Home")
    assert user.editor.viewport.camera == user.scene.opening_camera(SIZE)


@pytest.mark.parametrize(("quits", "picks"), [(1, 2), (2, 0)])
def test_quitting_waits_for_clicks_that_a_program_takes_unless_it_is_repeated(quits, picks):
    user = User()
    opening.show_document(user.editor, Document(crates()), lambda *_: FACE_ON)
    for pixel in ((400, 300), (10, 10)):
        user.editor.pointer.press(pixel)
        user.editor.pointer.release()
    for _ in range(quits):
        ACTIONS["quit"].run(user.editor)
    assert user.editor.host.closed == (quits == 2)
    if quits == 1:
        user.wait()
    assert user.editor.host.closed and len(user.picks) == picks
