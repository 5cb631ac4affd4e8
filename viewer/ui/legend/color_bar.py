"""A histogram over a colour bar, and the rows of a list of classes. They only draw."""

from functools import lru_cache

import numpy as np
from imgui_bundle import imgui
from msgspec import Struct
from numpy.typing import ArrayLike

from viewer.editor.overlay.values import scale_text
from viewer.geometry.arrays import Floats
from viewer.scene.fields.coloring import Range
from viewer.scene.fields.colormaps import BAND_COLOR, NAN_COLOR
from viewer.scene.fields.legend import Legend
from viewer.scene.fields.summary import Summary
from viewer.ui import theme, widgets
from viewer.ui.widgets import em

HISTOGRAM_HEIGHT, GAP, BAR_HEIGHT = 3.0, 0.2, 1.0
_BINS = 48
_BAR_STEPS = 96


class ValueAxis(Struct, frozen=True):
    """The values from the left edge of the histogram to the right."""

    low: float
    high: float
    log: bool

    @classmethod
    def around(cls, legend: Legend) -> "ValueAxis":
        """The limits, and as far beyond them as the values go that are no outliers."""
        (low, high), (least, most) = legend.limits, legend.summary.robust_limits(legend.log)
        return cls(min(low, least), max(high, most), legend.log)

    def values_at(self, shares: ArrayLike) -> Floats:
        shares = np.asarray(shares, np.float64)
        if self.log:
            return self.low * (self.high / self.low) ** shares
        return self.low + (self.high - self.low) * shares

    def share_of(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.log:
            return float(np.log(value / self.low) / np.log(self.high / self.low))
        return (value - self.low) / (self.high - self.low)

    def text(self, value: float) -> str:
        return scale_text(value, abs(value) if self.log else self.high - self.low)


def packed_color(rgb: ArrayLike, alpha: int = 255) -> int:
    red, green, blue = np.asarray(rgb).tolist()
    return imgui.IM_COL32(red, green, blue, alpha)


def swatch(rgb: ArrayLike) -> None:
    widgets.swatch((np.asarray(rgb) / 255).tolist())


def special_colors(legend: Legend) -> None:
    if legend.tolerance is not None:
        swatch(BAND_COLOR)
        widgets.text(f"within ±{legend.tolerance:g}", theme.MUTED)
    if legend.summary.has_nan:
        swatch(NAN_COLOR)
        widgets.text("no reference" if legend.compared else "no value (NaN)", theme.MUTED)


def histogram(legend: Legend, axis: ValueAxis, marked: Range | None = None) -> None:
    """Bars in the colours of their values. Those that are hidden are faint."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    draw, bottom = imgui.get_window_draw_list(), corner.y + em(HISTOGRAM_HEIGHT)
    draw.add_rect_filled(corner, (corner.x + width, bottom), theme.packed(theme.HOVERED, 0.6))
    middles = axis.values_at((np.arange(_BINS) + 0.5) / _BINS)
    bars = zip(
        _heights(legend.summary, axis), legend.colors_of(middles), legend.is_hidden(middles), strict=True
    )
    edges = np.rint(corner.x + np.linspace(0, width, _BINS + 1)).tolist()
    for index, (height, color, is_hidden) in enumerate(bars):
        if height:
            top = bottom - max(height * (em(HISTOGRAM_HEIGHT) - 2), 1.5)
            colour = packed_color(color, 50 if is_hidden else 255)
            draw.add_rect_filled((edges[index], top), (edges[index + 1], bottom), colour)
    if marked:
        left, right = (corner.x + width * axis.share_of(value) for value in marked)
        draw.add_rect_filled((left, corner.y), (right, bottom), theme.packed(theme.TEXT, 0.18))
        draw.add_rect((left, corner.y), (right + 1, bottom), theme.packed(theme.ACCENT))


def color_bar(legend: Legend, axis: ValueAxis, handles: bool, pointed_at: float | None = None) -> None:
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    draw, top, bottom = imgui.get_window_draw_list(), corner.y, corner.y + em(BAR_HEIGHT)
    colors = legend.colors_of(axis.values_at((np.arange(_BAR_STEPS) + 0.5) / _BAR_STEPS))
    edges = np.rint(corner.x + np.linspace(0, width, _BAR_STEPS + 1)).tolist()
    for index, color in enumerate(colors):
        draw.add_rect_filled((edges[index], top), (edges[index + 1], bottom), packed_color(color))
    if pointed_at is not None and pointed_at == pointed_at:
        x = corner.x + width * axis.share_of(pointed_at)
        draw.add_line((x, top - em(HISTOGRAM_HEIGHT + GAP)), (x, bottom), theme.packed(theme.TEXT), 1.5)
    for limit in legend.limits if handles else ():
        x = corner.x + width * axis.share_of(limit)
        low, high = (x - em(0.2), top - em(0.15)), (x + em(0.2), bottom + em(0.15))
        draw.add_rect_filled(low, high, theme.packed(theme.TEXT), em(0.15))
        draw.add_rect(low, high, theme.packed(theme.BAR), em(0.15))


def ticks(axis: ValueAxis) -> None:
    """The values at both ends, and in the middle where there is room."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    texts = {share: axis.text(float(axis.values_at(share))) for share in (0.0, 1.0, 0.5)}
    if max(imgui.calc_text_size(text).x for text in texts.values()) > width / 3.3:
        del texts[0.5]
    for share, text in texts.items():
        x = corner.x + share * (width - imgui.calc_text_size(text).x)
        imgui.get_window_draw_list().add_text((x, corner.y), theme.packed(theme.TEXT), text)
    imgui.dummy((width, imgui.get_text_line_height()))


@lru_cache(2)
def _heights(summary: Summary, axis: ValueAxis) -> list[float]:
    """The square roots of the counts, so that a thin tail shows beside the peak."""
    edges = axis.values_at(np.linspace(0, 1, _BINS + 1))
    counts = np.diff(
        [*np.searchsorted(summary.sample, edges[:-1]), np.searchsorted(summary.sample, axis.high, "right")]
    )
    return np.sqrt(counts / max(counts.max(), 1)).tolist()
