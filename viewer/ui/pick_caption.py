"""The legend, and the readout and marker of one pick, for a picture that has no other panels."""

from imgui_bundle import imgui
from msgspec import Struct

from viewer.editor.overlay.click_shapes import hit_shapes
from viewer.editor.overlay.hit_rows import detail_rows, element_rows, value_rows
from viewer.editor.overlay.values import value_at
from viewer.editor.state.jobs import Job
from viewer.geometry.arrays import Pixel
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.ui import widgets
from viewer.ui.layout import LEFT_WIDTH, RIGHT_WIDTH, Column, Flags, PanelLayout
from viewer.ui.legend.still import still_legend
from viewer.ui.overlay_painter import OverlayPainter
from viewer.ui.panels.hit_panel import place, row_group, values
from viewer.ui.screen import Screen
from viewer.ui.widgets import em


class PickCaption(Struct, frozen=True):
    scene: Scene
    camera: Camera
    pixel: Pixel | None
    hit: Hit | None
    awaits_native_dialog = is_unfinished = False

    def update_gizmo(self) -> None:
        pass

    def draw_panels(self, upload: Job | None) -> None:
        size, gap, width = imgui.get_io().display_size, em(0.5), em(RIGHT_WIDTH)
        # The panels keep clear of the pixel.
        x = self.pixel[0] if self.pixel else size.x / 2
        left = gap if x > size.x - width - em(3) else size.x - width - gap
        column = Column(PanelLayout(), left, gap, width, size.y - gap, gap)
        if self.pixel:
            self._readout(column, self.pixel)
        if left != gap and x > em(LEFT_WIDTH + 3):
            column = Column(PanelLayout(), gap, gap, em(LEFT_WIDTH), size.y - gap, gap)
        still_legend(self.scene, column, value_at(self.scene, self.hit) if self.hit else None)

    def _readout(self, column: Column, pixel: Pixel) -> None:
        with column.panel(f"Pixel {pixel[0]:g}, {pixel[1]:g}", Flags.no_collapse):
            if self.hit:
                place(self.scene, self.hit)
                values(self.scene, self.hit, value_rows(self.scene, self.hit))
                row_group(element_rows(self.scene, self.hit))
                row_group(detail_rows(self.scene, self.hit, self.camera))
            else:
                widgets.hint("Nothing is there.")

    def draw_overlay(self, screen: Screen) -> None:
        if self.hit:
            shapes = hit_shapes(self.scene, self.hit, self.camera, screen.content_scale / screen.window[1])
            OverlayPainter(screen, self.camera).draw(shapes)
