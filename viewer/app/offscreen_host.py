"""Hosts a controller with no window: for a picture with a legend or a pick, as the window shows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl
import numpy as np
from imgui_bundle import imgui
from msgspec import Struct
from numpy.typing import NDArray

from viewer.app.display import GlDisplay, Panes
from viewer.app.offscreen import Offscreen, offscreen
from viewer.editor.controller import Controller
from viewer.editor.editor import Editor
from viewer.editor.state.document import Document
from viewer.editor.state.selection import selection_at
from viewer.geometry.arrays import Pixel, Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.style import Style
from viewer.ui.context import imgui_context
from viewer.ui.pick_caption import PickCaption
from viewer.ui.screen import Screen


class _OffscreenSurface(Struct, frozen=True):
    framebuffer: moderngl.Framebuffer
    content_scale: float

    def screen(self) -> Screen:
        return Screen(self.framebuffer.size, self.framebuffer.size, self.content_scale)

    def new_frame(self) -> None:
        imgui.get_io().display_size = imgui.ImVec2(*self.framebuffer.size)

    def present(self, title: str) -> None:
        pass


@contextmanager
def hosted_offscreen(controller: Controller, panes: Panes, content_scale: float = 1.0) -> Iterator[Offscreen]:
    with offscreen(controller.editor.viewport.size) as target, imgui_context():
        surface = _OffscreenSurface(target.framebuffer, content_scale)
        display = controller.display = GlDisplay(controller.editor, surface, panes)
        try:
            yield target
        finally:
            controller.close()
            display.release()


def render_captioned(
    scene: Scene, camera: Camera, size: Size, pixel: Pixel | None, **style: Any
) -> NDArray[np.uint8]:
    """With the legend of any field on display, and with the highlight, marker and readout of a pixel."""
    editor, hit = Editor(size), None
    editor.adopt(Document(scene), camera)
    editor.viewport.style = Style(**style)
    if pixel:
        from viewer.picking.picker import Picker  # A legend alone needs no kernels.

        hit = Picker(scene).pick(camera, pixel, size)
    scene.selection = selection_at(scene, hit, "object")
    controller, scale = (
        Controller(editor, takes_clicks=False),
        min(max(min(size[0] / 900, size[1] / 720), 0.7), 4),
    )
    with hosted_offscreen(controller, PickCaption(scene, camera, pixel, hit), scale) as target:
        while controller.step() and not controller.idle_seconds():
            pass
        return target.read()
