"""Typed moves, rotations and scales."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.overlay.readout import Scale
from viewer.editor.tools.move import AxisSource, MoveTool
from viewer.ui import theme, widgets
from viewer.ui.number_field import read_number
from viewer.ui.tool_panels.options import snap_options
from viewer.ui.widgets import em

_AXES: dict[str, AxisSource] = {"X": "x", "Y": "y", "Z": "z", "Normal": "normal", "Two points": "line"}
_BLANKS = {"move": "0", "rotate": "0", "scale": "1"}


class MovePanel:
    def __init__(self) -> None:
        self._typed: dict[str, str] = {}

    def draw(self, editor: Editor) -> None:
        tool = editor.tools.move
        if (centre := tool.centre()) is None:
            widgets.hint(f"Select the objects to {tool.operation}.")
            return
        with widgets.number_font():
            widgets.hint(f"at {Scale.of(editor.scene).numbers(centre)}")
        if tool.operation == "rotate":
            self._rotation(editor, tool)
        else:
            self._fields(
                editor, tool, ["X", "Y", "Z"] if tool.operation == "move" else ["X", "Y", "Z", "All"]
            )

    def _rotation(self, editor: Editor, tool: MoveTool) -> None:
        active = [label for label, source in _AXES.items() if source == tool.axis_source]
        for labels in (list(_AXES)[:3], list(_AXES)[3:]):
            if pressed := widgets.button_row(labels, active):
                tool.axis_source, tool.axis_hits = _AXES[pressed], ()
                if pressed == "Normal" and editor.hit:
                    tool.axis_hits = (editor.hit,)
        if tool.axis() is None:
            widgets.text(tool.hint, theme.ACCENT, wrap=True)
        else:
            imgui.set_next_item_width(-1)
            changed, degrees = imgui.slider_float(
                "##angle", tool.degrees if tool.in_progress else 0, -180, 180, "%.0f°"
            )
            if changed:
                tool.preview_rotation(degrees)
            if imgui.is_item_deactivated():
                editor.history.commit()
            self._fields(editor, tool, ["Angle"])
        if tool.snaps:
            snap_options(editor)

    def _fields(self, editor: Editor, tool: MoveTool, names: list[str]) -> None:
        blank, entered = _BLANKS[tool.operation], False
        keys = [f"{tool.operation} {name}" for name in names]
        for name, key in zip(names, keys, strict=True):
            imgui.align_text_to_frame_padding()
            widgets.text(name, theme.AXES["XYZ".index(name)] if len(name) == 1 else theme.MUTED)
            imgui.same_line(em(3.6))
            imgui.set_next_item_width(-1)
            flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
            done, self._typed[key] = imgui.input_text_with_hint(
                f"##{key}", blank, self._typed.get(key, ""), flags
            )
            entered |= done
        if widgets.button_row([f"{tool.operation.title()} by this"]) or entered:
            texts = [self._typed[key].strip() or blank for key in keys]
            try:
                numbers = [read_number(text) for text in texts]
            except ValueError as error:
                editor.prompts.note(str(error))
            else:
                tool.apply_typed(numbers)
                self._typed.clear()
