"""The small parts that panels are made of."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from imgui_bundle import icons_fontawesome_6, imgui

from viewer.editor.overlay.readout import Row
from viewer.ui import theme
from viewer.ui.fonts import Fonts

fonts: ContextVar[Fonts] = ContextVar("fonts")
_LONGEST_TEXT = 600


def em(count: float = 1.0) -> float:
    return round(count * imgui.get_font_size())


def icon(name: str) -> str:
    return getattr(icons_fontawesome_6, f"ICON_FA_{name.upper()}")


def printable(text: str) -> str:
    """A user's text, fit for ImGui: file names may hold bytes that are not Unicode."""
    text = text[:_LONGEST_TEXT].encode(errors="replace").decode().replace("\0", " ")
    fonts.get().note(text)
    return text


def label(text: str) -> str:
    """A user's text as a widget's label. ImGui cuts one at "##", so a zero-width space parts the two."""
    return printable(text).replace("#", "#\u200b")


def text(content: str, colour: theme.Colour = theme.TEXT, wrap: bool = False) -> None:
    """Shown as it is: neither "%" nor "##" means anything."""
    imgui.push_style_color(imgui.Col_.text, theme.rgba(colour))
    imgui.push_text_wrap_pos(0.0 if wrap else -1.0)
    imgui.text_unformatted(printable(content))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def hint(content: str) -> None:
    text(content, theme.MUTED, wrap=True)


def tooltip(content: str) -> None:
    if imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_disabled) and imgui.begin_tooltip():
        text(content)
        imgui.end_tooltip()


@contextmanager
def number_font(size: float = 1.0) -> Iterator[None]:
    imgui.push_font(fonts.get().numbers, theme.FONT_SIZE * size)
    yield
    imgui.pop_font()


def button(
    label: str, active: bool = False, width: float = 0, height: float = 0, enabled: bool = True
) -> bool:
    imgui.push_style_color(
        imgui.Col_.button, theme.rgba(theme.ACTIVE) if active else imgui.get_style().color_(imgui.Col_.button)
    )
    imgui.push_style_color(imgui.Col_.text, theme.rgba(theme.ACCENT if active else theme.TEXT))
    imgui.begin_disabled(not enabled)
    pressed = imgui.button(label, (width, height))
    imgui.end_disabled()
    imgui.pop_style_color(2)
    return pressed


def icon_button(name: str, tip: str, active: bool = False, size: float = 0, enabled: bool = True) -> bool:
    size = size or imgui.get_frame_height()
    imgui.push_style_color(imgui.Col_.button, theme.rgba(theme.CLEAR))
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (0, 0))
    pressed = button(f"{icon(name)}###{tip}", active, size, size, enabled)
    imgui.pop_style_var()
    imgui.pop_style_color()
    tooltip(tip)
    return pressed


def button_row(labels: Iterable[str], active: Iterable[str] = ()) -> str | None:
    """Buttons that share the panel's width. Returns the one pressed."""
    labels, pressed = list(labels), None
    spacing = imgui.get_style().item_spacing.x
    width = (imgui.get_content_region_avail().x - spacing * (len(labels) - 1)) / len(labels)
    for index, label in enumerate(labels):
        if index:
            imgui.same_line()
        if button(label, label in active, width):
            pressed = label
    return pressed


def window_border(colour: theme.Colour) -> None:
    corner, draw = imgui.get_window_pos(), imgui.get_window_draw_list()
    draw.push_clip_rect_full_screen()
    draw.add_rect(
        corner, corner + imgui.get_window_size(), theme.packed(colour), imgui.get_style().window_rounding
    )
    draw.pop_clip_rect()


def swatch(colour: Sequence[float]) -> None:
    """As tall as a line of text, which follows it on the same line."""
    corner, line, draw = (
        imgui.get_cursor_screen_pos(),
        imgui.get_text_line_height(),
        imgui.get_window_draw_list(),
    )
    low, high = (corner.x, corner.y + 0.12 * line), (corner.x + 0.76 * line, corner.y + 0.88 * line)
    draw.add_rect_filled(low, high, theme.packed((colour[0], colour[1], colour[2], 1)), 0.18 * line)
    draw.add_rect(low, high, theme.packed(theme.MUTED, 0.4), 0.18 * line)
    imgui.dummy((0.76 * line, line))
    imgui.same_line()


def number_rows(rows: Iterable[Row], label_width: float = 5.6, size: float = 1.0) -> None:
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(0.15))
    for label, value, *colours in rows:
        text(label, theme.MUTED)
        imgui.same_line(0, em(0.3))
        imgui.set_cursor_pos_x(
            max(imgui.get_cursor_pos_x(), em(label_width) + imgui.get_style().window_padding.x)
        )
        for colour in colours:
            swatch(colour)
        with number_font(size) if fonts.get().has_numbers_for(value) else nullcontext():
            text(value, wrap=True)
    imgui.pop_style_var()


def list_row(
    key: int, label: str, selected: bool, detail: str = "", colour: theme.Colour = theme.TEXT
) -> bool:
    """One line of a list: a user's text on the left, and perhaps a number on the right."""
    start, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    imgui.push_style_color(imgui.Col_.header_hovered, theme.rgba(theme.ACTIVE if selected else theme.HOVERED))
    clicked, _ = imgui.selectable(f"##{key}", selected, imgui.SelectableFlags_.allow_double_click)
    imgui.pop_style_color()
    draw, detail_width = imgui.get_window_draw_list(), imgui.calc_text_size(detail).x
    detail_at = start.x + width - detail_width - em(0.3)
    draw.add_text((detail_at, start.y), theme.packed(theme.MUTED), detail)
    shown = _shortened(printable(label).replace("\n", " "), detail_at - start.x - em(0.7))
    draw.add_text((start.x + em(0.3), start.y), theme.packed(colour), shown)
    return clicked


def _shortened(content: str, width: float) -> str:
    """With an ellipsis for what does not fit."""
    if imgui.calc_text_size(content).x <= width:
        return content
    kept = bisect(range(1, len(content)), width, key=lambda end: imgui.calc_text_size(f"{content[:end]}…").x)
    return f"{content[:kept].rstrip(' ·')}…"


def visible_rows(name: str, count: int, most: float, scroll_to: int | None = None) -> Iterator[int]:
    """A scrolling list of at most `most` lines. Yields only the rows in view, so length costs nothing."""
    line = imgui.get_text_line_height_with_spacing()
    height = min(count, max(most, 2)) * line
    if count and imgui.begin_child(name, (0, height)):
        if scroll_to is not None and not 0 <= scroll_to * line - imgui.get_scroll_y() <= height - line:
            imgui.set_scroll_y(max(scroll_to * line - height / 2, 0))
        clipper = imgui.ListClipper()
        clipper.begin(count, line)
        while clipper.step():
            yield from range(clipper.display_start, clipper.display_end)
    if count:
        imgui.end_child()
