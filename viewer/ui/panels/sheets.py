"""The sheets that open over the view: help, facts of the scene, and going to a number."""

from imgui_bundle import imgui

from viewer.editor.commands import selecting
from viewer.editor.commands.actions import MENUS
from viewer.editor.editor import Editor
from viewer.editor.overlay.readout import scene_rows
from viewer.editor.state.cached import Cached
from viewer.scene.selection import SelectionMode
from viewer.ui import theme, widgets
from viewer.ui.layout import Flags, PanelLayout
from viewer.ui.panels.bars import key_text
from viewer.ui.panels.dialogs import enter_pressed
from viewer.ui.widgets import em

_TITLES = {"help": "Controls", "scene": "About this scene", "go to": "Go to"}
_MOUSE = [
    ("Click", "Select"),
    ("Shift+click", "Add to the selection"),
    ("Ctrl+click", "Toggle"),
    ("Left drag", "Orbit, or use the tool"),
    ("Alt+left drag", "Orbit in any tool"),
    ("Right drag", "Pan (middle drag too)"),
    ("Shift+drag", "Pan (Shift+wheel too)"),
    ("Right click", "What can be done here"),
    ("Wheel", "Zoom to the cursor"),
]


class Sheets:
    def __init__(self) -> None:
        self._number = ""
        self._mode: SelectionMode = "face"
        self._facts: Cached[list[tuple[str, str]]] = Cached()

    def draw(self, editor: Editor, layout: PanelLayout) -> None:
        sheet, display = editor.panels.sheet, imgui.get_io().display_size
        if sheet is None:
            return
        width = min(em({"help": 72, "scene": 34, "go to": 17}[sheet]), display.x - em(2))
        imgui.set_next_window_size_constraints((width, 0), (width, display.y - em(5)))
        imgui.set_next_window_pos(
            (display.x / 2, em(3) if sheet == "go to" else display.y / 2),
            pivot=(0.5, 0.5 * (sheet != "go to")),
        )
        _, stays = imgui.begin(
            _TITLES[sheet], True, Flags.no_move | Flags.no_collapse | Flags.always_auto_resize
        )
        layout.cover_window("sheet")
        {"help": _help, "scene": self._scene, "go to": self._go_to}[sheet](editor)
        imgui.end()
        if not stays:
            editor.panels.sheet = None

    def _scene(self, editor: Editor) -> None:
        scene = editor.scene
        widgets.number_rows(self._facts.get((scene, scene.journal.revision), lambda: scene_rows(scene)))
        for notice in scene.notices:
            widgets.text(notice, theme.WARNING, wrap=True)

    def _go_to(self, editor: Editor) -> None:
        if imgui.is_window_appearing() and editor.scene.selection.mode != "object":
            self._mode = editor.scene.selection.mode
        if pressed := widgets.button_row(["Face", "Vertex"], [self._mode.title()]):
            self._mode = "face" if pressed == "Face" else "vertex"
        if pressed or imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        entered, self._number = imgui.input_text_with_hint(
            "##number", "The file's number, from 0", self._number, flags
        )
        if imgui.is_key_pressed(imgui.Key.escape):
            editor.panels.sheet = None
        if (entered or enter_pressed()) and not editor.jobs.busy:
            digits = self._number.strip().replace(",", "")
            if not (digits.isdecimal() and len(digits) < 11):
                editor.prompts.note(f"“{self._number}” is not a whole number")
            elif selecting.go_to(editor, self._mode, int(digits)):
                editor.panels.sheet = None


def _help(_: Editor) -> None:
    groups = {"Mouse": _MOUSE}
    for menu in MENUS:
        groups[menu.label] = [
            (each.chords[0], each.label.rstrip("…")) for each in menu.actions() if each.keys
        ]
    columns = max(1, int(imgui.get_content_region_avail().x // em(16.3)))
    share, lines = sum(len(rows) + 2 for rows in groups.values()) / columns, 0
    if not imgui.begin_table("controls", columns, imgui.TableFlags_.sizing_stretch_same):
        return
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(0.2))
    imgui.table_next_column()
    for title, rows in groups.items():
        column = imgui.table_get_column_index()
        if lines + 0.8 * len(rows) > share * (column + 1) and column + 1 < columns:
            imgui.table_next_column()
        lines += len(rows) + 2
        widgets.text(title, theme.ACCENT)
        for keys, label in rows:
            widgets.text(key_text(keys), theme.MUTED)
            imgui.same_line(em(5.9))
            widgets.text(label)
        imgui.dummy((0, em(0.5)))
    imgui.pop_style_var()
    imgui.end_table()
