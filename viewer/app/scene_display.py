"""A controller's display on an OpenGL framebuffer: the renderer alone, which needs no ImGui."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import moderngl

from viewer.app.offscreen import note_driver_start, read_pixels, save_picture
from viewer.drawing.renderer import Renderer
from viewer.editor.editor import Editor
from viewer.editor.state.jobs import Job
from viewer.scene.selection import Selection
from viewer.ui.screen import Screen


class Surface(Protocol):
    """What a host gives to draw on."""

    @property
    def framebuffer(self) -> moderngl.Framebuffer: ...

    def screen(self) -> Screen | None:
        """None while nothing can be seen."""

    def new_frame(self) -> None:
        """Tell ImGui the size, and the input since the last frame."""

    def present(self, title: str) -> None: ...


class SceneDisplay:
    """It needs the OpenGL context to be current. `renderer` is that of a display which it replaces."""

    def __init__(self, editor: Editor, surface: Surface, renderer: Renderer | None = None) -> None:
        self._editor, self._surface = editor, surface
        note_driver_start()
        self.renderer = renderer or Renderer(surface.framebuffer.ctx)
        self._upload: Job | None = None
        self._upload_ended = False
        self._fit(surface.screen() or Screen(editor.viewport.size, editor.viewport.size))
        editor.host.warm_up = self.renderer.prepare

    @property
    def awaits_panels(self) -> bool:
        return True

    @property
    def is_waiting(self) -> bool:
        return False

    @property
    def _target(self) -> moderngl.Framebuffer:
        return self._surface.framebuffer

    def begin_frame(self) -> bool:
        if (screen := self._surface.screen()) is None:
            return False
        if screen != self.screen:
            self._fit(screen)
        return True

    def handle_gizmo(self) -> None:
        pass

    def draw_panels(self) -> None:
        pass

    def draw_overlay(self) -> None:
        pass

    def draw_scene(self, hover: Selection, moving: bool, refine: bool = True) -> bool:
        scene, viewport = self._editor.scene, self._editor.viewport
        view = viewport.camera, viewport.size, viewport.style
        unfinished = self.renderer.draw(
            self._target, scene, *view, self._editor.highlighted, hover, moving, refine
        )
        if progress := self.renderer.progress:
            self._upload = self._upload or Job("Preparing to draw", blocking=False)
            self._upload.hear(*progress)
        elif self._upload:
            self._upload, self._upload_ended = None, True
        return unfinished and ((refine and not moving) or progress is not None)

    def end_frame(self) -> bool:
        self._surface.present("pickview")
        return False

    def capture(self) -> Callable[[Path], None]:
        pixels, sources = read_pixels(self._target, self._editor.viewport.size), self._editor.scene.files
        return lambda path: save_picture(pixels, path, sources)

    def release(self) -> None:
        self.renderer.release()

    def _fit(self, screen: Screen) -> None:
        self.screen, viewport = screen, self._editor.viewport
        viewport.size = screen.framebuffer
        viewport.style = replace(viewport.style, scale=screen.content_scale)
