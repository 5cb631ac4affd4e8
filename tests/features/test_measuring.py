import json
import math

import numpy as np
import pytest
import trimesh

import viewer
from tests.editor.replay import User
from tests.features.parts import Posed, arc, bushing, extruded, resampled, revolved, rounded_rectangle
from viewer.cli import main
from viewer.editor.features.lighting import ClickedFeature
from viewer.geometry.transforms import rotation, translation
from viewer.picking.features.describing import describe
from viewer.picking.measuring.measurements import measurement_table
from viewer.picking.snapping import snap
from viewer.scene.selection import Selection
from viewer.scene.shapes.primitives import box

ABOVE = viewer.Camera((25, 0, 200), (25, 0, 0), ortho_height=90)
TUBE = [(5, 0), (20, 0), (20, 20), (5, 20), (5, 0)]


def two_tubes():
    scene, mesh = viewer.Scene(), viewer.Mesh(*revolved(TUBE, 48))
    scene.add(mesh, "left")
    scene.add(mesh, "right", translation((50, 0, 0)))
    scene.unit = "mm"
    return scene


def test_distances_and_angles_between_features():
    picker = viewer.Picker(scene := two_tubes())
    bore, other = (picker.feature_at(picker.cast((x, 0, 9), (1, 0.1, 0))) for x in (0, 50))
    top, bottom = (picker.feature_at(picker.cast((9, 1, z), (0, 0, -z))) for z in (99, -99))
    assert describe(bore, unit="mm") == "Hole ⌀10.000 mm, 20.000 deep"
    point = viewer.Landmark("p", viewer.Anchor((3, 4, 27)))
    for a, b, distance, degrees in (
        (bore, other, 50, 0),
        (top, bottom, 20, 0),
        (bore, top, 0, 90),
        (point, bore, 5, None),
        (point, top, 7, None),
        (point, picker.cast((3, 14, 99), (0, 0, -1)), math.hypot(10, 7), None),
        (scene["left"], scene["right"], 10, None),
        (scene["right"], (25, 0, 3), 5, None),
    ):
        for found in (viewer.between(a, b), viewer.between(b, a)):
            assert (found.distance, found.degrees) == pytest.approx((distance, degrees), abs=1e-9)
    assert viewer.between(bore, other).gap == pytest.approx(40)
    scene["right"].transform = translation((50, 0, 0)) @ rotation((1, 0, 0), 30)
    skew = viewer.between(bore, picker.feature_at(picker.cast((50, -1, 5), (1, 0, 0))))
    assert (skew.distance, skew.degrees) == pytest.approx((50, 30))


@pytest.mark.parametrize("seed", range(3))
def test_a_step_on_a_scan_is_within_a_quarter_of_the_noise(seed):
    profile = resampled([(20, 0), (10, 0), (10, 9.525), (1, 9.525)], 0.4)
    part = Posed(*revolved(profile, 150), seed, 0.02)
    step = viewer.between(part.feature(15, 1, 0), part.feature(-5, 2, 9.525))
    assert step.distance == pytest.approx(9.525, abs=0.005) and step.degrees < 0.05


@pytest.mark.parametrize("steps", [3, 8])
def test_an_outline_is_split_into_lines_and_arcs(steps):
    part = Posed(*extruded(rounded_rectangle(40, 20, 3, steps), 5), soup=True, store=np.float32)
    side, corner = (part.picker.edge_at(part.hit(*at)) for at in ((3, 10, 4.99), (19.2, 9.1, 4.99)))
    assert (side.kind, side.length) == ("line", pytest.approx(34))
    assert (corner.kind, corner.radius, corner.sweep_degrees) == pytest.approx(("arc", 3, 90), abs=1e-3)
    assert corner.point == pytest.approx(part.world(17, 7, 5), abs=1e-4)


@pytest.mark.parametrize("sides", [10, 48])
def test_a_rim_is_a_circle_and_an_ellipse_is_not(sides):
    tube = revolved(TUBE, sides)
    part = Posed(*(trimesh.remesh.subdivide(*tube) if sides > 12 else tube))
    rim = part.picker.edge_at(part.hit(4.9, 0.3, 19.99))
    assert (rim.kind, rim.radius, *rim.point) == pytest.approx(("circle", 5, *part.world(0, 0, 20)))
    part = Posed(*extruded(np.array(arc((0, 0), 1, 0, 360, 60)[:-1]) * (9, 5), 3))
    assert part.picker.edge_at(part.hit(6.4, 3.6, 2.99)).kind == "curve"


def test_a_fit_to_a_selection_ignores_a_few_strays_and_forces_nothing():
    part = Posed(*revolved(resampled(bushing(8), 0.8), 80), noise=0.02)
    bore = part.feature(5, 0, 9).elements
    found = viewer.fit(part.scene, Selection.of("face", 0, [*bore, *part.feature(12, 0, 0).elements[::40]]))
    assert (found.kind, found.radius, found.concave) == pytest.approx(("cylinder", 5, True), abs=0.005)
    everything = Selection.of("vertex", 0, np.arange(len(part.scene[0].shape.vertices)))
    assert viewer.fit(part.scene, everything).kind == "freeform"
    assert viewer.fit(part.scene, everything, "sphere").rms > 1


def test_the_centres_of_a_hole_and_of_a_flat_face_are_snapped_to():
    scene, size = two_tubes(), (800, 600)
    scene.add(viewer.Mesh(*extruded([(0, 0), (9, 0), (12, 6), (0, 6)], 2)), "wedge", translation((20, 25, 0)))
    picker = viewer.Picker(scene)
    hole, face = (
        snap(picker, ABOVE, ABOVE.project(point, size)[0] + (3, 2), size)
        for point in ((50, 0, 20), (25.3, 28.1, 2))
    )
    assert (hole.kind, *hole.hit.point) == pytest.approx(("centre", 50, 0, 20))
    assert (face.kind, *face.hit.point) == pytest.approx(("centre", 20 + 37 / 7, 25 + 22 / 7, 2))
    scene["right"].transform = translation((50, 7, 0))
    assert viewer.position_of(scene, hole.anchor) == pytest.approx((50, 7, 20))


