"""The readout and the marker of one pick, for a picture that has no other panels."""

from dataclasses import dataclass

from imgui_bundle import imgui

from viewer.editor.overlay.readout import hit_rows
from viewer.editor.overlay.results import hit_shapes
from viewer.editor.state.jobs import Job
from viewer.geometry.arrays import Pixel
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.ui import widgets
from viewer.ui.layout import Column, Flags, PanelLayout
from viewer.ui.overlay_painter import OverlayPainter
from viewer.ui.panels.hit_panel import READOUT_WIDTH, readout
from viewer.ui.screen import Screen
from viewer.ui.widgets import em


@dataclass(frozen=True)
class PickCaption:
    scene: Scene
    camera: Camera
    pixel: Pixel
    hit: Hit | None
    awaits_native_dialog = False

    def update_gizmo(self) -> None:
        pass

    def draw_panels(self, upload: Job | None) -> None:
        (x, y), size, gap, width = self.pixel, imgui.get_io().display_size, em(0.5), em(READOUT_WIDTH)
        left = gap if x > size.x - width - em(3) else size.x - width - gap
        with Column(PanelLayout(), left, gap, width, size.y - gap, gap).panel(
            f"Pixel {x:g}, {y:g}", Flags.no_collapse
        ):
            if self.hit:
                readout(self.scene, self.hit, hit_rows(self.scene, self.hit, self.camera))
            else:
                widgets.hint("Nothing is there.")

    def draw_overlay(self, screen: Screen) -> None:
        if self.hit:
            shapes = hit_shapes(self.scene, self.hit, self.camera, screen.content_scale / screen.window[1])
            OverlayPainter(screen, self.camera).draw(shapes)
