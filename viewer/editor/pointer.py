"""The mouse: tells clicks from drags, and hands each to the tool or the camera."""

import math
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from viewer.editor import navigation
from viewer.geometry.arrays import Floats, Pixel, Size
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.editor.editor import Editor

Button: TypeAlias = Literal["left", "middle", "right"]
Drag: TypeAlias = Generator[None, Pixel | None, None]
"""Is sent each pixel that the pointer reaches, then None when the button is let go."""

_DRAG_THRESHOLD = 4.0
_DEGREES_PER_UNIT = 0.4
_WHEEL_REST_SECONDS = 0.2


@dataclass(frozen=True)
class Modifiers:
    shift: bool = False
    control: bool = False
    """Ctrl, or Cmd on macOS."""
    alt: bool = False


NO_MODIFIERS = Modifiers()


@dataclass(frozen=True)
class Press:
    """Where a button went down, in the view of that moment."""

    camera: Camera
    size: Size
    pixel: Pixel
    modifiers: Modifiers = NO_MODIFIERS
    button: Button = "left"


class Pointer:
    def __init__(self, editor: "Editor") -> None:
        self._editor = editor
        self.pixel: Pixel | None = None
        """Where it hovers over the scene."""
        self.pressed: Press | None = None
        self.pivot: Floats | None = None
        """What an orbit in progress turns about."""
        self.wheel_rests_at = 0.0
        self._drag: Drag | None = None
        self._unanswered: list[Press] = []

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def press(self, pixel: Pixel, button: Button = "left", modifiers: Modifiers = NO_MODIFIERS) -> None:
        if self.pressed is None:
            self.pixel = pixel
            self.pressed = Press(self._editor.camera, self._editor.size, pixel, modifiers, button)

    def move(self, pixel: Pixel) -> None:
        self.pixel, press = pixel, self.pressed
        threshold = _DRAG_THRESHOLD * self._editor.style.scale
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
            self._editor.history.commit()
        elif button == "left":
            self._unanswered.append(press)
            self.answer_clicks()

    def scroll(self, pixel: Pixel, steps: float) -> None:
        editor = self._editor
        if self.pressed is None:
            editor.camera = navigation.zoomed(
                editor.camera, self._point_under(pixel), steps, editor.scene.bounds
            )
            self.wheel_rests_at = time.monotonic() + _WHEEL_REST_SECONDS

    def cancel(self) -> None:
        """Put back whatever the drag in progress changed."""
        press, drag = self.pressed, self._drag
        self.pressed = self._drag = self.pivot = None
        if press and drag:
            drag.close()
            self._editor.history.abandon()
            self._editor.camera = press.camera

    def answer_clicks(self) -> None:
        """Clicks wait here while the scene loads or the picker is prepared."""
        while self._unanswered and self._editor.can_pick:
            self._editor.answer_click(self._unanswered.pop(0))

    def retarget_clicks(self, keep: bool) -> None:
        """A scene has arrived: waiting clicks are either meant for it, or for one that is gone."""
        camera = self._editor.camera
        self._unanswered = [replace(press, camera=camera) for press in self._unanswered if keep]
        self.pressed = (
            replace(self.pressed, camera=camera) if self.pressed and keep and not self._drag else None
        )
        self._drag = self.pivot = None

    def _start_drag(self, press: Press) -> Drag:
        if press.button != "left":
            return self._pan(press)
        for_tool = not (press.modifiers.alt or self._editor.jobs.busy)
        return (for_tool and self._editor.tool.drag(press)) or self._orbit(press)

    def _orbit(self, press: Press) -> Drag:
        editor = self._editor
        pivot = np.array(press.camera.target)
        if not editor.following and (hit := editor.pick(press.pixel)):
            pivot = np.array(hit.point)
        self.pivot = pivot
        while pixel := (yield):
            yaw, pitch = np.subtract(pixel, press.pixel) * _DEGREES_PER_UNIT / editor.style.scale
            editor.camera = navigation.orbited(press.camera, pivot, editor.scene.up, yaw, pitch)

    def _pan(self, press: Press) -> Drag:
        grabbed = self._point_under(press.pixel)
        while pixel := (yield):
            shift = (pixel[0] - press.pixel[0], pixel[1] - press.pixel[1])
            self._editor.camera = navigation.panned(press.camera, grabbed, shift, press.size)

    def _point_under(self, pixel: Pixel) -> Floats:
        """The surface under a pixel or, over the background, the spot as deep as the camera's target."""
        editor = self._editor
        if hit := editor.pick(pixel):
            return np.array(hit.point)
        origin, direction = editor.camera.rays(pixel, editor.size)
        return origin + editor.camera.distance * direction
