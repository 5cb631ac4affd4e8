"""The menu bar, the toolbar and the status line."""

import sys

import numpy as np
from imgui_bundle import imgui

from viewer.editor.commands.action import Action, Menu
from viewer.editor.commands.actions import ACTIONS, MENUS
from viewer.editor.commands.dispatch import perform
from viewer.editor.editor import Editor
from viewer.editor.overlay.contents import Hover
from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.values import displayed_value
from viewer.geometry.colors import as_rgba
from viewer.ui import theme, widgets
from viewer.ui.layout import Flags, PanelLayout
from viewer.ui.widgets import em

_TOOLBAR_ORDER = ("Tools", "Select", "View")


def key_text(keys: str) -> str:
    return keys.replace("Ctrl", "Cmd") if sys.platform == "darwin" else keys


def action_button(editor: Editor, id: str, icon: str = "", size: float = 0) -> None:
    """A button for an entry of the action table."""
    action = ACTIONS[id]
    label = action.label
    tip = f"{label.rstrip('…')}  ({key_text(action.chords[0])})" if action.keys else label.rstrip("…")
    checked = bool(action.checked and action.checked(editor))
    if widgets.icon_button(icon or action.icon, tip, checked, size, action.available(editor)):
        perform(editor, action)


def menu_bar(editor: Editor, layout: PanelLayout) -> None:
    if imgui.begin_main_menu_bar():
        layout.cover_window("menu")
        for menu in MENUS:
            submenu(editor, menu)
        if imgui.menu_item(f"{widgets.icon('magnifying_glass')}###search", "", False)[0]:
            perform(editor, ACTIONS["find_command"])
        widgets.tooltip(key_text("Find a command  (Ctrl+P)"))
        title = "  •  ".join([editor.document.title, *_reminders(editor)])
        right = imgui.get_window_width() - imgui.calc_text_size(widgets.printable(title)).x - em(0.8)
        imgui.set_cursor_pos_x(max(right, imgui.get_cursor_pos_x() + em()))
        widgets.text(title if editor.document.opened or len(editor.scene) else "", theme.MUTED)
        imgui.end_main_menu_bar()


def _reminders(editor: Editor) -> list[str]:
    """What makes the view differ from the file, and is easily forgotten."""
    scene = editor.scene
    hidden, sections = len(scene) - int(np.count_nonzero(scene.shown)), len(scene.sections)
    facts = {
        f"{hidden:,} hidden": hidden,
        f"{sections} section{'s' * (sections > 1)}": sections,
        "values hidden": scene.coloring and scene.coloring.hidden,
        "back faces culled": scene.cull_backfaces,
        "unsaved": editor.document.unsaved,
    }
    return [text for text, holds in facts.items() if holds]


def submenu(editor: Editor, menu: Menu) -> None:
    if imgui.begin_menu(menu.label):
        menu_entries(editor, menu)
        imgui.end_menu()


def menu_entries(editor: Editor, menu: Menu) -> None:
    entries = menu.entries_now(editor)
    for entry in entries:
        if isinstance(entry, Menu):
            submenu(editor, entry)
        elif entry:
            _menu_item(editor, entry)
        else:
            imgui.separator()
    if not entries:
        widgets.text("None", theme.MUTED)


def _menu_item(editor: Editor, action: Action) -> None:
    label = widgets.label(action.label)
    checked = bool(action.checked and action.checked(editor))
    if action.swatch:
        widgets.swatch(as_rgba(action.swatch))
    if imgui.menu_item(label, key_text(action.keys.split(", ")[0]), checked, action.available(editor))[0]:
        perform(editor, action)


def toolbar(editor: Editor, layout: PanelLayout, left: float, top: float, bottom: float) -> float:
    """Returns its right edge."""
    menus = {menu.label: menu for menu in MENUS}
    count = sum(bool(action.icon) for name in _TOOLBAR_ORDER for action in menus[name].actions())
    size = min(em(1.9), (bottom - top - em(1.2)) // count - em(0.15))
    imgui.push_style_var(imgui.StyleVar_.window_padding, (em(0.25), em(0.25)))
    imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, em(0.15)))
    with layout.window("toolbar", (left, top), flags=Flags.no_decoration | Flags.always_auto_resize):
        imgui.pop_style_var()
        for name in _TOOLBAR_ORDER:
            if name != _TOOLBAR_ORDER[0]:
                imgui.separator()
            imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, em(0.15)))
            imgui.push_style_var(imgui.StyleVar_.window_padding, (em(0.6), em(0.4)))
            for action in menus[name].actions():
                if action.icon:
                    action_button(editor, action.id, size=size)
            imgui.pop_style_var(2)
    imgui.pop_style_var()
    return left + size + 2 * em(0.25)


def status_line(editor: Editor, layout: PanelLayout, hover: Hover) -> None:
    display, height = imgui.get_io().display_size, imgui.get_frame_height()
    imgui.set_next_window_size((display.x, height))
    with layout.window("status", (0, display.y - height), flags=Flags.no_decoration | Flags.no_background):
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect_full_screen()
        draw.add_rect_filled((0, display.y - height), display, theme.packed(theme.BAR))
        _status_text(
            editor, hover, display.x - em(0.7), display.y - height + imgui.get_style().frame_padding.y
        )
        draw.pop_clip_rect()


def _status_text(editor: Editor, hover: Hover, right: float, baseline: float) -> None:
    draw = imgui.get_window_draw_list()
    if hit := hover.hit:
        coordinates, name = Scale.of(editor.scene, hit).numbers(hit.point), widgets.printable(hit.object[:40])
        with widgets.number_font():
            right -= imgui.calc_text_size(coordinates).x
            draw.add_text((right, baseline), theme.packed(theme.TEXT), coordinates)
        if value := displayed_value(editor.scene, hit):
            reading = widgets.printable(f"{value[0][:40]} = {value[1]}")
            right -= imgui.calc_text_size(reading).x + em(1.2)
            draw.add_text((right, baseline), theme.packed(theme.ACCENT), reading)
        right -= imgui.calc_text_size(name).x + em(0.8)
        draw.add_text((right, baseline), theme.packed(theme.ROLES["hover"]), name)
    left = em(0.7)
    hint = editor.pointer.flight.hint or editor.tools.current.hint
    for part in widgets.printable(key_text(hint)).split("    "):
        width = imgui.calc_text_size(part).x
        if left + width > right - em():
            break
        draw.add_text((left, baseline), theme.packed(theme.MUTED), part)
        left += width + em(1.4)
