"""A controller's display on an OpenGL framebuffer: the renderer, with ImGui's panels over it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import moderngl

from viewer.app.offscreen import note_driver_start, read_pixels, save_picture
from viewer.drawing.renderer import Renderer
from viewer.editor.editor import Editor
from viewer.editor.files.data_set import title_of
from viewer.editor.state.jobs import Job
from viewer.scene.selection import Selection
from viewer.ui import context
from viewer.ui.screen import Screen
from viewer.ui.theme import apply_theme


class Surface(Protocol):
    """What a host gives to draw on."""

    @property
    def framebuffer(self) -> moderngl.Framebuffer: ...

    def screen(self) -> Screen | None:
        """None while nothing can be seen."""

    def new_frame(self) -> None:
        """Tell ImGui the size, and the input since the last frame."""

    def present(self, title: str) -> None: ...


class Panes(Protocol):
    """What is drawn over the scene."""

    @property
    def awaits_native_dialog(self) -> bool: ...

    @property
    def is_unfinished(self) -> bool:
        """Whether another frame has more to show."""

    def update_gizmo(self) -> None: ...

    def draw_panels(self, upload: Job | None) -> None: ...

    def draw_overlay(self, screen: Screen) -> None: ...


class GlDisplay:
    """It needs the OpenGL and ImGui contexts to be current."""

    def __init__(self, editor: Editor, surface: Surface, panes: Panes) -> None:
        self._editor, self._surface, self._panes = editor, surface, panes
        note_driver_start()
        self._renderer = Renderer(surface.framebuffer.ctx)
        self._upload: Job | None = None
        self._upload_ended = False
        self._fit(surface.screen() or Screen(editor.viewport.size, editor.viewport.size))
        editor.host.warm_up = self._renderer.prepare

    @property
    def is_waiting(self) -> bool:
        return self._panes.awaits_native_dialog

    @property
    def _target(self) -> moderngl.Framebuffer:
        return self._surface.framebuffer

    def begin_frame(self) -> bool:
        if (screen := self._surface.screen()) is None:
            return False
        if screen != self.screen:
            self._fit(screen)
        self._surface.new_frame()
        context.begin_frame()
        return True

    def handle_gizmo(self) -> None:
        self._panes.update_gizmo()

    def draw_panels(self) -> None:
        self._panes.draw_panels(self._upload)

    def draw_overlay(self) -> None:
        self._panes.draw_overlay(self.screen)

    def draw_scene(self, hover: Selection, moving: bool, refine: bool = True) -> bool:
        scene, viewport = self._editor.scene, self._editor.viewport
        view = viewport.camera, viewport.size, viewport.style
        unfinished = self._renderer.draw(
            self._target, scene, *view, self._editor.highlighted, hover, moving, refine
        )
        if progress := self._renderer.progress:
            self._upload = self._upload or Job("Preparing to draw", blocking=False)
            self._upload.hear(*progress)
        elif self._upload:
            self._upload, self._upload_ended = None, True
        return unfinished and ((refine and not moving) or progress is not None)

    def end_frame(self) -> bool:
        context.paint()
        self._surface.present(f"{title_of(self._editor)}{' *' * self._editor.document.unsaved} - pickview")
        ended, self._upload_ended = self._upload_ended, False
        return ended or self._panes.is_unfinished or context.has_queued_input()

    def capture(self) -> Callable[[Path], None]:
        context.paint()
        pixels, sources = read_pixels(self._target, self._editor.viewport.size), self._editor.scene.files
        return lambda path: save_picture(pixels, path, sources)

    def release(self) -> None:
        self._renderer.release()

    def _fit(self, screen: Screen) -> None:
        self.screen, viewport = screen, self._editor.viewport
        viewport.size, viewport.style = (
            screen.framebuffer,
            replace(viewport.style, scale=screen.content_scale),
        )
        apply_theme(screen.interface_scale)
