"""The window's loop: sleep until something happens, then draw a frame."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from viewer.app.events import Events
from viewer.app.offscreen import save_picture
from viewer.app.shared_glfw import glfw
from viewer.app.window import Window, imgui_on
from viewer.drawing.renderer import Renderer
from viewer.editor.editor import Editor
from viewer.editor.jobs import Job
from viewer.ui import context
from viewer.ui.interface import Interface
from viewer.ui.screen import Screen
from viewer.ui.theme import apply_theme

# ImGui sizes a panel from its contents of the frame before, and hands out queued input a little each frame.
_SETTLING_FRAMES = 3
_PROGRESS_SECONDS = 0.1


class Loop:
    def __init__(self, window: Window, editor: Editor) -> None:
        self._window, self._editor = window, editor
        self._interface = Interface(editor)
        self._screen = window.screen() or Screen(editor.size, editor.size)
        self._events = Events(window, editor, self._interface, self._screen)
        self._renderer, self._target = Renderer(window.ctx), window.ctx.screen
        self._frames_owed = _SETTLING_FRAMES
        self._refining = self._was_moving = False
        self._upload: Job | None = None
        self._fit(self._screen)

    def run(self) -> None:
        editor = self._editor
        editor.clipboard = lambda text: glfw.set_clipboard_string(self._window.handle, text)
        editor.jobs.wake = glfw.post_empty_event
        editor.warm_up = self._renderer.prepare
        try:
            with imgui_on(self._window):
                while not editor.closed:
                    self._wait()
                    self._turn()
        finally:
            editor.jobs.wake = lambda: None
            self._renderer.release()

    def _wait(self) -> None:
        editor = self._editor
        if self._frames_owed or self._refining or any(job.ended.is_set() for job in editor.jobs.running):
            glfw.poll_events()
            return
        now = time.monotonic()
        moments = [
            editor.watcher.due,
            *(each.expires for each in editor.prompts.messages),
        ]
        if self._was_moving and not editor.pointer.dragging:
            moments.append(editor.pointer.wheel_rests_at)
        if self._shows_progress:
            moments.append(now + _PROGRESS_SECONDS)
        glfw.wait_events_timeout(max(min(moments) - now, 0.001))

    @property
    def _shows_progress(self) -> bool:
        return any(job.label for job in self._editor.jobs.running) or self._interface.awaits_native_dialog

    def _turn(self) -> None:
        editor, now, screen = self._editor, time.monotonic(), self._window.screen()
        editor.watcher.check(now)
        finished = any(job.ended.is_set() for job in editor.jobs.running)
        if self._events.pending or finished or editor.prompts.expire(now):
            self._frames_owed = _SETTLING_FRAMES
        resting = self._was_moving and not self._moving
        if screen is None:
            self._events.dispatch()
            editor.attempt(editor.update)
            self._frames_owed, self._refining = 0, False
        elif self._frames_owed or self._refining or resting or self._shows_progress:
            self._frames_owed = max(self._frames_owed - 1, 0)
            self._frame(screen)

    @property
    def _moving(self) -> bool:
        editor = self._editor
        turning = (
            editor.pointer.dragging
            and editor.pointer.pressed
            and editor.pointer.pressed.camera != editor.camera
        )
        return bool(turning or editor.history.previewed) or time.monotonic() < editor.pointer.wheel_rests_at

    def _fit(self, screen: Screen) -> None:
        self._screen = self._events.screen = screen
        self._editor.size = screen.framebuffer
        self._editor.style = replace(self._editor.style, scale=screen.content_scale)
        apply_theme(screen.interface_scale)

    def _frame(self, screen: Screen) -> None:
        editor, interface = self._editor, self._interface
        if screen != self._screen:
            self._fit(screen)
        screenshot, editor.screenshot_to = editor.screenshot_to, None
        imgui.backends.glfw_new_frame()
        context.begin_frame()
        if not screenshot:
            editor.attempt(interface.update_gizmo)
            self._events.dispatch()
            editor.attempt(editor.update)
            interface.draw_panels(self._upload)
            editor.attempt(editor.update)
        editor.attempt(lambda: interface.draw_marks(screen))
        while self._draw_scene() and screenshot:
            pass
        context.paint()
        if screenshot:
            self._save(screenshot)
            return
        glfw.swap_buffers(self._window.handle)
        self._window.set_title(f"{editor.document.title}{' *' * editor.document.unsaved} - pickview")
        if context.has_queued_input() or editor.screenshot_to:
            self._frames_owed = _SETTLING_FRAMES
        editor.prepare_picker()

    def _draw_scene(self) -> bool:
        """Returns whether another frame has more to show."""
        editor, renderer = self._editor, self._renderer
        moving = self._was_moving = self._moving
        view = editor.scene, editor.camera, editor.size, editor.style
        unfinished = renderer.draw(
            self._target, *view, editor.selection, self._interface.overlay.hover().selection, moving
        )
        if progress := renderer.progress:
            self._upload = self._upload or Job("Preparing to draw", blocking=False)
            self._upload.hear(*progress)
        elif self._upload:
            self._upload, self._frames_owed = None, _SETTLING_FRAMES
        self._refining = unfinished and (not moving or progress is not None)
        return self._refining

    def _save(self, path: Path) -> None:
        editor, (width, height) = self._editor, self._editor.size
        pixels = np.frombuffer(self._target.read((0, 0, width, height)), np.uint8).reshape(height, width, 3)
        editor.jobs.start(
            f"Saving {path.name}",
            lambda: save_picture(pixels[::-1], path, editor.scene.files),
            lambda _: editor.prompts.note(f"Saved {path.name}"),
        )
