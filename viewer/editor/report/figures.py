"""A report's pictures: which views to take, and the callouts drawn over each as SVG."""

import base64
import io
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from viewer.editor.overlay.label_placement import LabelPlacer
from viewer.editor.report.contents import Callout
from viewer.editor.report.markup import Html, joined, tag
from viewer.geometry.arrays import Bools, Floats, Size, unit
from viewer.geometry.runs import starts_of
from viewer.picking.regions.selecting import visible_points
from viewer.scene.camera import Camera, front_of

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_MOST_VIEWS = 4
_WIDTH = 1000
"""Of a picture, in the units of its SVG."""
_LEAST_WIDTH, _MARGIN = 700, 16
"""Of what is left after cropping. The page enlarges that to its own width."""
_WHITE = 250
_LABEL_HEIGHT, _LETTER_WIDTH = 22, 7.6


class Figure(NamedTuple):
    camera: Camera
    shown: Bools
    """Which callouts it sees."""


def choose_views(picker: "Picker", first: Camera, size: Size, callouts: Sequence[Callout]) -> list[Figure]:
    """The given view, and then as few others as show the remaining callouts: a greedy set cover."""
    scene = picker.scene
    up, front = unit(scene.up), front_of(scene.up)
    sides = (
        a * front + 0.8 * b * np.cross(up, front) + 0.7 * c * up for c, a, b in product((1, -1), repeat=3)
    )
    cameras = [
        first,
        *(Camera(side, (0, 0, 0), up, fov=30).framing(scene.bulk, size, fill=0.92) for side in sides),
    ]
    figures = [Figure(camera, _seen(picker, camera, size, callouts)) for camera in cameras]
    chosen, missing = figures[:1], ~figures[0].shown
    while len(chosen) < _MOST_VIEWS and (best := max(figures, key=lambda each: (each.shown & missing).sum())):
        if not (best.shown & missing).any():
            break
        chosen.append(best)
        missing = missing & ~best.shown
    if (
        len(chosen) == 1
        and scene.legend
        and any(len(getattr(each, "triangles", ())) for each in scene.shapes)
    ):
        # A colour map covers the far side too.
        chosen.append(max(figures, key=lambda each: -each.camera.basis[2] @ first.basis[2]))
    return chosen


def _seen(picker: "Picker", camera: Camera, size: Size, callouts: Sequence[Callout]) -> Bools:
    if not callouts:
        return np.zeros(0, bool)
    points, starts = (
        np.concatenate([each.points for each in callouts]),
        starts_of(np.array([len(each.points) for each in callouts])),
    )
    places = np.array([each.place for each in callouts])
    return np.logical_or.reduceat(visible_points(picker, camera, points), starts) & _in_frame(
        camera, size, places
    )


def _in_frame(camera: Camera, size: Size, points: Floats) -> Bools:
    pixels = _projected(camera, size, points) * size[0] / _WIDTH
    return np.asarray(((pixels >= 0) & (pixels <= size)).all(axis=1))


def _projected(camera: Camera, size: Size, points: Floats) -> Floats:
    """In the SVG's units; NaN behind the camera."""
    pixels, depths = camera.project(np.reshape(points, (-1, 3)), size)
    pixels[(depths <= 0) & (camera.ortho_height is None)] = np.nan
    return (pixels + 0.5) * _WIDTH / size[0]


def figure_svg(pixels: NDArray[np.uint8], figure: Figure, callouts: Sequence[Callout], buried: Bools) -> Html:
    """`buried` callouts, which no view shows, are drawn dashed."""
    size, camera = (pixels.shape[1], pixels.shape[0]), figure.camera
    height = _WIDTH * size[1] / size[0]
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    rows = [
        row
        for row in np.flatnonzero(figure.shown | buried).tolist()
        if _in_frame(camera, size, callouts[row].place)[0]
    ]
    places = _projected(camera, size, np.array([callouts[row].place for row in rows]))
    dots = np.concatenate([places, *(_projected(camera, size, callouts[row].dots) for row in rows)])
    placed = LabelPlacer().place(
        places,
        np.arange(len(rows)),
        lambda index: (
            max(_LETTER_WIDTH * len(callouts[rows[index]].text) + 12, _LABEL_HEIGHT),
            _LABEL_HEIGHT,
        ),
        (_WIDTH, height),
        dots[((dots >= 0) & (dots < (_WIDTH, height))).all(axis=1)],
        np.empty((0, 4)),
    )
    slots = {index: slot for slot, index in enumerate(placed.rows.tolist())}
    view_box = _cropped(pixels, np.concatenate([dots, placed.boxes.reshape(-1, 2)]))
    marks, labels = [], []
    for index, row in enumerate(rows):
        callout = callouts[row]
        style = f"{callout.kind}{' buried' * bool(buried[row])}"
        strokes = (_projected(camera, size, stroke) for stroke in callout.strokes)
        lines = [_polyline(stroke, "stroke") for stroke in strokes if np.isfinite(stroke).all()]
        dots = _projected(camera, size, callout.dots)
        lines += [tag("circle", r=3.5, **_at("c", dot)) for dot in dots[np.isfinite(dots).all(axis=1)]]
        if index in slots:
            leader = np.array([places[index], placed.leader_ends[slots[index]]])
            lines[:0] = _polyline(leader, "halo"), _polyline(leader, "leader")
            labels.append(tag("g", _label(callout.text, placed.boxes[slots[index]]), class_=style))
        marks.append(tag("g", *lines, class_=style))
    picture = tag("image", href=source, width=_WIDTH, height=f"{height:.1f}")
    return tag("svg", picture, *marks, *labels, viewBox=view_box, role="img")


def _cropped(pixels: NDArray[np.uint8], points: Floats) -> str:
    """The view box that leaves out the white margins, which the window's panels covered."""
    scale, is_drawn = _WIDTH / pixels.shape[1], (pixels[..., :3] < _WHITE).any(axis=2)
    frame, drawn = np.array(is_drawn.shape[::-1]) * scale, np.argwhere(is_drawn)[:, ::-1] * scale
    shown = (
        np.concatenate([drawn, points[np.isfinite(points).all(axis=1)]]) if len(drawn) else [0 * frame, frame]
    )
    low, high = (np.min(shown, axis=0) - _MARGIN).clip(0), np.minimum(np.max(shown, axis=0) + _MARGIN, frame)
    size = np.maximum(high - low, (_LEAST_WIDTH, 0))
    return " ".join(f"{number:.1f}" for number in (*(low + high - size) / 2, *size))


def _label(text: str, box: Floats) -> Html:
    frame = tag("rect", width=f"{box[2] - box[0]:.1f}", height=_LABEL_HEIGHT, rx=4, **_at("", box[:2]))
    # Readers' fonts differ in width, so the text is fitted to its frame.
    fitted = (
        {"textLength": f"{box[2] - box[0] - 12:.1f}", "lengthAdjust": "spacingAndGlyphs"} if text[3:] else {}
    )
    return joined(frame, tag("text", text, **fitted, **_at("", (box[:2] + box[2:]) / 2)))


def _polyline(points: Floats, style: str) -> Html:
    return tag("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist()), class_=style)


def _at(prefix: str, point: Floats) -> dict[str, Any]:
    return {f"{prefix}x": f"{point[0]:.1f}", f"{prefix}y": f"{point[1]:.1f}"}
