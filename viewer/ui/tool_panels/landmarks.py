"""The list of landmarks."""

from imgui_bundle import imgui

from viewer.editor.commands.action import Menu
from viewer.editor.commands.actions import ACTIONS, EXPORT_LANDMARKS
from viewer.editor.editor import Editor
from viewer.editor.overlay.readout import Scale
from viewer.editor.tools.landmark import LandmarkTool
from viewer.scene.annotations.anchoring import gap_of
from viewer.scene.annotations.types import Anchor
from viewer.ui import theme, widgets
from viewer.ui.panels.bars import action_button, menu_entries
from viewer.ui.tool_panels.curves import CurveList
from viewer.ui.tool_panels.options import snap_options
from viewer.ui.tool_panels.specimens import SpecimenList
from viewer.ui.widgets import em

_EXPORT_STUDY = Menu("", [action for id, action in ACTIONS.items() if id.startswith("export_study")])


class LandmarkPanel:
    def __init__(self) -> None:
        self._specimens = SpecimenList()
        self._curves = CurveList()
        self._listed_current: int | None = None
        self._draft: tuple[int, str] | None = None
        """The row whose name is being typed, and the text so far."""

    def draw(self, editor: Editor) -> None:
        tool = editor.tools.landmark
        _file_buttons(editor)
        self._specimens.draw(editor)
        landmarks, waiting, current = tool.landmarks, tool.waiting, tool.current
        if plan := tool.active_curve:
            widgets.text(f"Click along: {plan.name}", theme.ACCENT, wrap=True)
        elif waiting is not None:
            widgets.text(f"Click to place: {landmarks[waiting].name}", theme.ACCENT, wrap=True)
        elif not landmarks:
            widgets.hint("Click the model to place a landmark, or load a template of names.")
        elif self._specimens.are_complete:
            if widgets.button("Export the study…", width=-1):
                imgui.open_popup("study")
        elif skipped := [plan.name for plan in editor.data_set.curves if not tool.curves.is_drawn(plan.name)]:
            widgets.hint(f"Skipped: {', '.join(skipped)}. Choose it in the list to draw it.")
        elif editor.data_set.annotating and editor.document.scan:
            widgets.hint("All placed. Page Down goes on.")
        if imgui.begin_popup("study"):
            menu_entries(editor, _EXPORT_STUDY)
            imgui.end_popup()
        scroll_to, self._listed_current = current if current != self._listed_current else None, current
        renaming = False
        for index in widgets.visible_rows("landmarks", len(landmarks), 8, scroll_to):
            anchor = landmarks[index].anchor
            state = "next" if index == waiting and not plan else _state(editor, anchor)
            colour = theme.MUTED if not anchor else theme.WARNING if anchor.detached else theme.TEXT
            if widgets.list_row(index, landmarks[index].name, index == current, state, colour):
                tool.current, renaming = index, imgui.is_mouse_double_clicked(imgui.MouseButton_.left)
        if tool.current is not None:
            self._details(editor, tool, tool.current, renaming)
        self._curves.draw(tool)
        snap_options(editor)

    def _details(self, editor: Editor, tool: LandmarkTool, index: int, renaming: bool) -> None:
        landmark = tool.landmarks[index]
        if landmark.anchor:
            with widgets.number_font():
                widgets.hint(Scale.of(editor.scene).numbers(tool.positions()[index]))
        if renaming:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-4 * (imgui.get_frame_height() + em(0.15)))
        changed, name = imgui.input_text(
            f"##name{index}", landmark.name, imgui.InputTextFlags_.auto_select_all
        )
        widgets.printable(name)
        if changed:
            self._draft = index, name
        if self._draft and not imgui.is_item_active():
            # The click that ends the typing may have chosen another row already.
            if self._draft[0] < len(tool.landmarks):
                tool.rename(*self._draft)
            self._draft = None
        buttons = (
            ("arrow_up", "Move up", lambda: tool.reorder(index, index - 1)),
            ("arrow_down", "Move down", lambda: tool.reorder(index, index + 1)),
            ("rotate_left", "Place again", lambda: tool.lift(index)),
            ("trash", "Delete", tool.delete),
        )
        for icon, tip, command in buttons:
            imgui.same_line(0, em(0.15))
            if widgets.icon_button(icon, tip):
                command()


def _state(editor: Editor, anchor: Anchor | None) -> str:
    if anchor is None:
        return "to place"
    if anchor.object_id is None:
        return "detached" if anchor.detached else "off the model"
    scale, gap = Scale.of(editor.scene), gap_of(editor.scene, anchor)
    return f"gap {gap * scale.factor:.3g} {scale.unit or ''}".rstrip() if gap else ""


def _file_buttons(editor: Editor) -> None:
    for id, icon in (("use_template", "list_check"), ("import_landmarks", "file_import")):
        action_button(editor, id, icon)
        imgui.same_line()
    if widgets.icon_button("file_export", EXPORT_LANDMARKS.label):
        imgui.open_popup("export")
    if imgui.begin_popup("export"):
        menu_entries(editor, EXPORT_LANDMARKS)
        imgui.end_popup()
    imgui.same_line()
    action_button(editor, "save_beside", "floppy_disk")
    imgui.same_line(0, em(2))
    action_button(editor, "previous_model", "backward_step")
    imgui.same_line()
    action_button(editor, "next_model", "forward_step")
