"""Owns the frame: when one is due, and the order of input, updates and drawing within it.

A host makes an OpenGL context, gives the controller a display on it, posts its input, and calls `step`.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol, TypeAlias

from viewer.editor.commands import viewing
from viewer.editor.editor import Editor
from viewer.editor.events import Hovered, Opened, Picked, ViewChanged
from viewer.editor.files.recovery import Recovery
from viewer.editor.files.reloading import Watcher
from viewer.editor.overlay.contents import Hover, Overlay
from viewer.editor.scripting.on_screen import DrawnScene
from viewer.editor.textures.channels import Backfaces
from viewer.scene.events import Event
from viewer.scene.selection import Selection
from viewer.signals import Signal

Announcement: TypeAlias = Event | Picked | Hovered | ViewChanged | Opened

_SETTLING_FRAMES = 3
"""ImGui sizes a panel from the last frame's contents, and hands out queued input a little each frame."""
_PROGRESS_SECONDS = 0.1
_PLAYING_SECONDS = 1 / 60


class Display(Protocol):
    """Draws the scene and the panels. The controller calls these in the order given."""

    @property
    def awaits_panels(self) -> bool:
        """Whether it shows the scene alone for now. They go before a finer picture and other queries."""

    @property
    def is_waiting(self) -> bool:
        """For something that it has to ask about at each frame, as for the system's file dialog."""

    def begin_frame(self) -> bool:
        """Returns False if nothing can be seen, as in a minimised window."""

    def handle_gizmo(self) -> None: ...

    def draw_panels(self) -> None: ...

    def draw_overlay(self) -> None: ...

    def draw_scene(self, hover: Selection, moving: bool, refine: bool) -> bool:
        """Returns whether another frame has more to show. `refine` is as for the renderer."""

    def end_frame(self) -> bool:
        """Show it. Returns whether the panels need further frames."""

    def capture(self) -> Callable[[Path], None]:
        """In place of `end_frame`: returns what saves the frame."""


