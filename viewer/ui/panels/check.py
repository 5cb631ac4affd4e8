"""The mesh check's findings: a row for each kind, and buttons that step through them."""

from imgui_bundle import imgui

from viewer.editor.checking import visiting
from viewer.editor.editor import Editor
from viewer.scene.faults.kinds import FAULT_KINDS
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.panels.bars import action_button


def check_panel(editor: Editor, column: Column) -> None:
    check = editor.mesh_check
    if not check.is_on:
        return
    with column.panel("Mesh check") as unfolded:
        if not unfolded:
            return
        imgui.begin_disabled(editor.jobs.busy)
        if visiting.has_findings(editor):
            for kind, findings in check.findings.items():
                if findings.face_count:
                    _kind_row(editor, kind, findings.face_count)
            imgui.separator()
            _stepper(editor)
        elif check.is_running:
            widgets.hint("Checking…")
        elif check.findings:
            widgets.text("No faults found" if check.meshes else "There are no faces to check")
        if check.is_outdated:
            widgets.hint("The model has changed since.")
        again = check.is_outdated or not (check.findings or check.is_running)
        buttons = {"Check again": check.run} if again else {}
        if check.visited:
            kind = check.visited[0]
            buttons["Select all"] = lambda: visiting.select_kind(editor, kind)
        buttons["Close"] = check.toggle
        if pressed := widgets.button_row(buttons):
            editor.prompts.attempt(buttons[pressed])
        imgui.end_disabled()


def _kind_row(editor: Editor, kind: str, count: int) -> None:
    check, (label, meaning, color) = editor.mesh_check, FAULT_KINDS[kind]
    is_colored, side = kind not in check.uncolored, imgui.get_text_line_height()
    flags = imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.no_drag_drop
    swatch = (*color, 1.0) if is_colored else theme.rgba(theme.PANEL)
    if imgui.color_button(f"##{kind}", swatch, flags, (side, side)):
        check.toggle_color(kind)
    widgets.tooltip("Stop colouring these" if is_colored else "Colour these")
    imgui.same_line()
    is_current = check.visited is not None and check.visited[0] == kind
    key, colour = list(FAULT_KINDS).index(kind), theme.TEXT if is_colored else theme.MUTED
    if widgets.list_row(key, label, is_current, _faces(count), colour):
        editor.prompts.attempt(lambda: visiting.visit(editor, kind))
    widgets.tooltip(meaning)


def _stepper(editor: Editor) -> None:
    action_button(editor, "previous_fault", "chevron_left")
    imgui.same_line()
    action_button(editor, "next_fault", "chevron_right")
    imgui.same_line()
    imgui.align_text_to_frame_padding()
    if editor.mesh_check.visited is None:
        widgets.text("Go to each in turn", theme.MUTED)
        return
    kind, index, place = editor.mesh_check.visited
    places = editor.mesh_check.findings[kind].place_count
    widgets.text(f"{index + 1:,} of {places:,}: {_faces(place.face_count)}", wrap=True)


def _faces(count: int) -> str:
    return f"{count:,} face{'s' * (count != 1)}"
