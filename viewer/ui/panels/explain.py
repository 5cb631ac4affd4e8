"""How the last click was answered."""

from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.overlay.explaining import Step, steps_of
from viewer.editor.state.cached import Cached
from viewer.ui import theme, widgets
from viewer.ui.layout import Column

if TYPE_CHECKING:
    from viewer.picking.explanation import Explanation


class ExplainPanel:
    def __init__(self) -> None:
        self._steps: Cached[list[Step]] = Cached()

    def draw(self, editor: Editor, column: Column, explanation: "Explanation | None") -> None:
        if not editor.panels.explain:
            return
        with column.panel("Explain  (E)###explain") as unfolded:
            if unfolded and explanation:
                self._contents(editor, explanation)
            elif unfolded:
                widgets.hint("Click to see the ray, and its numbers in each test.")

    def _contents(self, editor: Editor, explanation: "Explanation") -> None:
        hit = editor.hit
        for step in self._steps.get(
            (explanation.origin, explanation.direction, hit), lambda: steps_of(editor.scene, explanation, hit)
        ):
            imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 1)
            widgets.text(step.title, theme.ACCENT, wrap=True)
            widgets.hint(step.formula)
            imgui.pop_style_var()
            widgets.number_rows(step.rows, 1.1, size=0.93)
            imgui.separator()
        if hit and hit.kind in ("point", "line"):
            widgets.hint(f"A {hit.kind} has no surface to meet. It is hit where it is drawn over the pixel.")
        widgets.hint(
            f"Tested {explanation.boxes_tested:,} BVH boxes, {explanation.spheres_tested:,} of the spheres "
            f"and {explanation.triangles_tested:,} of the triangles in {explanation.seconds * 1e6:,.1f} µs. "
            "Orbit to see the ray, which meets the green spheres."
        )
