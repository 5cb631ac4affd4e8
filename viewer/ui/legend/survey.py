"""A survey's classes, each with an eye, whatever its points are coloured by."""

from imgui_bundle import imgui

from viewer.editor.commands import coloring
from viewer.editor.editor import Editor
from viewer.editor.overlay.values import CLASS_FIELD, class_text, is_survey
from viewer.editor.surveys import classes
from viewer.picking.hits.hit import Hit
from viewer.scene.events import ElementsHidden, ShapeEvent
from viewer.scene.scene import Scene
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.legend.color_bar import swatch

_MOST_LINES = 10


class SurveyPanel:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._rows: list[classes.SurveyClass] = []
        self._scene: Scene | None = None
        self._revision = -1

    def draw(self, column: Column, pointed_at: Hit | None) -> None:
        scene = self._editor.scene
        if not is_survey(scene):
            self._scene = None
            return
        changes = scene.journal.events_since(self._revision) if scene is self._scene else None
        if changes is None or any(isinstance(each, ShapeEvent | ElementsHidden) for each in changes):
            self._rows = classes.classes_of(scene)
        self._scene, self._revision, rows = scene, scene.journal.revision, self._rows
        if len(rows) < 2 and not (scene.coloring and scene.coloring.field == CLASS_FIELD):
            return
        current = pointed_at.data.get(CLASS_FIELD) if pointed_at else None
        with column.panel("Classes") as unfolded:
            if unfolded:
                imgui.begin_disabled(self._editor.jobs.busy)
                for index in widgets.visible_rows("classes", len(rows), min(column.spare_lines, _MOST_LINES)):
                    self._row(rows[index], rows[index].number == current)
                imgui.end_disabled()

    def _row(self, row: classes.SurveyClass, is_current: bool) -> None:
        editor, legend = self._editor, self._editor.scene.legend
        imgui.push_id(row.number)
        icon, tip = ("eye_slash", "Show") if row.is_hidden else ("eye", "Hide")
        if widgets.icon_button(icon, tip, size=imgui.get_text_line_height()):
            classes.set_hidden(editor, row.number, not row.is_hidden)
        imgui.same_line()
        is_coloring = legend is not None and legend.quantity.field == CLASS_FIELD
        if legend and is_coloring:
            swatch(legend.colors_of(row.number))
        name, share = class_text(editor.scene, CLASS_FIELD, row.number), f"{row.share:.0%}"
        colour = theme.MUTED if row.is_hidden else theme.TEXT
        clicked = widgets.list_row(0, name, is_current, share if row.share > 0.005 else "<1%", colour)
        widgets.tooltip(f"Click to {'select' if is_coloring else 'colour by class'}, right-click to isolate")
        if clicked and is_coloring:
            coloring.select_ranges(editor, [(row.number, row.number)])
        elif clicked:
            coloring.show_field(editor, CLASS_FIELD)
        elif imgui.is_item_clicked(imgui.MouseButton_.right):
            classes.isolate(editor, row.number)
        imgui.pop_id()
