"""The readout of a hit, the selection, and the crossings of the ray."""

from imgui_bundle import imgui

from viewer.editor.commands import selecting
from viewer.editor.editor import Editor
from viewer.editor.features.lighting import ClickedFeature
from viewer.editor.features.wording import feature_detail, feature_title
from viewer.editor.overlay.hit_rows import crossing_text, detail_rows, element_rows, value_rows, vertex_rows
from viewer.editor.overlay.readout import Row, Scale
from viewer.editor.overlay.values import displayed_value
from viewer.editor.state.cached import Cached
from viewer.editor.state.click import Click
from viewer.editor.state.selection import selection_at
from viewer.picking.elements.selections import selection_count
from viewer.picking.hits.hit import Hit
from viewer.scene.scene import Scene
from viewer.ui import theme, widgets
from viewer.ui.layout import RIGHT_WIDTH, Column, Flags
from viewer.ui.legend.color_bar import swatch
from viewer.ui.panels.bars import action_button
from viewer.ui.widgets import em

_PLURALS = {"object": "objects", "face": "faces", "vertex": "vertices"}
_LABEL_WIDTH, _NUMBER_SIZE = 5.2, 0.93
_MOST_CROSSING_LINES = 6
_NARROW_WINDOW = 60
"""In ems. There the crossings begin folded, since they would cover the model."""
_SELECTION_BUTTONS = {
    "frame_selection": "expand",
    "isolate": "crosshairs",
    "hide": "eye_slash",
    "copy_selection": "copy",
    "export_selection": "file_export",
}


def place(scene: Scene, hit: Hit) -> None:
    """What was hit, and where."""
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(0.15))
    widgets.text(hit.object, theme.ACCENT, wrap=True)
    if within := hit.path.rpartition("/")[0] if scene.parents[hit.object_id] >= 0 else "":
        widgets.text(f"in {within if len(within) < 34 else f'…{within[-32:]}'}", theme.MUTED)
        widgets.tooltip(hit.path)
    imgui.pop_style_var()
    scale = Scale.of(scene, hit)
    numbers = [scale.number(value) for value in hit.point]
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
    with widgets.number_font(1.3):
        for name, colour, number in zip("XYZ", theme.AXES, numbers, strict=True):
            widgets.text(name, colour)
            imgui.same_line(0, em(0.8))
            widgets.text(number.rjust(max(map(len, numbers))))
            imgui.same_line()
            widgets.text(scale.unit or "", theme.MUTED)
    imgui.pop_style_var()
    imgui.dummy((0, 0))


def values(scene: Scene, hit: Hit, stored: list[Row]) -> None:
    """The field on display first, and large."""
    if (value := displayed_value(scene, hit)) and scene.legend:
        title, text, shown = value
        imgui.separator()
        widgets.text(title, theme.MUTED, wrap=True)
        with widgets.number_font(1.3):
            swatch(scene.legend.colors_of(shown))
            widgets.text(text, wrap=True)
    row_group([row for row in stored if not (value and row[0] == value[0])])


def row_group(rows: list[Row], parted: bool = True) -> None:
    if not rows:
        return
    if parted:
        imgui.separator()
    longest = max(imgui.calc_text_size(widgets.printable(row[0])).x for row in rows)
    widgets.number_rows(rows, min(max(longest / em() + 0.3, _LABEL_WIDTH), RIGHT_WIDTH / 2), _NUMBER_SIZE)


