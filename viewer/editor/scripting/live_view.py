"""A script's handle on a viewer that is running."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor.commands.action import chord
from viewer.editor.controller import Controller
from viewer.editor.events import Hovered, Picked
from viewer.editor.input.gestures import Modifiers
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.scripting.additions import ScriptButton, Slider
from viewer.editor.scripting.selected import Selected, numbered
from viewer.geometry.arrays import as_vectors
from viewer.geometry.colors import as_rgba
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.events import LandmarksChanged, MeasurementsChanged, SelectionChanged
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

Listener = TypeVar("Listener", bound=Callable[..., object])
ObjectKey = SceneObject | int | str

_KEY = re.compile(
    r"\S|F([1-9]|1[0-2])|Esc|Enter|Tab|Delete|Backspace|Home|Page (Up|Down)|Space|Left|Right|Up|Down"
)
_YELLOW = "#ffe066"


class LiveView:
    """Any thread may use it. Listeners are called in the thread that steps the viewer."""

    __slots__ = ("_controller", "_editor", "_steps_when_saved")

    def __init__(self, controller: Controller) -> None:
        self._controller, self._editor = controller, controller.editor
        self._steps_when_saved = 0
        controller.events.connect(self._excuse_script)

    @property
    def scene(self) -> Scene:
        return self._editor.scene

    @property
    def closed(self) -> bool:
        return self._editor.host.closed

    @property
    def camera(self) -> Camera:
        return self._editor.viewport.camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if not isinstance(camera, Camera):
            raise TypeError(f"camera must be a Camera, not {type(camera).__name__}")
        pointer, viewport = self._editor.pointer, self._editor.viewport
        pointer.drawn = pointer.drawn and pointer.drawn.seen_through(viewport.camera)
        viewport.camera = camera
        self._controller.redraw()

    @property
    def hit(self) -> Hit | None:
        return self._editor.hit

    @property
    def selection(self) -> Selected:
        return Selected(self.scene, self.camera, self.hit, self.scene.selection)

    def select(
        self,
        objects: ObjectKey | Iterable[ObjectKey] = (),
        *,
        faces: ArrayLike | None = None,
        vertices: ArrayLike | None = None,
    ) -> None:
        """Objects, or one object's faces or vertices by the file's numbers. With nothing, it clears."""
        keys = [objects] if isinstance(objects, SceneObject | int | np.integer | str) else list(objects)
        parts = [key if isinstance(key, SceneObject) else self.scene[key] for key in keys]
        numbers = [SceneObject.number_in(self.scene, part, "what is selected") for part in parts]
        if faces is None and vertices is None:
            self.scene.selection = Selection.of("object", self.scene.with_descendants(numbers))
        elif len(parts) == 1 and faces is None and vertices is not None:
            self.scene.selection = numbered(parts[0], "vertex", vertices)
        elif len(parts) == 1 and faces is not None and vertices is None:
            self.scene.selection = numbered(parts[0], "face", faces)
        else:
            raise ValueError("give one object with either faces or vertices")

    def on_pick(self, listener: Listener) -> Listener:
        """It gets each click's Hit, or None for a click on nothing."""
        self._listen("on_pick", Picked, lambda event: listener(event.hit))
        self._editor.pointer.is_listened_to = True
        return listener

    def on_hover(self, listener: Listener) -> Listener:
        self._listen("on_hover", Hovered, lambda event: listener(event.hit))
        return listener

    def on_select(self, listener: Listener) -> Listener:
        self._listen("on_select", SelectionChanged, lambda _: listener(self.selection))
        return listener

    def bind(self, keys: str, action: Callable[[], object]) -> None:
        """Run `action` at a key such as "N", "Space" or "Ctrl+Shift+F2", in place of the viewer's command."""
        *held, key = (part.strip().title() for part in re.split(r"\+(?=.)", keys))
        if not _KEY.fullmatch(key) or set(held) - {"Ctrl", "Alt", "Shift"}:
            raise ValueError(f'{keys!r} is not a key, such as "N", "Space", "Left" or "Ctrl+Shift+F2"')
        name = chord(key, Modifiers("Shift" in held, "Ctrl" in held, "Alt" in held))
        self._editor.additions.keys = self._editor.additions.keys | {name: action}

    def add_button(self, label: str, on_press: Callable[[], object]) -> None:
        self._editor.additions.controls += (ScriptButton(label, on_press),)
        self._controller.redraw()

    def add_slider(
        self,
        label: str,
        low: float,
        high: float,
        value: float | None = None,
        on_change: Callable[[Any], object] | None = None,
    ) -> Slider:
        """Its `value` is whole if all three numbers are."""
        if not low < high:
            raise ValueError(f"low must be below high, not {low} and {high}")
        self._editor.additions.controls += (
            slider := Slider(label, low, high, low if value is None else value, on_change),
        )
        self._controller.redraw()
        return slider

    def draw_points(
        self, name: str, points: ArrayLike, labels: Sequence[str] = (), color: ArrayLike = _YELLOW
    ) -> None:
        """Over the scene, where they catch no clicks. They replace the last drawing of this name."""
        places = as_vectors(points, "points").reshape(-1, 3).copy()
        texts = [labels] if isinstance(labels, str) else [str(label) for label in labels]
        if texts and len(texts) != len(places):
            raise ValueError(f"labels has {len(texts)} entries, where {len(places)} are needed")
        self._draw(name, [Markers(places, as_rgba(color), "dot", texts)])

    def draw_lines(self, name: str, points: ArrayLike, color: ArrayLike = _YELLOW, width: float = 2) -> None:
        """One polyline (n, 3), or several (k, n, 3)."""
        lines = as_vectors(points, "points", finite=True).copy()
        if lines.ndim not in (2, 3):
            raise ValueError(f"points must have shape (n, 3) or (k, n, 3), not {lines.shape}")
        self._draw(
            name, [Stroke(line, as_rgba(color), width) for line in (lines if lines.ndim == 3 else [lines])]
        )

    def erase(self, name: str) -> None:
        self._draw(name, [])

    def post(self, call: Callable[[], object]) -> None:
        """Have `call` run in the viewer's thread, before its next frame."""
        self._controller.post(call)

    def _draw(self, name: str, shapes: list[OverlayShape]) -> None:
        drawings = self._editor.additions.drawings | {name: shapes}
        self._editor.additions.drawings = {key: each for key, each in drawings.items() if each}
        self._controller.redraw()

    def _listen(self, name: str, kind: type, call: Callable[[Any], object]) -> Callable[[], None]:
        def hear(event: object) -> None:
            try:
                if isinstance(event, kind):
                    call(event)
            except BrokenPipeError:
                disconnect()  # Whoever read the picks has gone, but the user's work is still here.
            except Exception as error:
                self._editor.prompts.report(error, f"{name} raised ")

        disconnect = self._controller.events.connect(hear)
        return disconnect

    def _excuse_script(self, event: object) -> None:
        """Landmarks that change with no step of the history are the script's, and so no unsaved work."""
        document = self._editor.document
        is_untouched = document.history.steps == self._steps_when_saved and not document.history.previewed
        if (
            document.from_caller
            and is_untouched
            and isinstance(event, LandmarksChanged | MeasurementsChanged)
        ):
            document.mark_landmarks_saved()

    def _note_saved_state(self) -> None:
        if not (document := self._editor.document).landmarks_unsaved:
            self._steps_when_saved = document.history.steps
