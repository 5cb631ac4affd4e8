"""The box that finds a command, and the menu of a right click."""

from imgui_bundle import imgui

from viewer.editor.commands import searching
from viewer.editor.commands.actions import MENUS
from viewer.editor.commands.context_menu import context_menu
from viewer.editor.editor import Editor
from viewer.editor.features.lighting import ClickedFeature
from viewer.editor.state.cached import Cached
from viewer.editor.state.panels import CommandSearch
from viewer.ui import theme, widgets
from viewer.ui.context import has_queued_input
from viewer.ui.layout import Flags, PanelLayout
from viewer.ui.panels.bars import key_text, menu_entries
from viewer.ui.widgets import em

_WIDTH, _MOST_LINES = 32, 12


class SearchBox:
    def __init__(self) -> None:
        self._matches: Cached[list[searching.Match]] = Cached()
        self._shown: tuple[str, int] | None = None

    def draw(self, editor: Editor, layout: PanelLayout) -> None:
        if (search := editor.panels.commands) is None:
            self._matches, self._shown = Cached(), None
            return
        display = imgui.get_io().display_size
        width = min(em(_WIDTH), display.x - em(2))
        imgui.set_next_window_size_constraints((width, 0), (width, display.y - em(4)))
        with layout.window(
            "commands", (display.x / 2, em(3)), (0.5, 0), Flags.no_decoration | Flags.always_auto_resize
        ):
            imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())
            widgets.window_border(theme.ACCENT)
            _query_field(search.query)
            self._list(editor, search)

    def _list(self, editor: Editor, search: CommandSearch) -> None:
        matches = self._matches.get(
            (search.query, editor.jobs.busy), lambda: searching.find_commands(editor, MENUS, search.query)
        )
        scroll_to = None if self._shown == (search.query, search.chosen) else search.chosen
        self._shown = search.query, search.chosen
        for index in widgets.visible_rows("matches", len(matches), _MOST_LINES, scroll_to):
            action, place = matches[index]
            colour = theme.TEXT if action.enabled(editor) else theme.MUTED
            detail = "     ".join([place, *map(key_text, action.chords[:1])])
            clicked = widgets.list_row(
                index, action.label, index == search.chosen, widgets.printable(detail), colour
            )
            if clicked:
                searching.choose(editor, action)
        if not matches:
            widgets.hint("No command matches.")


def _query_field(query: str) -> None:
    """It only looks like a text field: the editor takes the keys."""
    draw, corner, padding = (
        imgui.get_window_draw_list(),
        imgui.get_cursor_screen_pos(),
        imgui.get_style().frame_padding,
    )
    size = imgui.ImVec2(imgui.get_content_region_avail().x, imgui.get_frame_height())
    draw.add_rect_filled(
        corner, corner + size, imgui.get_color_u32(imgui.Col_.frame_bg), imgui.get_style().frame_rounding
    )
    draw.add_text(corner + padding, theme.packed(theme.MUTED), widgets.icon("magnifying_glass"))
    start, query = corner + padding + imgui.ImVec2(em(1.4), 0), widgets.printable(query)
    draw.add_text(start, theme.packed(theme.TEXT if query else theme.MUTED), query or " Find a command")
    caret = start.x + imgui.calc_text_size(query).x
    draw.add_line((caret, start.y), (caret, start.y + em()), theme.packed(theme.TEXT))
    imgui.dummy(size)


class RightClickMenu:
    def __init__(self, feature: ClickedFeature) -> None:
        self._feature = feature
        self._corner = self._size = imgui.ImVec2(0, 0)

    def draw(self, editor: Editor) -> None:
        request, io = editor.panels.context, imgui.get_io()
        if request and not request.is_open:
            # ImGui may hear of a quick click frames later, and would close the menu for it.
            if has_queued_input() or imgui.is_mouse_down(imgui.MouseButton_.right):
                return
            place, press = io.mouse_pos, request.press
            if press:  # The mouse may have moved on while the click waited for the picker.
                place = imgui.ImVec2(*press.pixel) * (io.display_size.x / press.size[0])
            request.is_open, self._corner = True, place + imgui.ImVec2(em(0.6), 0)
            imgui.open_popup("context")
        # ImGui places a menu once, but this one may grow when the feature has been found.
        last = io.display_size - self._size - imgui.ImVec2(em(0.3), em(0.3))
        imgui.set_next_window_pos((max(min(self._corner.x, last.x), 0), max(min(self._corner.y, last.y), 0)))
        if not imgui.begin_popup("context", Flags.no_move):
            editor.panels.context = None
            return
        if request:
            menu_entries(editor, context_menu(editor, self._feature.of(editor)))
        else:
            imgui.close_current_popup()
        self._size = imgui.get_window_size()
        imgui.end_popup()
