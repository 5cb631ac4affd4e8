"""Everything that is drawn over the scene, in one frame."""

import math

import numpy as np
from imgui_bundle import imgui

from viewer.editor.commands import themes, viewing
from viewer.editor.editor import Editor
from viewer.editor.features.lighting import ClickedFeature
from viewer.editor.overlay.contents import Overlay
from viewer.editor.overlay.values import value_at
from viewer.editor.posing.joints import shown_joint
from viewer.editor.state.jobs import Job
from viewer.ui import theme
from viewer.ui.axes import axes_gizmo
from viewer.ui.context import drop_keys, unwinding
from viewer.ui.gizmo import Gizmo
from viewer.ui.label_painter import LabelPainter
from viewer.ui.layout import LEFT_WIDTH, RIGHT_WIDTH, Column, PanelLayout, Rectangle, Strips, free_rectangle
from viewer.ui.legend.panel import LegendPanel
from viewer.ui.legend.survey import SurveyPanel
from viewer.ui.overlay_painter import OverlayPainter
from viewer.ui.panels import bars
from viewer.ui.panels.check import check_panel
from viewer.ui.panels.colour import colour_panel
from viewer.ui.panels.commands import RightClickMenu, SearchBox
from viewer.ui.panels.dialogs import question_dialog
from viewer.ui.panels.explain import ExplainPanel
from viewer.ui.panels.file_dialog import BuiltInDialog, NativeDialog, file_dialog
from viewer.ui.panels.hit_panel import HitPanels
from viewer.ui.panels.messages import messages
from viewer.ui.panels.outliner import outliner
from viewer.ui.panels.script import script_panel
from viewer.ui.panels.sheets import Sheets
from viewer.ui.panels.welcome import welcome
from viewer.ui.pose_panels.joints import joints_panel
from viewer.ui.pose_panels.morphs import morphs_panel
from viewer.ui.pose_panels.timeline import timeline
from viewer.ui.screen import Screen
from viewer.ui.texture_inset.channel_panel import channel_panel
from viewer.ui.texture_inset.panel import TexturePanel
from viewer.ui.tool_panels import ToolPanels
from viewer.ui.widgets import em

_LABEL_SECONDS = 0.015


