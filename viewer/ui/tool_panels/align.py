"""Choosing a scan and its reference, their pairs of points, and the results of aligning and comparing."""

import numpy as np
from imgui_bundle import imgui

from viewer.editor.commands import comparing
from viewer.editor.commands.selecting import toggle_visible
from viewer.editor.editor import Editor
from viewer.editor.overlay.comparison import alignment_rows, comparison_rows, doubt_about
from viewer.editor.overlay.readout import Scale
from viewer.editor.tools.align import AlignTool
from viewer.ui import theme, widgets
from viewer.ui.number_field import typed_number
from viewer.ui.widgets import em

_MOST_PAIR_LINES = 5
_LENGTHS = {"tolerance": "The deviation that passes", "reach": "Leave out points farther than this"}


class AlignPanel:
    def draw(self, editor: Editor) -> None:
        tool = editor.tools.align
        if (roles := tool.roles) is None:
            widgets.hint("Open a scan together with its reference: choose both files, or drop both here.")
            return
        _roles(editor, tool, roles)
        if editor.scene.comparison is None:
            _pairs(editor, tool)
            _alignment(editor, tool)
        self._comparison(editor, tool)

    def _comparison(self, editor: Editor, tool: AlignTool) -> None:
        scale, pair = Scale.of(editor.scene), editor.scene.comparison
        imgui.separator()
        if pair:
            tool.tolerance, tool.reach = pair.tolerance, pair.reach
        for name, tip in _LENGTHS.items():
            _row_label(name.capitalize())
            imgui.set_next_item_width(-1)
            length = getattr(tool, name)
            shown = "" if length is None else f"{length * scale.factor:.6g}"
            typed = typed_number(f"##{name}", shown, "none", editor.prompts.problem, blank=0)
            widgets.tooltip(f"{tip}, in {scale.unit}" if scale.unit else tip)
            if typed is not None:
                setattr(tool, name, abs(typed) / scale.factor or None)
        if pair is None:
            if widgets.button("Compare  (Enter)" if tool.is_aligned else "Compare", width=-1):
                editor.prompts.attempt(tool.compare)
            return
        if (tool.tolerance, tool.reach) != (pair.tolerance, pair.reach):
            editor.prompts.attempt(tool.compare)
        if comparison := editor.deviation.comparison:
            widgets.number_rows(comparison_rows(comparison, scale), 6.2)
            if comparison.count and widgets.button("Go to the worst deviation", width=-1):
                comparing.go_to_worst(editor)
        else:
            widgets.hint("Comparing…")
        if pressed := widgets.button_row(["Export scan…", "End"]):
            (comparing.end_comparison if pressed == "End" else comparing.export_scan)(editor)


def _row_label(text: str) -> None:
    imgui.align_text_to_frame_padding()
    widgets.text(text, theme.MUTED)
    imgui.same_line(em(5.6))


def _roles(editor: Editor, tool: AlignTool, roles: tuple[int, int]) -> None:
    scene = editor.scene
    for side, role in enumerate(("Scan", "Reference")):
        number = roles[side]
        imgui.push_id(role)
        _row_label(role)
        imgui.set_next_item_width(-imgui.get_frame_height() - em(0.15))
        imgui.begin_disabled(scene.comparison is not None)
        if imgui.begin_combo("##model", widgets.label(scene.names[number])):
            for row in widgets.visible_rows("models", len(tool.models), 8):
                if widgets.list_row(row, scene.names[chosen := tool.models[row]], chosen == number):
                    other = number if chosen == roles[1 - side] else roles[1 - side]
                    tool.choose(*((other, chosen) if side else (chosen, other)))
                    imgui.close_current_popup()
            imgui.end_combo()
        imgui.end_disabled()
        imgui.same_line(0, em(0.15))
        is_shown = bool(scene.visible[number])
        if widgets.icon_button("eye" if is_shown else "eye_slash", "Hide" if is_shown else "Show"):
            toggle_visible(editor, number)
        imgui.pop_id()


def _pairs(editor: Editor, tool: AlignTool) -> None:
    if widgets.button("Set side by side", width=-1):
        tool.spread()
    count, residuals, scale = max(map(len, tool.clicks)), tool.residuals(), Scale.of(editor.scene)
    if not count:
        widgets.hint("Click three or more pairs of points, or just align.")
        if len(named := tool.named_pairs()) >= 3 and widgets.button(
            f"Use the {len(named)} shared landmarks", width=-1
        ):
            tool.use_landmarks()
    for index in widgets.visible_rows("pairs", count, _MOST_PAIR_LINES):
        imgui.push_id(index)
        dropped = widgets.icon_button("trash", "Drop this pair", size=imgui.get_text_line_height())
        imgui.same_line()
        detail, is_worst = "" if index < min(map(len, tool.clicks)) else "needs its match", False
        if residuals is not None and index < len(residuals):
            detail = scale.length(residuals[index])
            is_worst = len(residuals) > 3 and residuals[index] == residuals.max() > 1.5 * np.median(residuals)
        widgets.list_row(index, f"Pair {index + 1}", False, detail, theme.WARNING if is_worst else theme.TEXT)
        imgui.pop_id()
        if dropped:
            tool.drop_pair(index)
    _, tool.best_fit = imgui.checkbox("Best fit", tool.best_fit)
    widgets.tooltip("After the pairs, fit the whole surfaces")
    imgui.same_line(0, em(1))
    _, tool.scale = imgui.checkbox("Scale", tool.scale)


def _alignment(editor: Editor, tool: AlignTool) -> None:
    if widgets.button("Align" if tool.is_aligned else "Align  (Enter)", width=-1):
        editor.prompts.attempt(tool.align)
    if (result := tool.result) is None:
        return
    widgets.number_rows(alignment_rows(result, Scale.of(editor.scene)), 6.2)
    if doubt := doubt_about(result):
        widgets.text(doubt, theme.WARNING, wrap=True)
    pressed = widgets.button_row(["Copy matrix", "Export scan…"])
    if pressed:
        (comparing.copy_matrix if pressed == "Copy matrix" else comparing.export_scan)(editor)
