"""The mouse: tells clicks from drags, and hands each to the tool or the camera."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from viewer.editor.input import navigation, zooming
from viewer.editor.input.flight import Flight
from viewer.editor.input.gestures import NO_MODIFIERS, Button, Drag, Modifiers, Press
from viewer.editor.scripting.on_screen import DrawnScene
from viewer.editor.state.click import Click
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.editor.tools import Tools
from viewer.geometry.arrays import Floats, Pixel
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.signals import Signal

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_DRAG_THRESHOLD = 4.0
_DEGREES_PER_UNIT = 0.4
_UNITS_PER_STEP = 20
_WHEEL_REST_SECONDS = 0.2


class Pointer:
    def __init__(self, workspace: Workspace, viewport: Viewport, tools: Tools) -> None:
        self._workspace, self._viewport, self._tools = workspace, viewport, tools
        self.clicked: Signal[Hit | None] = Signal()
        self.right_clicked: Signal[Press] = Signal()
        self.pixel: Pixel | None = None
        """Where it hovers over the scene."""
        self.pressed: Press | None = None
        self.pivot: Floats | None = None
        """What an orbit in progress turns about."""
        self.wheel_rests_at = 0.0
        self.drawn: DrawnScene | None = None
        self.flight = Flight(workspace, viewport)
        self.is_listened_to = False
        """Whether a program takes the picks, so that none may be lost by quitting."""
        self._drag: Drag | None = None
        self._unanswered: list[Press] = []
        self._deferred: list[Callable[[], object]] = []
        self._is_leaving = False

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    @property
    def has_waiting_clicks(self) -> bool:
        return bool(self._unanswered)

    @property
    def has_waiting_points(self) -> bool:
        """Whether clicks that are to place something wait for the picker."""
        return bool(self._unanswered) and self._tools.current.snaps

    def press(self, pixel: Pixel, button: Button = "left", modifiers: Modifiers = NO_MODIFIERS) -> None:
        if self.pressed is None:
            self.pixel = pixel
            self.pressed = Press(
                self._viewport.camera, self._viewport.size, pixel, modifiers, button, self.drawn
            )

    def move(self, pixel: Pixel) -> None:
        self.pixel, press = pixel, self.pressed
        threshold = _DRAG_THRESHOLD * self._viewport.style.scale
        if press and not self._drag and math.dist(pixel, press.pixel) > threshold:
            self._drag = self._start_drag(press)
            next(self._drag)
        if self._drag:
            self._drag.send(pixel)

    def release(self, button: Button = "left") -> None:
        press, drag = self.pressed, self._drag
        if press is None or press.button != button:
            return
        self.pressed = self._drag = self.pivot = None
        if drag:
            with suppress(StopIteration):
                drag.send(None)
            self._workspace.history.commit()
        elif button != "middle":
            self._unanswered.append(press)
            self.answer_clicks()

    def scroll(self, pixel: Pixel, steps: float) -> None:
        if self.flight.is_on:
            self.flight.change_speed(steps)
        elif self.pressed is None:
            self._roll_to(zooming.zoomed_at(self._workspace, self._viewport, pixel, steps))

    def slide(self, pixel: Pixel, sideways: float, steps: float) -> None:
        """Pan by scrolling, as two fingers on a trackpad do. The scene follows the fingers."""
        if self.pressed is None:
            viewport = self._viewport
            stride = _UNITS_PER_STEP * viewport.style.scale
            grabbed, shift = (
                zooming.point_near(self._workspace, viewport, pixel),
                (sideways * stride, steps * stride),
            )
            self._roll_to(navigation.panned(viewport.camera, grabbed, shift, viewport.size))

    def cancel(self) -> None:
        """Put back whatever the drag in progress changed."""
        press, drag = self.pressed, self._drag
        self.pressed = self._drag = self.pivot = None
        if press and drag:
            drag.close()
            self._workspace.history.abandon()
            self.flight.move_to(press.camera)

    def answer_clicks(self) -> None:
        """Clicks wait here while the scene loads or the picker is prepared."""
        while self._unanswered and self._tools.can_pick:
            self._answer(self._unanswered.pop(0))
        while self._deferred and not (self._unanswered or self._workspace.jobs.busy):
            self._deferred.pop(0)()

    def after_clicks(self, command: Callable[[], object]) -> None:
        """Run a command now, or once the clicks that wait have placed their points."""
        if self.has_waiting_points:
            self._deferred.append(command)
        else:
            command()

    def before_leaving(self, leave: Callable[[], object]) -> bool:
        """Put `leave` off until the clicks that must not be lost are answered, and say whether it was.

        Asked a second time, it waits no longer.
        """
        waits = self.has_waiting_points or (self.is_listened_to and bool(self._unanswered))
        self._is_leaving = waits and not self._is_leaving
        if self._is_leaving:
            self._deferred.append(leave)
        return self._is_leaving

    def retarget_clicks(self, keep: bool) -> None:
        """A scene has arrived: waiting clicks are either meant for it, or for one that is gone."""
        camera = self._viewport.camera
        self._unanswered = [replace(press, camera=camera) for press in self._unanswered if keep]
        self.pressed = (
            replace(self.pressed, camera=camera) if self.pressed and keep and not self._drag else None
        )
        self._drag = self.pivot = None
        self.flight.recognise_file_camera()

    def _answer(self, press: Press) -> None:
        workspace = self._workspace
        assert workspace.picker
        workspace.history.commit()
        drawn = press.drawn
        if drawn and drawn.camera and drawn.live is workspace.scene:
            press = replace(press, camera=drawn.camera)
        picker = (drawn and drawn.picker_unless_current(workspace.scene)) or workspace.picker
        seen = workspace.click = _click_with(picker, press)
        if drawn and picker is not workspace.picker and not all(map(drawn.carries_over, seen.crossings)):
            # Listeners hear of what was on the screen, but a tool can only take what is there now.
            workspace.click = _click_with(workspace.picker, press)
        if press.button == "right":
            self.right_clicked.emit(press)
            return
        self._tools.current.click(press)
        self.clicked.emit(seen.hit)

    def _start_drag(self, press: Press) -> Drag:
        if press.button != "left":
            return self._look(press) if self.flight.is_on else self._pan(press)
        for_tool = not (press.modifiers.alt or self._workspace.jobs.busy)
        if drag := for_tool and self._tools.current.drag(press):
            return drag
        if press.modifiers.shift and not self.flight.is_on:
            return self._pan(press)
        return self._look(press) if self.flight.is_first_person else self._orbit(press)

    def _roll_to(self, camera: Camera) -> None:
        self.flight.move_to(camera)
        self.wheel_rests_at = time.monotonic() + _WHEEL_REST_SECONDS

    def _look(self, press: Press) -> Drag:
        """From each pixel to the next, as the keys may move the eye meanwhile."""
        last = press.pixel
        while pixel := (yield):
            self.flight.look(pixel[0] - last[0], pixel[1] - last[1])
            last = pixel

    def _orbit(self, press: Press) -> Drag:
        pivot = np.array(press.camera.target)
        if not self._viewport.following and (hit := self._workspace.pick(self._viewport, press.pixel)):
            pivot = np.array(hit.point)
        self.pivot = pivot
        while pixel := (yield):
            yaw, pitch = np.subtract(pixel, press.pixel) * _DEGREES_PER_UNIT / self._viewport.style.scale
            self._viewport.camera = navigation.orbited(
                press.camera, pivot, self._workspace.scene.up, yaw, pitch
            )

    def _pan(self, press: Press) -> Drag:
        grabbed = zooming.point_near(self._workspace, self._viewport, press.pixel)
        while pixel := (yield):
            shift = (pixel[0] - press.pixel[0], pixel[1] - press.pixel[1])
            self.flight.move_to(navigation.panned(press.camera, grabbed, shift, press.size))


def _click_with(picker: "Picker", press: Press) -> Click:
    return Click.on(picker.scene, picker.pick_all(press.camera, press.pixel, press.size), press)
