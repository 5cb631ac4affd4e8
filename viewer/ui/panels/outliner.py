"""The list of objects."""

import numpy as np
from imgui_bundle import imgui

from viewer.editor.commands import selecting
from viewer.editor.editor import Editor
from viewer.editor.input.gestures import Modifiers
from viewer.editor.state.panels import ContextRequest
from viewer.editor.state.selection import select
from viewer.scene.selection import Selection
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.panels.bars import action_button
from viewer.ui.widgets import em

_DEEPEST_INDENT = 8


def outliner(editor: Editor, column: Column) -> None:
    outline = editor.workspace.outline
    if editor.panels.search_wanted:
        imgui.set_next_window_collapsed(False)
    with column.panel("Objects") as unfolded:
        if not unfolded:
            return
        _search_row(editor)
        rows, scroll_to, outline.scroll_to = outline.rows, outline.scroll_to, None
        for index in widgets.visible_rows("objects", len(rows), column.spare_lines, scroll_to):
            _row(editor, rows[index])
        if not rows:
            widgets.hint("No name matches." if outline.query else "The scene is empty.")


def _search_row(editor: Editor) -> None:
    outline = editor.workspace.outline
    if editor.panels.search_wanted and not imgui.is_window_appearing():
        imgui.set_keyboard_focus_here()
        editor.panels.search_wanted = False
    imgui.set_next_item_width(-3 * (imgui.get_frame_height() + em(0.15)))
    entered, query = imgui.input_text_with_hint(
        "##search", "Search", widgets.printable(outline.query), imgui.InputTextFlags_.enter_returns_true
    )
    if query != outline.query:
        outline.search(query)
    if entered and query.strip():
        select(editor.workspace, Selection.of("object", editor.scene.with_descendants(outline.rows)))
        editor.workspace.click = None
    for id, icon in (
        ("hide", "eye_slash"),
        ("isolate", "crosshairs"),
        ("show_all", "eye"),
    ):
        imgui.same_line(0, em(0.15))
        action_button(editor, id, icon)


def _row(editor: Editor, number: int) -> None:
    """The whole row is one item: where it is clicked decides between folding, selecting and hiding."""
    scene, outline, io = editor.scene, editor.workspace.outline, imgui.get_io()
    start, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    searching, selected = bool(outline.query.strip()), editor.scene.selection.objects
    at = np.searchsorted(selected, number)
    clicked = widgets.list_row(number, "", bool(at < len(selected) and selected[at] == number))
    folds = bool(scene.children_of(number)) and not searching
    fold_at = start.x + (0 if searching else em(0.7) * min(scene.depths[number], _DEEPEST_INDENT))
    name_at, eye_at = fold_at + em(1.0), start.x + width - em(1.4)
    draw, muted = imgui.get_window_draw_list(), theme.packed(theme.MUTED)
    if folds:
        draw.add_text(
            (fold_at, start.y),
            muted,
            widgets.icon("caret_down" if number in outline.unfolded else "caret_right"),
        )
    name = widgets.printable(scene.names[number]).replace("\n", " ")
    draw.push_clip_rect(start, (eye_at - em(0.2), start.y + em(1.3)), True)
    draw.add_text((name_at, start.y), theme.packed(theme.TEXT, 1 if scene.shown[number] else 0.4), name)
    draw.pop_clip_rect()
    if imgui.is_item_hovered() or not scene.visible[number]:
        draw.add_text((eye_at, start.y), muted, widgets.icon("eye" if scene.visible[number] else "eye_slash"))
    if imgui.is_item_hovered() and (searching or name_at + imgui.calc_text_size(name).x > eye_at):
        widgets.tooltip(scene.paths[number])
    if imgui.is_item_hovered() and imgui.is_mouse_released(imgui.MouseButton_.right) and not editor.jobs.busy:
        if number not in selected:
            selecting.select_object(editor, number)
        editor.panels.context = ContextRequest(None)
    if not clicked or editor.jobs.busy:
        return
    if io.mouse_pos.x >= eye_at:
        selecting.toggle_visible(editor, number)
    elif folds and io.mouse_pos.x < name_at:
        outline.toggle(number)
    else:
        selecting.select_object(editor, number, Modifiers(io.key_shift, io.key_ctrl))
        if imgui.is_mouse_double_clicked(imgui.MouseButton_.left):
            selecting.frame(editor)
