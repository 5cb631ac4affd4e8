"""The readout of a hit, the crossings of its ray, and how it was found."""

from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.editor.commands import selecting
from viewer.editor.editor import Editor
from viewer.editor.features.lighting import ClickedFeature
from viewer.editor.features.wording import feature_detail, feature_title
from viewer.editor.overlay.hit_rows import value_rows
from viewer.editor.overlay.readout import Scale, hit_rows
from viewer.editor.overlay.values import displayed_value
from viewer.editor.state.cached import Cached
from viewer.editor.state.click import Click
from viewer.picking.elements.selections import selection_count
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.legend.color_bar import swatch
from viewer.ui.panels.bars import action_button
from viewer.ui.widgets import em

if TYPE_CHECKING:
    from viewer.picking.explanation import Explanation

READOUT_WIDTH = 20.5
_PLURALS = {"object": "objects", "face": "faces", "vertex": "vertices"}


def readout(scene: Scene, hit: Hit, rows: list[tuple[str, str]]) -> None:
    widgets.text(hit.object, theme.ACCENT, wrap=True)
    if hit.path != hit.object:
        widgets.text(hit.path if len(hit.path) < 42 else f"…{hit.path[-40:]}", theme.MUTED)
        widgets.tooltip(hit.path)
    numbers = [Scale.of(scene, hit).number(value) for value in hit.point]
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
    with widgets.number_font(1.3):
        for name, colour, number in zip("XYZ", theme.AXES, numbers, strict=True):
            widgets.text(name, colour)
            imgui.same_line(0, em(0.8))
            widgets.text(number.rjust(max(map(len, numbers))))
            imgui.same_line()
            widgets.text(Scale.of(scene).unit or "", theme.MUTED)
    imgui.pop_style_var()
    imgui.dummy((0, 0))
    if (value := displayed_value(scene, hit)) and scene.legend:
        title, text, shown = value
        imgui.separator()
        widgets.text(title, theme.MUTED, wrap=True)
        with widgets.number_font(1.3):
            swatch(scene.legend.colors_of(shown))
            widgets.text(text, wrap=True)
    if values := [row for row in value_rows(scene, hit) if not (value and row[0] == value[0])]:
        imgui.separator()
        longest = max(imgui.calc_text_size(widgets.printable(name)).x for name, *_ in values)
        widgets.number_rows(values, min(max(longest / em() + 0.6, 5.6), READOUT_WIDTH / 2))
    imgui.separator()
    widgets.number_rows(rows)


class HitPanels:
    def __init__(self) -> None:
        self._rows: Cached[list[tuple[str, str]]] = Cached()
        self._count: Cached[int] = Cached()
        self._feature = ClickedFeature()
        self._listed_index = 0

    def draw(self, editor: Editor, column: Column, explanation: "Explanation | None") -> None:
        click = editor.workspace.click
        if click and click.hit:
            with column.panel(f"Hit, on the {click.snap}###hit" if click.snap else "Hit###hit") as unfolded:
                if unfolded:
                    self._hit(
                        editor, click.hit, click.press.camera if click.press else editor.viewport.camera
                    )
        if len(editor.scene.selection) and not (editor.hit and self._selected(editor) == 1):
            self._selection(editor, column)
        if editor.panels.explain:
            with column.panel("Explain") as unfolded:
                if unfolded:
                    _explain(explanation)
        if click and click.crossings[1:]:
            with column.panel(f"{len(click.crossings)} crossings  (Tab)###crossings") as unfolded:
                if unfolded:
                    self._crossings(editor, click, column)

    def _hit(self, editor: Editor, hit: Hit, camera: Camera) -> None:
        if feature := self._feature.of(editor):
            scale = Scale.of(editor.scene, hit)
            widgets.text(feature_title(feature, scale), wrap=True)
            if detail := feature_detail(feature, scale):
                widgets.hint(detail)
        elif self._feature.is_pending:
            widgets.hint("Finding the feature…")
        if feature or self._feature.is_pending:
            imgui.separator()
        start = imgui.get_cursor_pos()
        readout(
            editor.scene,
            hit,
            self._rows.get((editor.workspace.click, camera), lambda: hit_rows(editor.scene, hit, camera)),
        )
        end = imgui.get_cursor_pos()
        imgui.set_cursor_pos((start.x + imgui.get_content_region_avail().x - em(3.4), start.y + em(3.4)))
        action_button(editor, "copy_hit", "copy")
        imgui.same_line(0, em(0.2))
        action_button(editor, "copy_command", "terminal")
        imgui.set_cursor_pos(end)
        imgui.dummy((0, 0))

    def _selected(self, editor: Editor) -> int:
        return self._count.get(
            (editor.scene.selection,), lambda: selection_count(editor.scene, editor.scene.selection)
        )

    def _selection(self, editor: Editor, column: Column) -> None:
        count, mode = self._selected(editor), editor.scene.selection.mode
        with column.panel(
            f"{count:,} {mode if count == 1 else _PLURALS[mode]} selected###selection"
        ) as unfolded:
            buttons = {
                "frame_selection": "expand",
                "isolate": "crosshairs",
                "hide": "eye_slash",
                "copy_selection": "copy",
                "export_selection": "file_export",
            }
            for id, icon in buttons.items() if unfolded else ():
                action_button(editor, id, icon)
                imgui.same_line()

    def _crossings(self, editor: Editor, click: Click, column: Column) -> None:
        scale, hits = Scale.of(editor.scene), click.crossings
        scroll_to, self._listed_index = (
            click.index if click.index != self._listed_index else None,
            click.index,
        )
        for index in widgets.visible_rows("crossings", len(hits), min(column.spare_lines, 8), scroll_to):
            hit = hits[index]
            gap = (
                f"+{scale.length(hit.distance - hits[index - 1].distance)}"
                if index
                else scale.length(hit.distance)
            )
            side = {True: "  ·  in", False: "  ·  out", None: ""}[hit.front]
            if widgets.list_row(index, hit.object + side, index == click.index, gap):
                selecting.step_to(editor, index)


def _explain(explanation: "Explanation | None") -> None:
    if explanation is None:
        widgets.hint("Click to see the ray, and the work that each phase does.")
        return
    widgets.number_rows(
        [
            ("BVH boxes", f"{explanation.boxes_tested:,} tested"),
            ("Broad phase", f"{explanation.spheres_tested:,} of the spheres"),
            ("Narrow phase", f"{explanation.triangles_tested:,} of the triangles"),
            ("Time", f"{explanation.seconds * 1e6:,.1f} µs"),
        ],
        6.6,
    )
    widgets.hint("The ray meets the green spheres and misses the grey ones. Orbit to see it from the side.")
