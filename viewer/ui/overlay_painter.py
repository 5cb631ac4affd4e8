"""Draws the editor's overlay shapes over the scene."""

import math
from collections.abc import Iterable

import numpy as np
from imgui_bundle import imgui

from viewer.editor.overlay.shapes import Glyph, Markers, OverlayShape, Segments, Stroke
from viewer.geometry.arrays import Bools, Floats, Ints, Pixel
from viewer.scene.camera import Camera
from viewer.ui import theme
from viewer.ui.label_painter import LabelPainter, ShownMarkers
from viewer.ui.screen import Screen

_MOST_STYLED = 300
"""Of one shape's markers or segments in the picture. More are drawn plainly, as specks and hairlines."""
_MOST_PLAIN = 2500
"""More would only cover each other and the model. An even share is drawn, and zooming in shows the rest."""
_MOST_CLIPPED = 50
# Each outlined glyph as a regular polygon: its corners, its radius and the angle of its first corner.
_POLYGONS = {"square": (4, 8, 45), "diamond": (4, 7.5, 0), "triangle": (3, 8.5, -90), "ring": (20, 8.5, 0)}


class OverlayPainter:
    def __init__(self, screen: Screen, camera: Camera) -> None:
        self._screen, self._camera = screen, camera
        self._draw = imgui.get_background_draw_list()
        self._unit = screen.interface_scale

    def draw(self, shapes: Iterable[OverlayShape], labels: LabelPainter | None = None) -> None:
        shapes = sorted(shapes, key=lambda shape: isinstance(shape, Markers))  # no line crosses a marker
        shown_markers = []
        runs = [np.reshape(shape.points, (-1, 3)) for shape in shapes]
        positions, in_view = self._project(np.concatenate([np.empty((0, 3)), *runs]))
        end = 0
        for shape, points in zip(shapes, runs, strict=True):
            own = slice(end, end := end + len(points))
            if isinstance(shape, Stroke) and len(points) > 1:
                self._stroke(shape, points, positions[own], in_view[own])
            elif isinstance(shape, Segments):
                self._segments(shape, points, positions[own], in_view[own])
            elif isinstance(shape, Markers) and len(points):
                shown_markers.append(self._markers(shape, positions[own], in_view[own]))
        if labels:
            labels.draw(self._screen, shown_markers)

    def outline(self, pixels: list[Pixel]) -> None:
        """A box or a lasso."""
        self._line(self._screen.positions_of(pixels).tolist(), theme.rgba(theme.ACCENT), 1.5, closed=True)

    def caption(self, text: str) -> None:
        (width, height), size = self._screen.window, imgui.calc_text_size(text)
        self._draw.add_text(((width - size.x) // 2, (height - size.y) // 2), theme.packed(theme.MUTED), text)

    def _stroke(self, stroke: Stroke, points: Floats, positions: Floats, in_view: Bools) -> None:
        colour = _colour_of(stroke)
        if in_view.all():
            path = positions.tolist()
            if stroke.filled:
                self._draw.add_triangle_filled(*path, theme.packed(colour, 0.16))  # type: ignore[call-arg]
            if stroke.width:
                self._line(path, colour, stroke.width, stroke.closed)
        elif stroke.width and (self._margins(points) > 0).any(axis=0).all():
            ends = np.roll(points, -1, axis=0) if stroke.closed else points[1:]
            for start, end in zip(points, ends, strict=False):
                if (clipped := self._clipped(start, end)) is not None:
                    self._line(self._project(clipped)[0].tolist(), colour, stroke.width)
        if stroke.arrow and in_view[-2:].all() and math.dist(positions[0], positions[-1]) > 9 * self._unit:
            along = positions[-1] - positions[-2]
            back = along * 8 * self._unit / (np.hypot(*along) or 1)
            side = back[::-1] * (0.5, -0.5)
            head = positions[-1] + [side - back, (0, 0), -side - back]
            self._line(head.tolist(), colour, stroke.width)

    def _segments(self, segments: Segments, points: Floats, positions: Floats, in_view: Bools) -> None:
        colour, starts, ends = _colour_of(segments), positions[::2], positions[1::2]
        is_whole = in_view[::2] & in_view[1::2]
        crosses_window = (np.maximum(starts, ends) >= 0) & (np.minimum(starts, ends) < self._screen.window)
        shown = np.flatnonzero(is_whole & crosses_window[:, 0] & crosses_window[:, 1])
        if len(shown) <= _MOST_STYLED:
            for path in positions.reshape(-1, 2, 2)[shown].tolist():
                self._line(path, colour, 1.5)
        else:
            packed = theme.packed(colour)
            for start, end in positions.reshape(-1, 2, 2)[_thinned(shown, _MOST_PLAIN)].tolist():
                self._draw.add_line(start, end, packed, self._unit)
        if len(cut := np.flatnonzero(~is_whole)):
            pairs = points.reshape(-1, 2, 3)[cut]
            heights = 1 + self._screen.window[0] / self._screen.window[1]
            margins = self._margins(pairs.reshape(-1, 3), heights).reshape(-1, 2, 4)
            may_show = (np.fmax(margins[:, 0], margins[:, 1]) > 0).all(axis=1)
            for pair in pairs[_thinned(np.flatnonzero(may_show), _MOST_CLIPPED)]:
                if (clipped := self._clipped(*pair)) is not None:
                    self._line(self._project(clipped)[0].tolist(), colour, 1.5)

    def _markers(self, markers: Markers, positions: Floats, in_view: Bools) -> ShownMarkers:
        shown = np.flatnonzero(in_view & ((positions >= 0) & (positions < self._screen.window)).all(axis=1))
        colour = _colour_of(markers)
        drawn = _thinned(shown, 0 if markers.glyph == "none" else _MOST_PLAIN)
        is_dim = np.zeros(len(drawn), bool) if markers.dimmed is None else np.asarray(markers.dimmed)[drawn]
        for rows, opacity in ((drawn[is_dim], 0.35), (drawn[~is_dim], 1.0)):
            shade = (*colour[:3], colour[3] * opacity)
            if len(shown) > _MOST_STYLED:
                self._specks(positions[rows], shade)
            else:
                for x, y in positions[rows].tolist():
                    self._glyph(markers.glyph, x, y, shade)
        return markers, colour, shown, positions[shown]

    def _specks(self, positions: Floats, colour: theme.Rgba) -> None:
        packed, centres, half = theme.packed(colour), positions.round(), round(2 * self._unit)
        for low, high in zip((centres - half).tolist(), (centres + half).tolist(), strict=True):
            self._draw.add_rect_filled(low, high, packed)

    def _glyph(self, glyph: Glyph, x: float, y: float, colour: theme.Rgba) -> None:
        if glyph in _POLYGONS:
            corners, radius, first = _POLYGONS[glyph]
            angles = np.radians(first + np.arange(corners) * 360 / corners)
            path = (x, y) + radius * self._unit * np.column_stack([np.cos(angles), np.sin(angles)])
            self._line(path.tolist(), colour, 1.75, closed=True)
        elif glyph != "none":
            radius = {"dot": 3.5, "target": 2.5, "handle": 7}[glyph] * self._unit
            self._draw.add_circle_filled(
                (x, y), radius + 1.25 * self._unit, theme.packed(theme.HALO, colour[3])
            )
            self._draw.add_circle_filled((x, y), radius, theme.packed(colour))
        if glyph == "target":
            self._glyph("ring", x, y, colour)

    def _line(self, path: list, colour: theme.Rgba, width: float, closed: bool = False) -> None:
        # A dark edge keeps a line legible on a surface of any colour.
        flags = imgui.ImDrawFlags_.closed if closed else 0
        self._draw.add_polyline(
            path, theme.packed(theme.HALO, 0.6 * colour[3]), (width + 1.75) * self._unit, flags
        )
        self._draw.add_polyline(path, theme.packed(colour), width * self._unit, flags)

    def _project(self, points: Floats) -> tuple[Floats, Bools]:
        pixels, _ = self._camera.project(points, self._screen.framebuffer)
        return self._screen.positions_of(pixels), self._margins(points).min(axis=1) > 0

    def _margins(self, points: Floats, heights: float = 8) -> Floats:
        """How far inside each side (n, 4) of a view that reaches so many picture heights each way."""
        seen = (points - self._camera.eye) @ self._camera.basis.T
        reach = heights * self._camera.height_at(seen[:, 2:])
        return np.hstack([reach - seen[:, :2], reach + seen[:, :2]])

    def _clipped(self, start: Floats, end: Floats) -> Floats | None:
        """The part of a segment that can be projected: ImGui's floats fail far outside the window."""
        first, last = self._margins(np.array([start, end]))
        if not ((first > 0) | (last > 0)).all():
            return None
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = first / (first - last)
        enter, leave = crossings[first <= 0].max(initial=0), crossings[last <= 0].min(initial=1)
        inset = 1e-9 * (leave - enter)
        return start + np.outer([enter + inset, leave - inset], end - start) if enter < leave else None


def _thinned(rows: Ints, most: int) -> Ints:
    """At most so many of `rows`, and the same ones from frame to frame as far as can be."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.argpartition(rows * 40503 & 65535, most)[:most])]


def _colour_of(shape: OverlayShape) -> theme.Rgba:
    return theme.rgba(theme.ROLES[shape.role] if isinstance(shape.role, str) else shape.role)