class Controller:
    def __init__(self, editor: Editor, takes_clicks: bool = True) -> None:
        self._takes_clicks = takes_clicks
        self.editor = editor
        self.overlay, self.watcher, self.recovery = Overlay(editor), Watcher(editor), Recovery(editor)
        self.events: Signal[Announcement] = Signal()
        """Emitted in the thread that calls `step`."""
        self.display: Display | None = None
        self.wake: Callable[[], None] = lambda: None
        """Ends the host's wait, from any thread. In a notebook, the stepping thread runs cells meanwhile."""
        self._posted: deque[Callable[[], object]] = deque()
        self._frames_owed = _SETTLING_FRAMES
        self._refining = self._was_moving = False
        self._backfaces = Backfaces()
        self._scene, self._camera, self._hovered = editor.scene, editor.viewport.camera, Hover()
        self._unsubscribe = editor.scene.journal.subscribe(self._hear)
        editor.jobs.wake = self._wake
        editor.pointer.clicked.connect(lambda hit: self._announce(Picked(hit)))

    def post(self, call: Callable[[], object]) -> None:
        """Have the next `step` run `call`. Safe from any thread."""
        self._posted.append(call)
        self._wake()

    def redraw(self) -> None:
        """Ask for a frame, from any thread."""
        self._frames_owed = _SETTLING_FRAMES
        self._wake()

    def idle_seconds(self) -> float:
        """How long the host may wait for input before the next `step`."""
        editor, now = self.editor, time.monotonic()
        if self._posted or self._frames_owed or self._refining or editor.jobs.any_ended:
            return 0.0
        moments = [self.watcher.due, *(each.expires for each in editor.prompts.messages)]
        if self._was_moving and not editor.pointer.dragging:
            moments.append(editor.pointer.wheel_rests_at)
        if editor.workspace.deforming:
            moments.append(editor.workspace.deforming.rests_at)
        if editor.player.running:
            moments.append(now + _PLAYING_SECONDS)
        if self._shows_progress:
            moments.append(now + _PROGRESS_SECONDS)
        return max(min(moments) - now, 0.001)

    def step(self, now: float | None = None) -> bool:
        """Take in what has happened, and draw a frame if one is due. Returns False once it is closed."""
        editor, now = self.editor, time.monotonic() if now is None else now
        self.watcher.check(now)
        self._frames_owed = self._frames_owed or int(editor.player.running)
        if editor.prompts.expire(now) or self._posted or editor.jobs.any_ended:
            self._frames_owed = _SETTLING_FRAMES
        came_to_rest = (self._was_moving and not self._is_moving) or editor.workspace.deforming.is_over
        if self.display is None:
            self._step_unseen()
        elif self._frames_owed or self._refining or came_to_rest or self._shows_progress:
            self._frames_owed = max(self._frames_owed - 1, 0)
            with editor.jobs.priority.frame():
                if self.display.begin_frame():
                    self._frame(self.display)
                else:
                    self._step_unseen()
        return not editor.host.closed

    def close(self) -> None:
        self._unsubscribe()
        self._backfaces.close()
        self.display, self.wake = None, lambda: None
        for job in list(self.editor.jobs.running):
            self.editor.jobs.cancel(job)

    def _frame(self, display: Display) -> None:
        editor, attempt = self.editor, self.editor.prompts.attempt
        screenshot, editor.host.screenshot_to = editor.host.screenshot_to, None
        if not screenshot:
            attempt(display.handle_gizmo)
            self._run_posted()
            attempt(self._update)
            attempt(partial(editor.player.advance, time.monotonic()))
            attempt(self._update)
            display.draw_panels()
            attempt(self._update)
        attempt(display.draw_overlay)
        # The first click comes before creases and smoother edges, which would take the picker's processor.
        picker_first = self._takes_clicks and editor.workspace.picker_is_imminent
        refine = bool(screenshot) or not (picker_first or display.awaits_panels or editor.workspace.deforming)
        if self._takes_clicks:
            editor.workspace.prepare_picker(queries=not display.awaits_panels)
        while self._draw_scene(display, refine) and screenshot:
            pass
        if screenshot:
            name, save = screenshot.name, display.capture()
            editor.jobs.start(
                f"Saving {name}", partial(save, screenshot), lambda _: editor.prompts.note(f"Saved {name}")
            )
            return
        if display.end_frame() or editor.host.screenshot_to:
            self._frames_owed = _SETTLING_FRAMES
        elif display.awaits_panels:
            self._frames_owed = 0

    def _step_unseen(self) -> None:
        self._run_posted()
        self.editor.prompts.attempt(self._update)
        self.editor.workspace.prepare_picker()
        self._frames_owed, self._refining = 0, False

    def _draw_scene(self, display: Display, refine: bool) -> bool:
        moving = self._was_moving = self._is_moving
        hover = self.overlay.hover()
        if hover.hit is not self._hovered.hit:
            self._hovered = hover
            self._announce(Hovered(hover.hit))
        if self.editor.document.from_caller:
            self.editor.pointer.drawn = DrawnScene.of(self.editor.scene, self.editor.pointer.drawn)
        self._refining = display.draw_scene(hover.selection, moving, refine)
        return self._refining

    def _run_posted(self) -> None:
        # What is posted meanwhile waits for the next step, so that a busy thread cannot hold up the frame.
        for _ in range(len(self._posted)):
            self.editor.prompts.attempt(self._posted.popleft())

    def _update(self) -> None:
        """Catch up with finished jobs, waiting clicks and changes to the scene."""
        editor = self.editor
        editor.jobs.collect()
        if editor.scene is not self._scene:
            self._unsubscribe()
            self._scene, self._unsubscribe = editor.scene, editor.scene.journal.subscribe(self._hear)
            self._announce(Opened(editor.scene))
        if self._takes_clicks:
            editor.deviation.keep_up()
        self._backfaces.keep_up(editor.scene, editor.viewport.style.channel)
        editor.workspace.follow_scene(editor.viewport.camera)
        editor.mesh_check.keep_up()
        editor.pointer.answer_clicks()
        if editor.pointer.flight.is_moving:
            editor.pointer.flight.advance()
            self._frames_owed = _SETTLING_FRAMES
        self.recovery.keep_up()
        editor.pointer.flight.ride_along()
        if editor.viewport.following and not editor.tools.move.dragging:
            viewing.look_at_selection(editor)
        if editor.viewport.camera != self._camera:
            self._camera = editor.viewport.camera
            self._announce(ViewChanged(self._camera))

    def _hear(self, event: Event) -> None:
        """From the journal, in whichever thread changed the scene."""
        self.post(partial(self._announce, event))

    def _announce(self, event: Announcement) -> None:
        self.editor.prompts.attempt(lambda: self.events.emit(event))

    def _wake(self) -> None:
        self.wake()

    @property
    def _shows_progress(self) -> bool:
        return any(job.label for job in self.editor.jobs.running) or bool(
            self.display and self.display.is_waiting
        )

    @property
    def _is_moving(self) -> bool:
        editor, pointer = self.editor, self.editor.pointer
        turning = pointer.dragging and pointer.pressed and pointer.pressed.camera != editor.viewport.camera
        return (
            bool(turning or pointer.flight.is_moving or editor.history.previewed)
            or time.monotonic() < pointer.wheel_rests_at
        )
