"""Places the panels over the edges of the view, and knows which points they cover."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

LEFT_WIDTH = 16
Flags = imgui.WindowFlags_
_FIXED = Flags.no_move | Flags.no_resize | Flags.no_saved_settings | Flags.no_focus_on_appearing


class PanelLayout:
    def __init__(self) -> None:
        self._covered: list[tuple[float, float, float, float]] = []

    def clear(self) -> None:
        self._covered.clear()

    def covers(self, x: float, y: float) -> bool:
        return any(left <= x < right and top <= y < bottom for left, top, right, bottom in self._covered)

    def cover(self, left: float, top: float, right: float, bottom: float) -> None:
        self._covered.append((left, top, right, bottom))

    def cover_window(self) -> None:
        corner, size = imgui.get_window_pos(), imgui.get_window_size()
        self.cover(corner.x, corner.y, corner.x + size.x, corner.y + size.y)

    @contextmanager
    def window(
        self, name: str, position: tuple[float, float], pivot: tuple[float, float] = (0, 0), flags: int = 0
    ) -> Iterator[bool]:
        imgui.set_next_window_pos(position, pivot=pivot)
        # While typing, Tab goes to the next field. At other times it belongs to the editor.
        keys = Flags.no_nav_focus if imgui.get_io().want_text_input else Flags.no_nav
        unfolded, _ = imgui.begin(name, None, _FIXED | keys | flags)
        self.cover_window()
        yield unfolded
        imgui.end()


class Column:
    """Panels of one width, each under the last."""

    def __init__(
        self, layout: PanelLayout, left: float, top: float, width: float, bottom: float, gap: float
    ) -> None:
        self._layout, self._left, self._top, self._width = layout, left, top, width
        self._bottom, self._gap = bottom, gap

    @property
    def spare_lines(self) -> float:
        """How many more lines fit in the open panel."""
        room = self._bottom - imgui.get_cursor_screen_pos().y - imgui.get_style().window_padding.y
        return (room - imgui.get_scroll_y()) // imgui.get_text_line_height_with_spacing()

    @contextmanager
    def panel(self, title: str, flags: int = 0) -> Iterator[bool]:
        height = max(self._bottom - self._top, imgui.get_frame_height())
        imgui.set_next_window_size_constraints((self._width, 0), (self._width, height))
        with self._layout.window(
            title, (self._left, self._top), flags=Flags.always_auto_resize | flags
        ) as unfolded:
            yield unfolded
            self._top += imgui.get_window_size().y + self._gap
