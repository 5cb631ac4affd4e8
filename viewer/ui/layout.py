"""Places the panels over the edges of the view, so that none covers another, and knows where they are."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from imgui_bundle import imgui

from viewer.ui.widgets import em

LEFT_WIDTH, RIGHT_WIDTH = 16, 18
Flags = imgui.WindowFlags_
_FIXED = Flags.no_move | Flags.no_resize | Flags.no_saved_settings | Flags.no_focus_on_appearing


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


class PanelLayout:
    def __init__(self) -> None:
        self.rectangles: dict[str, Rectangle] = {}
        """All that takes the mouse, by name."""
        self._wanted: dict[float, dict[str, float]] = {}
        self._last_wanted: dict[float, dict[str, float]] = {}
        """By each column's left edge, the height that each of its panels asked for in the last frame."""

    def clear(self) -> None:
        self.rectangles, self._last_wanted, self._wanted = {}, self._wanted, {}

    def covers(self, x: float, y: float) -> bool:
        return any(each.holds(x, y) for each in self.rectangles.values())

    def cover(self, name: str, left: float, top: float, right: float, bottom: float) -> None:
        self.rectangles[name] = Rectangle(left, top, right, bottom)

    def cover_window(self, name: str) -> None:
        corner, size = imgui.get_window_pos(), imgui.get_window_size()
        self.cover(_id_of(name), corner.x, corner.y, corner.x + size.x, corner.y + size.y)

    def wanted_heights(self, left: float) -> tuple[dict[str, float], dict[str, float]]:
        """A column's record from the last frame, and the one to fill in this."""
        return self._last_wanted.get(left, {}), self._wanted.setdefault(left, {})

    @contextmanager
    def window(
        self, name: str, position: tuple[float, float], pivot: tuple[float, float] = (0, 0), flags: int = 0
    ) -> Iterator[bool]:
        imgui.set_next_window_pos(position, pivot=pivot)
        # While typing, Tab goes to the next field. At other times it belongs to the editor.
        keys = Flags.no_nav_focus if imgui.get_io().want_text_input else Flags.no_nav
        unfolded, _ = imgui.begin(name, None, _FIXED | keys | flags)
        self.cover_window(name)
        yield unfolded
        imgui.end()


class Column:
    """Panels of one width, each under the last. Where they do not all fit, the tallest ones scroll."""

    def __init__(
        self, layout: PanelLayout, left: float, top: float, width: float, bottom: float, gap: float
    ) -> None:
        self._layout, self._bottom, self._gap = layout, bottom, gap
        self._first_top = self._top = top
        self._left, self._width = left, width
        self._last_wanted, self._wanted = layout.wanted_heights(left)
        self._panel_bottom, self._fits_a_list = bottom, False

    @property
    def taken(self) -> Rectangle:
        """Around the panels so far."""
        return Rectangle(self._left, self._first_top, self._left + self._width, self._top)

    @property
    def spare_lines(self) -> float:
        """How many more lines fit in the open panel."""
        self._fits_a_list = True
        room = self._panel_bottom - imgui.get_cursor_screen_pos().y - imgui.get_style().window_padding.y
        return (room - imgui.get_scroll_y()) // imgui.get_text_line_height_with_spacing()

    @contextmanager
    def panel(self, title: str, flags: int = 0, least_height: float = 10) -> Iterator[bool]:
        """Yields whether it is unfolded. A title that changes needs a fixed ending, as in "3 hits###hits".

        One that fits its list to `spare_lines` gives up room to the others, down to `least_height` ems.
        """
        height = max(self._room_for(_id_of(title)), imgui.get_frame_height())
        self._panel_bottom, self._fits_a_list = self._top + height, False
        imgui.set_next_window_size_constraints((self._width, 0), (self._width, height))
        with self._layout.window(
            title, (self._left, self._top), flags=Flags.always_auto_resize | flags
        ) as unfolded:
            yield unfolded
            style = imgui.get_style()
            wanted = imgui.get_cursor_pos_y() - style.item_spacing.y + style.window_padding.y
            wanted = min(wanted, em(least_height)) if self._fits_a_list else wanted
            self._wanted[_id_of(title)] = wanted if unfolded else imgui.get_frame_height()
            self._top += imgui.get_window_size().y + self._gap

    def _room_for(self, name: str) -> float:
        """What is left once each panel further down has its share."""
        later = [
            height
            for other, height in self._last_wanted.items()
            if other != name and other not in self._wanted
        ]
        room = self._bottom - self._top - self._gap * len(later)
        share = _fair_share([self._last_wanted.get(name, room), *later], room)
        return (room - sum(min(height, share) for height in later)) // 1


class Strips:
    """Bars across the foot of the view, each over the last."""

    def __init__(self, layout: PanelLayout, left: float, right: float, bottom: float, gap: float) -> None:
        self._layout, self._left, self._width, self._gap = layout, left, right - left, gap
        self.top = bottom

    @contextmanager
    def bar(self, name: str) -> Iterator[None]:
        imgui.set_next_window_size_constraints((self._width, 0), (self._width, em(8)))
        flags = Flags.no_decoration | Flags.always_auto_resize
        with self._layout.window(name, (self._left, self.top), (0, 1), flags):
            yield
            self.top -= imgui.get_window_size().y + self._gap


def free_rectangle(view: Rectangle, left: Rectangle, right: Rectangle) -> Rectangle:
    """The part of `view`, beside or below each of two columns, that holds the largest square."""
    choices = [
        Rectangle(start, max(under_left, under_right), end, view.bottom)
        for start, under_left in ((view.left, left.bottom), (left.right, view.top))
        for end, under_right in ((view.right, right.bottom), (right.left, view.top))
    ]
    return max(choices, key=lambda each: (min(each.width, each.height), each.width * each.height))


def _fair_share(wants: Iterable[float], room: float) -> float:
    """Max-min fairness: the most that any one gets, when those that want less get all that they want."""
    waiting = sorted(wants, reverse=True)
    while len(waiting) > 1 and waiting[-1] <= room / len(waiting):
        room -= waiting.pop()
    return room / len(waiting)


def _id_of(title: str) -> str:
    return title.rpartition("###")[2]
