"""The legend in the window: choosing the field, its limits, and ranges or classes to hide or select."""

import math
from functools import partial

import numpy as np
from imgui_bundle import imgui

from viewer.editor.commands import coloring as commands
from viewer.editor.editor import Editor
from viewer.editor.overlay.values import CLASS_FIELD, class_text, is_survey, scale_text
from viewer.scene.fields.catalog import AXES
from viewer.scene.fields.coloring import LABELS, Range
from viewer.scene.fields.colormaps import OFFERED
from viewer.scene.fields.legend import Legend
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.legend import color_bar as bar
from viewer.ui.number_field import typed_number
from viewer.ui.widgets import em

_MOST_COMPONENTS = 16
_MOST_CLASS_LINES = 10


class LegendPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._marked: Range | None = None
        """The range that was dragged out on the histogram."""
        self._marked_on: object = None
        self._drag: tuple[bar.ValueAxis, float] | None = None
        """The axis, which must hold still under a drag, and the value at the end that is not moving."""

    def draw(self, column: Column, pointed_at: float | None) -> None:
        scene = self._editor.scene
        if not (scene.fields or scene.coloring):
            return
        with column.panel("Colour by  (J)###legend") as unfolded:
            if not unfolded:
                return
            self._field_choice()
            if (legend := scene.legend) is None:
                return
            if legend.quantity != self._marked_on:
                self._marked, self._marked_on = None, legend.quantity
            if legend.classes is None:
                self._scale(legend, pointed_at)
            elif not (is_survey(scene) and legend.quantity.field == CLASS_FIELD):  # It has its own list.
                self._classes(legend, column, pointed_at)
            bar.special_colors(legend)
            self._map_choice(legend)
            if legend.coloring.hidden and widgets.button("Show the hidden values", width=-1):
                commands.adjust(self._editor, hidden=())

    def _field_choice(self) -> None:
        scene = self._editor.scene
        legend, own = scene.legend, "The model's colours"
        imgui.set_next_item_width(-1)
        if not imgui.begin_combo(
            "##field", widgets.label(legend.title if legend else own), imgui.ComboFlags_.height_large
        ):
            return
        choices: list[tuple[str, str | None, int | None]] = [(own, None, None)]
        for name, field in scene.fields.items():
            choices.append((name if field.width == 1 else f"|{name}|", name, None))
            if 1 < field.width <= _MOST_COMPONENTS:
                choices += [(f"    {name}[{index}]", name, index) for index in range(field.width)]
        choices += [(f"{axis} coordinate", axis, None) for axis in AXES if axis not in scene.fields]
        current = (legend.coloring.field, legend.coloring.component) if legend else (None, None)
        for index, (text, chosen, component) in enumerate(choices):
            if imgui.selectable(f"{widgets.label(text)}##{index}", (chosen, component) == current)[0]:
                commands.show_field(self._editor, chosen, component)
        imgui.end_combo()

    def _scale(self, legend: Legend, pointed_at: float | None) -> None:
        editor, axis = self._editor, self._drag[0] if self._drag else bar.ValueAxis.around(legend)
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(bar.GAP))
        bar.histogram(legend, axis, self._marked)
        self._drag_range(axis)
        imgui.pop_style_var()
        bar.color_bar(legend, axis, handles=True, pointed_at=pointed_at)
        self._drag_limit(legend, axis)
        if typed := self._range_fields("limits", legend.limits, axis):
            editor.prompts.attempt(partial(commands.adjust, editor, limits=typed))
        if self._marked:
            self._marked_range(self._marked, axis)
        summary = legend.summary
        imgui.begin_disabled(editor.jobs.busy)
        for largest, word, value in ((True, "largest", summary.maximum), (False, "least", summary.minimum)):
            label, text = (
                f"{widgets.icon('crosshairs')}  Go to the {word}",
                scale_text(value, summary.maximum - summary.minimum),
            )
            if widgets.list_row(int(largest), label, False, text):
                commands.go_to_extreme(editor, largest)
            widgets.tooltip("Among what is shown")
        imgui.end_disabled()

    def _drag_range(self, axis: bar.ValueAxis) -> None:
        value = _value_under_mouse("histogram", axis, em(bar.HISTOGRAM_HEIGHT))
        if imgui.is_item_activated():
            self._drag = axis, value
        if imgui.is_item_active() and self._drag:
            low, high = sorted((self._drag[1], value))
            # A drag to an edge takes the outliers beyond it too.
            ends = -math.inf if low <= axis.low else low, math.inf if high >= axis.high else high
            self._marked = ends if low < high else None
        else:
            widgets.tooltip("Drag to mark a range, to select or hide it")
        if imgui.is_item_deactivated():
            self._drag = None

    def _drag_limit(self, legend: Legend, axis: bar.ValueAxis) -> None:
        value = _value_under_mouse("bar", axis, em(bar.BAR_HEIGHT))
        if imgui.is_item_activated():
            share = axis.share_of(value)
            self._drag = axis, max(legend.limits, key=lambda limit: abs(axis.share_of(limit) - share))
        if imgui.is_item_active() and self._drag:
            limits = tuple(sorted((self._drag[1], value)))
            if limits[0] < limits[1] and limits != legend.limits:
                commands.adjust(self._editor, limits=limits, colormap=legend.colormap)
        else:
            widgets.tooltip("Drag a limit")
        if imgui.is_item_deactivated():
            self._drag = None

    def _marked_range(self, marked: Range, axis: bar.ValueAxis) -> None:
        editor = self._editor
        imgui.separator_text("Marked range")
        if typed := self._range_fields("marked", marked, axis):
            self._marked = marked = min(typed), max(typed)
        pressed = widgets.button_row(["Select", "Hide", "Isolate"])
        imgui.separator()
        if pressed == "Select" and not editor.jobs.busy:
            commands.select_ranges(editor, [marked])
        elif pressed in ("Hide", "Isolate"):
            (commands.hide if pressed == "Hide" else commands.isolate)(editor, marked)
            self._marked = None

    def _range_fields(self, name: str, values: Range, axis: bar.ValueAxis) -> Range | None:
        """Two fields side by side. Returns the range once a number is typed in either."""
        typed, width = (
            list(values),
            (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x) / 2,
        )
        for side, value in enumerate(values):
            if side:
                imgui.same_line()
            imgui.set_next_item_width(width)
            shown = axis.text(value) if math.isfinite(value) else ""
            hint = ("lowest", "highest")[side]
            number = typed_number(f"##{name}{side}", shown, hint, self._editor.prompts.problem)
            typed[side] = value if number is None else number
        return (typed[0], typed[1]) if tuple(typed) != values else None

    def _classes(self, legend: Legend, column: Column, pointed_at: float | None) -> None:
        editor, classes, sample = self._editor, legend.summary.classes, legend.summary.sample
        lines = min(column.spare_lines - 4, _MOST_CLASS_LINES)
        for index in widgets.visible_rows("classes", len(classes), lines):
            value, line = float(classes[index]), imgui.get_text_line_height()
            is_hidden = bool(legend.is_hidden(value))
            imgui.push_id(index)
            if widgets.icon_button(
                "eye_slash" if is_hidden else "eye", "Show" if is_hidden else "Hide", size=line
            ):
                commands.toggle_class(editor, value)
            imgui.same_line()
            bar.swatch(legend.colors_of(value))
            share = (np.searchsorted(sample, value, "right") - np.searchsorted(sample, value)) / len(sample)
            name, detail = class_text(editor.scene, legend.quantity.field, value), f"{share:.0%}"
            colour = theme.MUTED if is_hidden else theme.TEXT
            clicked = widgets.list_row(
                index, name, value == pointed_at, detail if share > 0.005 else "<1%", colour
            )
            widgets.tooltip("Click to select, right-click to isolate")
            if clicked and not editor.jobs.busy:
                commands.select_ranges(editor, [(value, value)])
            elif imgui.is_item_clicked(imgui.MouseButton_.right):
                commands.isolate(editor, (value, value))
            imgui.pop_id()

    def _map_choice(self, legend: Legend) -> None:
        editor, coloring, spacing = self._editor, legend.coloring, imgui.get_style().item_spacing.x
        imgui.set_next_item_width(-(em(2.6) + imgui.get_frame_height() + 2 * spacing))
        if imgui.begin_combo("##map", widgets.label(legend.colormap), imgui.ComboFlags_.height_large):
            for name in (*OFFERED, LABELS) if legend.summary.whole_numbers else OFFERED:
                if imgui.selectable(name, name == legend.colormap)[0]:
                    commands.adjust(editor, colormap=name)
            imgui.end_combo()
        imgui.same_line()
        can_be_log = legend.classes is None and legend.summary.maximum > 0
        if widgets.button("Log", legend.log, em(2.6), enabled=can_be_log or legend.log):
            commands.set_log(editor, not legend.log)
        imgui.same_line()
        is_adjusted = bool(coloring.limits or coloring.colormap or coloring.log)
        if widgets.icon_button("rotate_left", "The default limits and map", enabled=is_adjusted):
            commands.adjust(editor, limits=None, colormap=None, log=False)


def _value_under_mouse(name: str, axis: bar.ValueAxis, height: float) -> float:
    """Makes the item that takes the mouse. The value is rounded as it is shown."""
    left, width = imgui.get_cursor_screen_pos().x, imgui.get_content_region_avail().x
    imgui.invisible_button(name, (width, height))
    share = (imgui.get_io().mouse_pos.x - left) / width
    return (
        axis.low
        if share <= 0
        else axis.high
        if share >= 1
        else float(axis.text(float(axis.values_at(share))))
    )