class HitPanels:
    def __init__(self, feature: ClickedFeature) -> None:
        self._rows: Cached[tuple[list[Row], ...]] = Cached()
        self._count: Cached[int] = Cached()
        self._feature = feature
        self._listed_index = 0
        self._shows_details = False

    def draw(self, editor: Editor, column: Column) -> None:
        click, selected = editor.workspace.click, self._selected(editor)
        if click and click.hit:
            with column.panel("hit", Flags.no_title_bar):
                self._hit(editor, click, click.hit)
        if selected > (1 if editor.hit else 0):
            self._selection(editor, column, selected)

    def draw_crossings(self, editor: Editor, column: Column) -> None:
        click = editor.workspace.click
        if click and click.crossings[1:]:
            title = f"{len(click.crossings)} crossings  (Tab)###crossings"
            is_narrow = imgui.get_io().display_size.x < em(_NARROW_WINDOW)
            imgui.set_next_window_collapsed(is_narrow, imgui.Cond_.first_use_ever)
            with column.panel(title, least_height=5.5) as unfolded:
                if unfolded:
                    self._crossings(editor, click, column)

    def _hit(self, editor: Editor, click: Click, hit: Hit) -> None:
        scene, camera = editor.scene, click.press.camera if click.press else editor.viewport.camera
        stored, vertex, element, details = self._rows.get(
            (click, camera, scene.selection, scene.journal.revision),
            lambda: (
                value_rows(scene, hit),
                _chosen_vertex(scene, click, hit),
                element_rows(scene, hit),
                detail_rows(scene, hit, camera),
            ),
        )
        place(scene, hit)
        self._buttons(editor)
        self._feature_lines(editor, click, hit)
        values(scene, hit, stored)
        row_group(vertex)
        row_group(element)
        row_group(details if self._shows_details else [])

    def _buttons(self, editor: Editor) -> None:
        """In a row at the right of the last coordinate."""
        end, size = imgui.get_cursor_pos(), em(1.4)
        imgui.set_cursor_pos((end.x + imgui.get_content_region_avail().x - size, end.y - 3 * size - em(0.2)))
        imgui.begin_group()
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
        action_button(editor, "copy_hit", "copy", size)
        action_button(editor, "copy_command", "terminal", size)
        tip = "Distance, bearing and local coordinates"
        self._shows_details ^= widgets.icon_button("ellipsis", tip, self._shows_details, size)
        imgui.pop_style_var()
        imgui.end_group()
        imgui.set_cursor_pos((end.x, end.y - imgui.get_style().item_spacing.y))
        imgui.dummy((0, 0))

    def _feature_lines(self, editor: Editor, click: Click, hit: Hit) -> None:
        feature, scale = self._feature.of(editor), Scale.of(editor.scene, hit)
        feature, seconds = self._feature.while_playing(editor) or (feature, None)
        feature = None if feature and feature.kind == "freeform" else feature
        if not (feature or click.snap or self._feature.is_pending):
            return
        imgui.separator()
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(0.15))
        if feature:
            widgets.text(feature_title(feature, scale), wrap=True)
            if detail := feature_detail(feature, scale):
                widgets.hint(detail)
            if seconds is not None:
                widgets.hint(f"As it was at {seconds:.3f} s")
        elif self._feature.is_pending:
            widgets.hint("Finding the feature…")
        if click.snap:
            widgets.hint(f"Snapped to the {click.snap}")
        imgui.pop_style_var()
        imgui.dummy((0, 0))

    def _selected(self, editor: Editor) -> int:
        return self._count.get(
            (editor.scene.selection,), lambda: selection_count(editor.scene, editor.scene.selection)
        )

    def _selection(self, editor: Editor, column: Column, count: int) -> None:
        selection = editor.scene.selection
        noun = selection.mode if count == 1 else _PLURALS[selection.mode]
        with column.panel(f"{count:,} {noun} selected###selection") as unfolded:
            if not unfolded:
                return
            if noun == "vertex":
                row_group(vertex_rows(editor.scene, selection), parted=False)
            for id, icon in _SELECTION_BUTTONS.items():
                action_button(editor, id, icon)
                imgui.same_line()
            imgui.new_line()

    def _crossings(self, editor: Editor, click: Click, column: Column) -> None:
        scene, scale, hits = editor.scene, Scale.of(editor.scene), click.crossings
        scroll_to = click.index if click.index != self._listed_index else None
        self._listed_index = click.index
        lines = min(column.spare_lines, _MOST_CROSSING_LINES)
        for index in widgets.visible_rows("crossings", len(hits), lines, scroll_to):
            hit = hits[index]
            gap = "+" * bool(index) + scale.length(hit.distance - (hits[index - 1].distance if index else 0))
            # The name comes last, since it is what a narrow panel can best cut short.
            text = crossing_text(scene, hit) + f" · {hit.object}" * (len(scene) > 1)
            if widgets.list_row(index, text, index == click.index, gap):
                selecting.step_to(editor, index)
            widgets.tooltip(hit.path)


def _chosen_vertex(scene: Scene, click: Click, hit: Hit) -> list[Row]:
    """The vertex that the click selected, or snapped to."""
    if scene.selection.mode != "vertex" and click.snap != "vertex":
        return []
    vertex = selection_at(scene, hit, "vertex")
    if len(vertex) and click.snap == "vertex":
        return vertex_rows(scene, vertex)[:1]  # Its place is the hit's.
    return vertex_rows(scene, vertex) if len(vertex) and not len(vertex - scene.selection) else []
