"""The curves, under the list of landmarks."""

from dataclasses import replace

from imgui_bundle import imgui

from viewer.editor.tools.landmark import LandmarkTool
from viewer.scene.curves.plans import MOST_SEMILANDMARKS, CurvePlan
from viewer.ui import theme, widgets
from viewer.ui.widgets import em

_NEW = {"Open curve": False, "Closed curve": True}


class CurveList:
    def __init__(self) -> None:
        self._draft: tuple[str, CurvePlan] | None = None
        """The curve whose settings are being typed, and those so far."""

    def draw(self, tool: LandmarkTool) -> None:
        curves, active = tool.curves, tool.active_curve
        plans = list(curves.plans.values())
        imgui.separator()
        for row in widgets.visible_rows("curves", len(plans), 4):
            plan = plans[row]
            is_drawn = curves.is_drawn(plan.name)
            state = f"{plan.semilandmarks} points" if is_drawn else "to draw"
            state = "drawing" if active and active.name == plan.name else state
            colour = theme.TEXT if is_drawn else theme.MUTED
            if widgets.list_row(row, plan.name, plan.name == curves.chosen, state, colour):
                tool.choose_curve(plan.name)
        if curves.chosen in curves.plans:
            self._settings(tool, curves.plans[curves.chosen])
        if tool.active_curve:
            if widgets.button_row(["Finish the curve (Enter)"]):
                tool.confirm()
        elif pressed := widgets.button_row(_NEW):
            tool.current = None
            curves.begin(_NEW[pressed])

    def _settings(self, tool: LandmarkTool, plan: CurvePlan) -> None:
        curves, button = tool.curves, imgui.get_frame_height() + em(0.15)
        typed = self._draft[1] if self._draft and self._draft[0] == plan.name else plan
        # A template's curve is the same on every specimen.
        imgui.begin_disabled(tool.data_set.is_template_chosen and plan in tool.data_set.curves)
        imgui.set_next_item_width(-3 * button - em(3.15))
        renamed, name = imgui.input_text("##curve", plan.name, imgui.InputTextFlags_.auto_select_all)
        widgets.printable(name)
        is_typing = imgui.is_item_active()
        imgui.same_line(0, em(0.15))
        imgui.set_next_item_width(em(3))
        counted, count = imgui.input_int("##semilandmarks", plan.semilandmarks, 0)
        is_typing |= imgui.is_item_active()
        widgets.tooltip("Evenly spaced semilandmarks")
        if renamed:
            self._draft = plan.name, replace(typed, name=name.strip())
        elif counted:
            self._draft = plan.name, replace(typed, semilandmarks=min(max(count, 2), MOST_SEMILANDMARKS))
        imgui.same_line(0, em(0.15))
        if widgets.icon_button("circle_notch", "Closed", active=plan.closed):
            curves.change(plan.name, replace(plan, closed=not plan.closed))
        imgui.end_disabled()
        for icon, tip, command in (
            ("plus", "Add points", curves.resume),
            ("trash", "Delete curve", curves.remove),
        ):
            imgui.same_line(0, em(0.15))
            if widgets.icon_button(icon, tip):
                command(plan.name)
        if self._draft and not is_typing:
            if self._draft[0] in curves.plans:
                curves.change(*self._draft)
            self._draft = None
