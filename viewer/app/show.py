"""Opens the window, on a scene or on files."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewer.defaults import DEFAULT_SIZE
from viewer.editor.controller import Controller
from viewer.editor.editor import Editor
from viewer.editor.events import Picked
from viewer.editor.files import data_set, opening
from viewer.editor.state.document import Document
from viewer.geometry.arrays import Size
from viewer.picking.elements.selections import selection_table
from viewer.picking.hits.hit import Hit
from viewer.resources import DEMO
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.scene_object import SceneObject
from viewer.scene.selection import Selection, SelectionMode

OnPick = Callable[[Hit | None], object]

_one_window = threading.Lock()


@dataclass(frozen=True)
class Selected:
    """How the window stood when it closed."""

    scene: Scene
    camera: Camera
    hit: Hit | None
    selection: Selection

    @property
    def mode(self) -> SelectionMode:
        return self.selection.mode

    @property
    def objects(self) -> list[SceneObject]:
        """The selected objects, or those that have a selected face or vertex."""
        return [self.scene[number] for number in self.selection.objects.tolist()]

    @property
    def table(self) -> dict[str, Any]:
        """Columns of names and the file's numbers, with a row for each selected object, face or vertex."""
        return selection_table(self.scene, self.selection)

    def __repr__(self) -> str:
        return f"Selected({self.mode} mode, in {len(self.selection.objects)} objects, hit={self.hit})"


def show(
    scene: Scene | None = None,
    camera: Camera | None = None,
    size: Size | None = None,
    *,
    on_pick: OnPick | None = None,
) -> Selected:
    """Open the window on a scene, or on the demo, and return when it closes.

    `on_pick` gets the Hit of each click, or None for a click on nothing. Edits change `scene` itself.
    """
    view = None if camera is None else lambda *_: camera
    if scene is None:
        return show_files([], view=view, size=size, on_pick=on_pick)
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be a Scene, as viewer.load gives, not {type(scene).__name__}")

    def start(editor: Editor) -> None:
        document = Document(scene, scene.files[:1])
        document.from_caller = True
        editor.jobs.start("Opening", lambda: None, lambda _: opening.show_document(editor, document, view))

    return _run(start, size, on_pick)


def show_files(
    paths: Sequence[Path],
    *,
    view: opening.OpeningView | None = None,
    size: Size | None = None,
    on_pick: OnPick | None = None,
    template: Path | None = None,
    load_options: dict[str, Any] | None = None,
) -> Selected:
    """Open the window at once, and read the files behind it. If they cannot be read, raises LoadError."""
    files, failures = [Path(path) for path in paths] or [DEMO], []

    def start(editor: Editor) -> None:
        def give_up(error: Exception) -> None:
            failures.append(error)
            editor.host.closed = True

        def first_view(scene: Scene, size: Size) -> Camera:
            try:
                return (view or Scene.opening_camera)(scene, size)
            except ValueError as error:  # Such as a field that the file does not have.
                give_up(error)
                return scene.opening_camera(size)

        if template:
            data_set.use_template(editor, template)
        opening.start_opening(editor, files, first_view, give_up, load_options)

    selected = _run(start, size, on_pick)
    if failures:
        raise failures[0]
    return selected


def _run(start: Callable[[Editor], None], size: Size | None, on_pick: OnPick | None) -> Selected:
    if not _one_window.acquire(blocking=False):
        raise RuntimeError("a pickview window is open already")
    controller = Controller(editor := Editor(size or DEFAULT_SIZE))
    if on_pick:
        call_on_picks(controller, on_pick)
    try:
        start(editor)
        # Imported now, so that the file is read while the window's libraries load.
        from viewer.app.glfw_host import hosted_in_window

        with hosted_in_window(controller, exact_size=size is not None) as wait_for_input:
            controller.recovery.offer()
            while controller.step():
                wait_for_input(controller.idle_seconds())
        controller.recovery.discard()
    except BaseException:
        controller.recovery.let_go()
        raise
    finally:
        controller.close()
        _one_window.release()
    return Selected(editor.scene, editor.viewport.camera, editor.hit, editor.scene.selection)


def call_on_picks(controller: Controller, on_pick: OnPick) -> None:
    def hear(event: object) -> None:
        try:
            if isinstance(event, Picked):
                on_pick(event.hit)
        except BrokenPipeError:
            disconnect()  # Whoever read the picks has gone, but the user's work is still here.
        except Exception as error:
            controller.editor.prompts.report(error, "on_pick raised ")

    disconnect = controller.events.connect(hear)
