"""However many markers and segments there are, the overlay draws a bounded number of vertices."""

import numpy as np
import pytest
from imgui_bundle import imgui

from tests.editor.replay import FACE_ON, SIZE, User, crates
from tests.ui.harness import panels_of
from viewer.editor.overlay.shapes import Markers, Segments, Stroke
from viewer.scene.camera import Camera
from viewer.ui.overlay_painter import OverlayPainter


@pytest.fixture
def vertices_of():
    with panels_of(User(crates()), SIZE) as panels:

        def count(shapes, camera=FACE_ON):
            imgui.new_frame()
            OverlayPainter(panels.screen, camera).draw(shapes)
            drawn = len(imgui.get_background_draw_list().vtx_buffer)
            imgui.render()
            return drawn

        yield count


def test_a_few_segments_are_drawn_as_strokes_are_also_past_the_eye(vertices_of):
    pairs = np.array([[(0, 0, 0), (1, 1, 0)], [(0, 1, 0), (0.1, 1, 20)], [(0, 0, 30), (1, 0, 40)]], float)
    camera = Camera((0, 0, 10))
    as_strokes = vertices_of([Stroke(pair, "measure") for pair in pairs], camera)
    assert vertices_of([Segments(pairs, "measure")], camera) == as_strokes
    assert as_strokes == 2 * vertices_of([Stroke(pairs[0], "measure")], camera)


@pytest.mark.parametrize("shape", [Segments, Markers])
def test_a_crowd_is_thinned_and_zooming_in_shows_the_rest(vertices_of, shape):
    starts = np.random.default_rng(0).uniform(-2, 2, (40_000, 1, 3))
    points = starts + np.array([[0, 0, 0], [0.01, 0, 0]]) if shape is Segments else starts[:, 0]
    assert vertices_of([shape(points, "measure")]) == vertices_of([shape(points[:5000], "measure")]) > 0
    close = Camera((0, 0, 10), ortho_height=0.2)
    near = np.abs(starts[:, 0, :2]).max(axis=1) < 0.2
    assert vertices_of([shape(points, "measure")], close) == vertices_of(
        [shape(points[near], "measure")], close
    )
