"""A picture of one pick as the window shows it: highlight, marker and readout."""

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from viewer.app.offscreen import offscreen
from viewer.drawing.renderer import Renderer
from viewer.editor.readout import hit_rows
from viewer.editor.result_marks import hit_marks
from viewer.editor.selecting import selection_at
from viewer.geometry.arrays import Pixel, Size
from viewer.picking.hit import Hit
from viewer.picking.picker import Picker
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.style import Style
from viewer.ui import context, widgets
from viewer.ui.canvas import Canvas
from viewer.ui.hit_panel import READOUT_WIDTH, readout
from viewer.ui.layout import Column, Flags, Layout
from viewer.ui.screen import Screen
from viewer.ui.theme import apply_theme
from viewer.ui.widgets import em

# The panel takes its size from the frame before, and its fonts from the frame before that.
_FRAMES = 3


def render_pick(scene: Scene, camera: Camera, size: Size, pixel: Pixel) -> NDArray[np.uint8]:
    hit = Picker(scene).pick(camera, pixel, size)
    screen = Screen(size, size, min(max(min(size[0] / 900, size[1] / 720), 0.7), 4))
    style, selection = Style(scale=screen.content_scale), selection_at(scene, hit, "object")
    with offscreen(size) as picture, context.imgui_context():
        renderer = Renderer(picture.ctx)
        while renderer.draw(picture.framebuffer, scene, camera, size, style, selection):
            pass
        picture.framebuffer.use()
        imgui.get_io().display_size = imgui.ImVec2(*size)
        apply_theme(screen.interface_scale)
        for frame in range(_FRAMES):
            if frame:
                imgui.end_frame()
            context.begin_frame()
            _annotate(scene, camera, screen, pixel, hit)
        context.paint()
        renderer.release()
        return picture.read()


def _annotate(scene: Scene, camera: Camera, screen: Screen, pixel: Pixel, hit: Hit | None) -> None:
    (width, height), gap, panel = screen.window, em(0.5), em(READOUT_WIDTH)
    left = gap if pixel[0] > width - panel - em(3) else width - panel - gap
    with Column(Layout(), left, gap, panel, height - gap, gap).panel(
        f"Pixel {pixel[0]:g}, {pixel[1]:g}", Flags.no_collapse
    ):
        if hit:
            readout(scene, hit, hit_rows(scene, hit, camera))
            Canvas(screen, camera).draw(hit_marks(scene, hit, camera, screen.content_scale / height))
        else:
            widgets.hint("Nothing is there.")
