"""The legend in a picture, where nothing can be clicked."""

from imgui_bundle import imgui

from viewer.editor.overlay.values import class_text
from viewer.scene.scene import Scene
from viewer.ui import theme, widgets
from viewer.ui.layout import Column, Flags
from viewer.ui.legend import color_bar as bar
from viewer.ui.widgets import em


def still_legend(scene: Scene, column: Column, pointed_at: float | None) -> None:
    if (legend := scene.legend) is None:
        return
    with column.panel("legend", Flags.no_title_bar | Flags.no_scrollbar):
        widgets.text(f"{legend.title}{'  (log)' * legend.log}", wrap=True)
        if legend.classes is None:
            axis = bar.ValueAxis(*legend.limits, legend.log)
            bar.histogram(legend, axis)
            imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + em(bar.HISTOGRAM_HEIGHT + bar.GAP))
            bar.color_bar(legend, axis, handles=False, pointed_at=pointed_at)
            imgui.dummy((0, em(bar.BAR_HEIGHT)))
            bar.ticks(axis)
        else:
            shown = legend.classes[~legend.is_hidden(legend.classes)]
            listed = shown[: max(int(column.spare_lines) - 2, 1)]
            for value in listed.tolist():
                bar.swatch(legend.colors_of(value))
                widgets.text(class_text(scene, legend.quantity.field, value))
            if len(listed) < len(shown):
                widgets.text(f"and {len(shown) - len(listed):,} more", theme.MUTED)
        bar.special_colors(legend)