@pytest.mark.parametrize("choice", ["Size or distance", "Distance"])
def test_a_measurement_clicked_on_landmarks_takes_their_points(choice):
    picker = viewer.Picker(scene := two_tubes())
    hits = [picker.cast((x, 0.4, 99), (0, 0, -1)) for x in (-19.4, 69.3)]
    scene.landmarks = [viewer.Landmark(str(at), viewer.anchor_of(hit)) for at, hit in enumerate(hits)]
    user = User(scene, ABOVE)
    user.choose(choice)
    for hit, offset in zip(hits, (-4, 4), strict=True):
        user.click(tuple(np.add(user.pixel_of(*hit.point), (offset, 1))))
    assert user.editor.tools.measure.readings()[0].values["distance"] == pytest.approx(88.7, abs=1e-12)


def readings(user):
    user.editor.tools.measure.readings()
    user.wait()
    return user.editor.tools.measure.readings()


def test_one_tool_gives_sizes_and_distances_that_are_saved_and_exported(tmp_path):
    user = User(two_tubes(), ABOVE)
    tool = user.editor.tools.measure
    user.keys("M")
    user.click(user.pixel_of(0.3, 5, 20))
    assert readings(user)[0].values["diameter"] == pytest.approx(10) and not user.scene.measurements
    user.keys("Enter")
    tool.rename(0, "Bore")
    for point in ((0, 0, 20), (50.2, -5, 20), (12, 3, 20), (-12, 3, 20)):
        user.click(user.pixel_of(*point))
    tool.choose("between", whole_parts=True)
    for x in (12, 62, 12, -12):
        user.click(user.pixel_of(x, 3, 20))
    viewer.save(user.scene, tmp_path / "work.json")
    table = measurement_table(viewer.Picker(viewer.load(tmp_path / "work.json")))
    area = 24 * math.sin(math.tau / 48) * (400 - 25)
    assert table["name"] == ["Bore", "Centre to circle", "Plane", "Part to part", "left"]
    assert table["value"] == pytest.approx([10, 50, area, 10, 20 * area])
    assert table["unit"] == ["mm", "mm", "mm^2", "mm", "mm^3"]
    assert table["parts"] == ["left", "left; right", "left", "left; right", "left"]


def test_a_measured_selection_notices_a_changed_model():
    user = User(two_tubes(), ABOVE)
    picker, part = user.editor.workspace.picker, user.scene["left"]
    user.scene.selection = Selection.of(
        "face", 0, picker.feature_at(picker.cast((0, 0, 9), (1, 0.1, 0))).elements[:30]
    )
    user.keys("M")
    user.editor.tools.measure.measure_selection()
    user.keys("Enter")
    assert readings(user)[0].values["radius"] == pytest.approx(5)
    part.shape = part.shape.with_vertices(part.shape.vertices * 2)
    assert "changed" in readings(user)[0].problem


def test_a_bore_is_measured_on_a_section():
    scene = two_tubes()
    scene.sections = [viewer.Section((0, 0, 7), (0, 0, 1))]
    user = User(scene, ABOVE)
    user.keys("M")
    for point in ((0.3, 5, 7), (0.3, 20, 7)):
        user.click(user.pixel_of(*point))
    assert next(iter(readings(user)[0].values.items())) == ("gap", pytest.approx(15))


def test_hovering_lights_a_face_and_a_plain_click_names_it():
    user, clicked = User(two_tubes(), ABOVE), ClickedFeature()
    user.editor.pointer.move(pixel := user.pixel_of(62, 3, 20))
    user.click(pixel)
    user.controller.overlay.hover(), clicked.of(user.editor)
    user.wait()
    lit = user.controller.overlay.hover().selection
    assert (lit.mode, lit.objects.tolist(), len(lit)) == ("face", [1], 96)
    assert clicked.of(user.editor).kind == "plane"


def test_the_command_line_gives_the_feature(tmp_path, capsys):
    trimesh.Trimesh(*revolved(TUBE, 48)).export(path := tmp_path / "tube.stl")
    view = [
        "--eye",
        "0",
        "0",
        "9",
        "--target",
        "1",
        "0.1",
        "9",
        "--size",
        "100",
        "100",
        "--pixel",
        "50",
        "50",
    ]
    main(["pick", str(path), *view, "--feature"])
    feature = json.loads(capsys.readouterr().out)["feature"]
    assert (feature["description"], len(feature["faces"])) == ("Hole ⌀10, 20 deep", 96)


@pytest.mark.parametrize("camera", [ABOVE, viewer.Camera((20, -40, 200), (25, 0, 0))])
def test_the_centre_of_a_hole_is_snapped_to_among_thousands_of_objects(camera):
    scene, size, places = two_tubes(), (800, 600), np.tile(np.eye(4), (2500, 1, 1))
    places[:, :3, 3] = np.random.default_rng(0).uniform((-90, -90, -90), (90, 90, -30), (2500, 3))
    scene.add_many([box()] * 2500, ["crate"] * 2500, places)
    pixel = camera.project((50, 0, 20), size)[0] + (3, 2)
    hole = snap(viewer.Picker(scene), camera, pixel, size, kinds=["centre"])
    assert (hole.kind, *hole.hit.point) == pytest.approx(("centre", 50, 0, 20))
