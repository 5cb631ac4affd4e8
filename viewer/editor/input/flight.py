"""First-person views: flying with the keys, and standing where one of the file's cameras does."""

import time
from dataclasses import replace

import numpy as np

from viewer.editor.input import navigation
from viewer.editor.input.gestures import Modifiers
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.geometry.arrays import Floats, unit
from viewer.geometry.bounds import diagonal_of, is_empty
from viewer.scene.camera import Camera

_DIRECTIONS = {
    **dict.fromkeys(("W", "Up"), (0, 0, 1)),
    **dict.fromkeys(("S", "Down"), (0, 0, -1)),
    **dict.fromkeys(("D", "Right"), (1, 0, 0)),
    **dict.fromkeys(("A", "Left"), (-1, 0, 0)),
    "E": (0, 1, 0),
    "Q": (0, -1, 0),
}
"""Right, up and forward."""
_CROSSING_SECONDS = 12
"""To fly along the scene's diagonal."""
_HURRY, _SPEED_PER_STEP, _SPEEDS = 4, 1.3, (1e-5, 30)
_TAP_SECONDS, _LONGEST_FRAME = 1 / 30, 0.25


class Flight:
    def __init__(self, workspace: Workspace, viewport: Viewport) -> None:
        self._workspace, self._viewport = workspace, viewport
        self.is_on = False
        self.speed = 1.0
        """A factor on the speed that suits the scene."""
        self._held: set[str] = set()
        self._advanced_at = 0.0
        self._pressed_at: dict[str, float] = {}
        self._file_camera: tuple[str, Camera] | None = None
        """Its name, and what the user's own moves have made of it."""
        self._carrier = Camera()
        """That camera as it was last placed in the scene."""

    @property
    def file_camera(self) -> str | None:
        """The one being looked through. Any command that sets the view leaves it."""
        name, camera = self._file_camera or (None, None)
        return name if camera is self._viewport.camera else None

    @property
    def is_first_person(self) -> bool:
        """Whether a drag turns the eye where it stands."""
        return self.is_on or self.file_camera is not None

    @property
    def is_moving(self) -> bool:
        return not self._held.isdisjoint(_DIRECTIONS)

    @property
    def hint(self) -> str:
        if self.is_on:
            return "WASD: fly    Q, E: down, up    Drag: look    Esc: stop    Shift: faster    Wheel: speed"
        if self.file_camera is not None:
            return f"Camera: {self.file_camera[:40]}    Drag: look    Ctrl+0: next camera    Esc: orbit again"
        return ""

    def toggle(self) -> None:
        self.is_on, self.speed = not self.is_on, 1.0
        self.release_keys()
        if not self.is_on:
            self._aim_at_what_is_ahead()
            return
        camera, up = self._viewport.camera, unit(self._workspace.scene.up)
        if camera.ortho_height:
            camera = navigation.with_other_projection(camera)
        # With a level horizon, unless it looks straight up or down.
        is_steep = abs(camera.basis[2] @ up) > 0.999
        self._viewport.camera = camera if is_steep else replace(camera, up=self._workspace.scene.up)

    def leave(self) -> None:
        """Go back to orbiting, from where the eye is now."""
        if self.is_on:
            self.toggle()
        self._file_camera = None

    def look_through(self, name: str) -> None:
        self._viewport.camera = self._carrier = self._workspace.scene.file_camera(name)
        self._file_camera = name, self._viewport.camera

    def recognise_file_camera(self) -> None:
        """A scene has arrived, and may have opened with one of its own cameras."""
        for name in self._workspace.scene.cameras:
            if self._workspace.scene.file_camera(name) == self._viewport.camera:
                self.look_through(name)
                return

    def ride_along(self) -> None:
        """Stay with a file's camera that has moved, as in an animation."""
        scene, name = self._workspace.scene, self.file_camera
        if name is not None and name in scene.cameras and (now := scene.file_camera(name)) != self._carrier:
            self.move_to(navigation.carried(self._viewport.camera, self._carrier, now))
            self._carrier = now

    def move_to(self, camera: Camera) -> None:
        """A move of the user's own, which stays with the file's camera."""
        if (name := self.file_camera) is not None:
            self._file_camera = name, camera
        self._viewport.camera = camera

    def look(self, right: float, down: float) -> None:
        """Turn by a drag of so many pixels."""
        camera = self._viewport.camera
        degrees = 1.5 * camera.fov / self._viewport.size[1]
        self.move_to(navigation.turned(camera, self._upright, right * degrees, down * degrees))

    def change_speed(self, steps: float) -> None:
        self.speed = float(np.clip(self.speed * _SPEED_PER_STEP ** np.clip(steps, -20, 20), *_SPEEDS))

    def key_down(self, name: str, modifiers: Modifiers) -> bool:
        """Returns whether the key is one that flies."""
        if not self.is_on or modifiers.control or modifiers.alt or name not in ("Shift", *_DIRECTIONS):
            return False
        if name not in self._held:
            self.advance()
            self._held.add(name)
            self._pressed_at[name] = self._advanced_at
        return True

    def key_up(self, name: str) -> None:
        if name in self._held:
            self.advance()
            # A tap within one slow frame arrives all at once, and must still move.
            self._travel({name}, _TAP_SECONDS - (self._advanced_at - self._pressed_at[name]))
            self._held.remove(name)

    def release_keys(self) -> None:
        self._held.clear()

    def advance(self) -> None:
        """Move by the time since the last call."""
        before, self._advanced_at = self._advanced_at, time.monotonic()
        self._travel(self._held, min(self._advanced_at - before, _LONGEST_FRAME))

    def _travel(self, keys: set[str], seconds: float) -> None:
        heading = np.sum([(0, 0, 0), *(_DIRECTIONS[key] for key in keys & _DIRECTIONS.keys())], axis=0)
        if seconds <= 0 or not heading.any():
            return
        camera, box = self._viewport.camera, self._workspace.scene.bulk
        # From afar, the way to the model takes no longer than the way through it.
        outside = 0 if is_empty(box) else np.linalg.norm(np.clip(camera.eye, *box) - camera.eye)
        speed = ((diagonal_of(box) or camera.distance) / _CROSSING_SECONDS + outside) * self.speed
        direction = unit(heading @ [camera.basis[0], self._upright, camera.basis[2]])
        hurry = _HURRY if "Shift" in self._held else 1
        self.move_to(navigation.shifted(camera, direction * speed * hurry * seconds))

    @property
    def _upright(self) -> Floats:
        """The scene's, unless the camera is rolled against it, as where a file's up is not the stated one."""
        up, (right, own_up, _) = unit(self._workspace.scene.up), self._viewport.camera.basis
        is_level = abs(right @ up) < 0.3 and own_up @ up > -1e-6
        return up if is_level else unit(self._viewport.camera.up)

    def _aim_at_what_is_ahead(self) -> None:
        """So that an orbit which starts over the background turns about something near."""
        viewport = self._viewport
        if hit := self._workspace.pick(viewport, (viewport.size[0] / 2, viewport.size[1] / 2)):
            camera = viewport.camera
            self.move_to(replace(camera, target=camera.eye + abs(hit.distance) * camera.basis[2]))