class Interface:
    def __init__(self, editor: Editor, overlay: Overlay) -> None:
        self._editor = editor
        self.overlay = overlay
        self.gizmo, self._labels = Gizmo(), LabelPainter()
        self.layout = PanelLayout()
        self._free = Rectangle(0, 0, 0, 0)
        """What the panels leave of the view."""
        feature = ClickedFeature()
        self._hit_panels, self._menu = HitPanels(feature), RightClickMenu(feature)
        self._tool_panels, self._sheets, self._search = ToolPanels(editor), Sheets(), SearchBox()
        self._legend, self._explain = LegendPanel(editor), ExplainPanel()
        self._survey = SurveyPanel(editor)
        self._texture = TexturePanel(editor)
        self._file_dialog: NativeDialog | BuiltInDialog | None = None

    @property
    def is_unfinished(self) -> bool:
        return self._labels.is_unfinished

    @property
    def awaits_native_dialog(self) -> bool:
        return isinstance(self._file_dialog, NativeDialog) and self._editor.prompts.file_request is not None

    @property
    def takes_all_input(self) -> bool:
        return self._editor.prompts.waiting or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)

    def takes_mouse_at(self, x: float, y: float) -> bool:
        """Judged by what was last on screen, so that a press right after a jump of the mouse goes right."""
        return self.takes_all_input or bool(self._editor.panels.commands) or self.layout.covers(x, y)

    def update_gizmo(self) -> None:
        mouse = imgui.get_io().mouse_pos
        self.gizmo.update(self._editor, reachable=not self.takes_mouse_at(mouse.x, mouse.y))

    def draw_panels(self, upload: Job | None) -> None:
        editor, display = self._editor, imgui.get_io().display_size
        theme.apply_colours(themes.is_light(editor))
        if editor.panels.took_keys:
            editor.panels.took_keys = False
            drop_keys()
        self.layout.clear()
        self._free = Rectangle(0, 0, display.x, display.y)
        # A fault in a panel must leave the user able to read of it, and to save.
        editor.prompts.attempt(self._draw_edges)
        left, top, right, bottom = self._free
        margins = np.array([left, top, display.x - right, display.y - bottom])
        editor.viewport.margins = tuple((margins * editor.viewport.size[0] / display.x).tolist())
        room = Rectangle(left, top, min(right, display.x - em(7)), bottom)  # clear of the axes
        messages(editor, self.layout, room, [*editor.jobs.running, *filter(None, [upload])])
        self._labels.seconds = _LABEL_SECONDS
        self._labels.panels = list(self.layout.rectangles.values())
        self._draw_prompts()

    @unwinding()
    def _draw_edges(self) -> None:
        editor, layout, display = self._editor, self.layout, imgui.get_io().display_size
        if editor.panels.shown:
            gap = em(0.5)
            top, right = imgui.get_frame_height() + gap, display.x - gap
            bars.menu_bar(editor, layout)
            left = bars.toolbar(editor, layout, gap, top, display.y - top) + gap
            strips = Strips(layout, left, right, display.y - top, gap)
            self._draw_strips(strips)
            bottom = strips.top
            first = Column(layout, left, top, em(LEFT_WIDTH), bottom, gap)
            self._draw_left(first)
            second = Column(layout, right - em(RIGHT_WIDTH), top, em(RIGHT_WIDTH), bottom - em(6), gap)
            self._draw_right(second)
            self._free = free_rectangle(Rectangle(left, top, right, bottom), first.taken, second.taken)
            axes_gizmo(editor, layout, right - em(3), bottom - em(3))
            bars.status_line(editor, layout, self.overlay.hover())
        self._sheets.draw(editor, layout)
        self._search.draw(editor, layout)
        self._menu.draw(editor)

    def _draw_strips(self, strips: Strips) -> None:
        """Across the foot of the view."""
        timeline(self._editor, strips)
        welcome(self._editor, strips)

    def _draw_left(self, column: Column) -> None:
        """What the user works with."""
        editor = self._editor
        script_panel(editor, column)
        self._tool_panels.draw(column)
        check_panel(editor, column)
        colour_panel(editor, column)
        self._explain.draw(editor, column, self.overlay.explanation())
        channel_panel(editor, column)
        joints_panel(editor, column)  # Above the legend that it calls up, so that its rows stay in place.
        if shown_joint(editor.scene) is None:
            self._texture.draw(column)
        hit = self.overlay.hover().hit or editor.hit
        self._legend.draw(column, value_at(editor.scene, hit) if hit else None)
        self._survey.draw(column, hit)
        morphs_panel(editor, column)
        if viewing.outliner_shown(editor):
            outliner(editor, column)

    def _draw_right(self, column: Column) -> None:
        """The answers to a click."""
        self._hit_panels.draw(self._editor, column)
        self._hit_panels.draw_crossings(self._editor, column)

    def draw_overlay(self, screen: Screen) -> None:
        theme.apply_colours(themes.is_light(self._editor))
        painter = OverlayPainter(screen, self._editor.viewport.camera)
        self._labels.is_dragging = self._editor.pointer.dragging
        painter.draw(self.overlay.overlay_shapes(), self._labels)
        self._labels.panels, self._labels.seconds = (), math.inf  # A screenshot is one frame, with no panels.
        if not (len(self._editor.scene) or self._editor.jobs.busy):
            painter.caption(bars.key_text("Drop a model here, or press Ctrl+O"))
        if outline := self._editor.tools.current.drawn_outline(self._editor.pointer.pixel):
            painter.outline(outline)

    def _draw_prompts(self) -> None:
        prompts = self._editor.prompts
        if request := prompts.file_request:
            if self._file_dialog is None or self._file_dialog.request is not request:
                self._file_dialog = file_dialog(request, self._editor.host.has_desktop)
            self._file_dialog.draw(self._editor)
        elif prompts.questions:
            question_dialog(self._editor)
