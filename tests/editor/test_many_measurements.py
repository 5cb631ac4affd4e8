"""Thousands of measurements are measured in a job, and share a few overlay shapes."""

import math
import threading

import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.editor.replay import User
from viewer.editor.features import readings
from viewer.editor.overlay import contents
from viewer.editor.overlay.shapes import Segments, Stroke
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.picking.snapping.annotations import nearest_annotation
from viewer.scene.annotations.anchoring import positions_of, with_offset
from viewer.scene.annotations.types import Anchor, Measurement

COUNT = 400


@pytest.fixture
def scene():
    scene, mesh = viewer.Scene(), viewer.Mesh(*bumpy_sphere(500))
    scene.add(mesh)
    scene.add(mesh, transform=translation((3, 0, 0)) @ scaling((1, -2, 1)))
    scene.add(viewer.Sphere(1), transform=translation((-3, 0, 0)))
    picker, random = viewer.Picker(scene), np.random.default_rng(0)
    origins = random.choice([-3, 0, 3], 2 * COUNT)[:, None] * (1.0, 0, 0)
    anchors = [viewer.anchor_of(picker.cast(origin, random.normal(size=3))) for origin in origins]
    pairs = zip(anchors[::2], anchors[1::2], strict=True)
    scene.measurements = [Measurement("distance", pair) for pair in pairs]
    return scene


def settled_distances(user):
    tool = user.editor.tools.measure
    tool.readings()
    user.wait()
    return [each.values["distance"] for each in tool.readings()]


def true_distances(scene):
    return [
        math.dist(*(viewer.position_of(scene, end) for end in each.anchors)) for each in scene.measurements
    ]


def drawn_lengths(user):
    shapes = user.controller.overlay.overlay_shapes()
    lines = [line for shape in shapes if isinstance(shape, Segments) for line in shape.points]
    lines += [shape.points for shape in shapes if isinstance(shape, Stroke)]
    return [math.dist(*line) for line in lines]


def test_many_anchors_at_once_lie_where_each_alone_does(scene):
    anchors = [anchor for each in scene.measurements for anchor in each.anchors] + [Anchor((1.0, 2.0, 3.0))]
    for row in range(0, 100, 5):
        lifted = tuple(np.add(anchors[row].position, 0.01).tolist())
        anchors[row] = with_offset(scene, Anchor(**vars(anchors[row]) | {"position": lifted}))
    for _ in range(2):
        alone = [viewer.position_of(scene, anchor) for anchor in anchors]
        assert (positions_of(scene, anchors) == alone).all()
        scene[1].transform = rotation((1, 2, 3), 40) @ scene[1].transform


def test_a_frame_measures_few_and_the_values_follow_a_move(scene, monkeypatch):
    in_frames, measure = [], readings.measure

    def counted(picker, measurement):
        in_frames.append(threading.current_thread() is threading.main_thread())
        return measure(picker, measurement)

    monkeypatch.setattr(readings, "measure", counted)
    user = User(scene)
    assert settled_distances(user) == true_distances(scene)
    scene[1].transform = translation((5, 1, 0))
    assert settled_distances(user) == true_distances(scene)
    assert (len(in_frames), sum(in_frames)) == (2 * COUNT, 0)
    user.editor.tools.measure.remove(7)
    assert settled_distances(user) == true_distances(scene)
    user.keys("Ctrl+Z")
    assert settled_distances(user) == true_distances(scene)
    assert len(in_frames) == 2 * COUNT + 1


def test_every_measurement_is_in_the_overlay(scene):
    user = User(scene)
    assert settled_distances(user) == drawn_lengths(user)
    shapes = user.controller.overlay.overlay_shapes()
    assert sum(len(getattr(shape, "labels", ())) for shape in shapes) == COUNT
    assert len(shapes) < COUNT


def test_the_shapes_of_very_many_are_made_in_a_job_and_follow_a_move(scene, monkeypatch):
    monkeypatch.setattr(contents, "_MOST_MEASUREMENTS_IN_A_FRAME", COUNT - 1)
    user = User(scene)
    for offset in (3, 5):
        scene[1].transform = translation((offset, 1, 0))
        settled_distances(user)
        user.controller.overlay.overlay_shapes()
        user.wait()
        assert drawn_lengths(user) == true_distances(scene)


def test_snapping_finds_the_points_that_stay_and_those_that_come(scene):
    every, camera = scene.measurements, viewer.Camera((0, 0, 30), ortho_height=10)
    picker, size = viewer.Picker(scene), (4000, 4000)

    def snapped():
        pixels = camera.project(positions_of(scene, [each.anchors[0] for each in every[::10]]), size)[0]
        return [nearest_annotation(picker, camera, tuple(pixel), size, 0.5, ()) for pixel in pixels]

    whole = snapped()
    assert 5 < sum(map(bool, whole)) < len(whole)
    scene.measurements = every[COUNT // 2 :]
    assert snapped() == [None] * (len(whole) // 2) + whole[len(whole) // 2 :]
    scene.measurements = every[::-1]
    assert snapped() == whole
