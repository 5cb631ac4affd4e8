"""The models of the folder, with what each still lacks."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.files import data_set
from viewer.editor.state.cached import Cached
from viewer.ui import theme, widgets

_MOST_NAMED = 12


class SpecimenList:
    def __init__(self) -> None:
        self._rows: Cached[list[data_set.SpecimenRow]] = Cached()
        self._listed_scan: object = None
        self.are_complete = False

    def draw(self, editor: Editor) -> None:
        data_set.keep_listed(editor)
        state, scan = editor.data_set, editor.document.scan
        self.are_complete = False
        if scan is None or not (progress := state.progress(scan)):
            return
        rows = self._rows.get(
            (state.specimens, tuple(state.template), scan, editor.scene.landmarks, editor.scene.measurements),
            lambda: data_set.specimen_rows(editor),
        )
        complete = sum(row.is_complete for row in rows)
        self.are_complete = complete == len(rows)
        imgui.set_next_item_open(state.annotating, imgui.Cond_.appearing)
        flags = imgui.TreeNodeFlags_.no_tree_push_on_open | imgui.TreeNodeFlags_.span_avail_width
        if not imgui.tree_node_ex(f"Specimen {progress}, {complete} complete###specimens", flags):
            return
        current = [row.path for row in rows].index(scan)
        scroll_to, self._listed_scan = current if scan != self._listed_scan else None, scan
        for index in widgets.visible_rows("specimens", len(rows), 6, scroll_to):
            row = rows[index]
            colour = theme.WARNING if row.problem else theme.TEXT if row.is_begun else theme.MUTED
            clicked = widgets.list_row(index, row.path.name, index == current, _summary(row), colour)
            if row.problem or row.lacks:
                more = "\n…" if row.lacks[_MOST_NAMED:] else ""
                widgets.tooltip(
                    row.problem or "\n".join(["Still to place:", *row.lacks[:_MOST_NAMED]]) + more
                )
            if clicked and index != current and not editor.jobs.busy:
                data_set.go_to(editor, row.path)
        imgui.separator()


def _summary(row: data_set.SpecimenRow) -> str:
    if row.problem:
        return "unreadable"
    if not row.is_begun:
        return "not begun"
    if len(row.lacks) == 1 and row.lacks[0].isascii() and len(row.lacks[0]) <= 14:
        return f"lacks “{row.lacks[0]}”"
    return f"lacks {len(row.lacks)}" if row.lacks else "complete"
