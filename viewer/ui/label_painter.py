"""Draws the labels of the overlay's markers, each with a leader line to its point."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from zlib import crc32

import numpy as np
from imgui_bundle import imgui

from viewer.editor.overlay.label_placement import LabelPlacer
from viewer.editor.overlay.shapes import Markers
from viewer.geometry.arrays import Floats, Ints
from viewer.ui import theme
from viewer.ui.layout import Rectangle
from viewer.ui.screen import Screen
from viewer.ui.widgets import printable

_PADDING = 4.0, 2.0
_LEADER_STARTS_AT = {"none": 0.0, "dot": 4.0}
"""From the point, by glyph. The other glyphs are larger."""
_DIMMED = 0.55

ShownMarkers = tuple[Markers, theme.Rgba, Ints, Floats]
"""With their colour, the rows that are in the picture, and the positions of those in window units."""


class LabelPainter:
    """It lives from frame to frame, so that labels stay where they are."""

    def __init__(self) -> None:
        self._placer = LabelPlacer()
        self.panels: Iterable[Rectangle] = ()
        self.is_dragging = self.is_unfinished = False
        self.seconds = math.inf
        """For which a frame may search for positions. The next goes on from there."""

    def draw(self, screen: Screen, shown: Sequence[ShownMarkers]) -> None:
        # What follows the cursor comes first, and does not push other labels away.
        labelled = sorted(
            (each for each in shown if len(each[0].labels)), key=lambda each: each[0].role != "hover"
        )
        if not labelled:
            self.is_unfinished = False
            return
        unit = screen.interface_scale
        obstacles = [at for markers, _, _, at in shown if markers.glyph != "none" and markers.role != "hover"]
        owners = np.repeat(np.arange(len(labelled)), [len(rows) for _, _, rows, _ in labelled])
        rows = np.concatenate([rows for _, _, rows, _ in labelled])
        points = np.concatenate([at for *_, at in labelled]) / unit

        @cache
        def text_of(index: int) -> str:
            return printable(labelled[owners[index]][0].labels[rows[index]])

        def size_of(index: int) -> tuple[float, float]:
            size = imgui.calc_text_size(text_of(index))
            return size.x / unit + 2 * _PADDING[0], size.y / unit + 2 * _PADDING[1]

        placed = self._placer.place(
            points,
            _first_keys([markers for markers, *_ in labelled])[owners] + rows,
            size_of,
            (screen.window[0] / unit, screen.window[1] / unit),
            np.concatenate([np.empty((0, 2)), *obstacles]) / unit,
            np.array(list(self.panels)).reshape(-1, 4) / unit,
            self.is_dragging,
            self.seconds,
        )
        self.is_unfinished = self._placer.is_unfinished
        draw = imgui.get_background_draw_list()
        draw.channels_split(2)  # No leader crosses a text.
        for index, box, end in zip(
            placed.rows.tolist(), placed.boxes * unit, placed.leader_ends, strict=True
        ):
            markers, colour, _, _ = labelled[owners[index]]
            opacity = _DIMMED if markers.dimmed is not None and markers.dimmed[rows[index]] else 1.0
            along = (end - points[index]) / np.hypot(*(end - points[index]))
            start = points[index] + along * _LEADER_STARTS_AT.get(markers.glyph, 8.0)
            _leader(draw, (start * unit).tolist(), (end * unit).tolist(), colour, opacity, unit)
            _label(draw, text_of(index), box.round().tolist(), colour, opacity, unit)
        draw.channels_merge()


def _first_keys(labelled: list[Markers]) -> Ints:
    """A label is known by its look and by its place among all that have that look."""
    counts: dict[str, int] = {}
    firsts = []
    for markers in labelled:
        look = f"{markers.role} {markers.glyph}"
        firsts.append((crc32(look.encode()) << 30) + counts.get(look, 0))
        counts[look] = counts.get(look, 0) + len(markers.labels)
    return np.array(firsts, np.int64)


def _leader(
    draw: imgui.ImDrawList,
    start: list[float],
    end: list[float],
    colour: theme.Rgba,
    opacity: float,
    unit: float,
) -> None:
    draw.channels_set_current(0)
    draw.add_line(start, end, theme.packed(theme.HALO, 0.6 * opacity), 2.75 * unit)
    draw.add_line(start, end, theme.packed(colour, opacity), unit)


def _label(
    draw: imgui.ImDrawList, text: str, box: list[float], colour: theme.Rgba, opacity: float, unit: float
) -> None:
    draw.channels_set_current(1)
    draw.add_rect_filled(box[:2], box[2:], theme.packed(theme.BAR, 0.92 * opacity), 3 * unit)
    draw.add_rect(box[:2], box[2:], theme.packed(colour, 0.45 * opacity), 3 * unit)
    corner = box[0] + round(_PADDING[0] * unit), box[1] + round(_PADDING[1] * unit)
    draw.add_text(corner, theme.packed(colour, opacity), text)
