"""Opens the window on a scene or on files, and returns when it closes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from viewer.app.live_window import SteppedWindow, adopt_scene
from viewer.app.stepped_view import OnPick, check_view
from viewer.editor.commands import viewing
from viewer.editor.editor import Editor
from viewer.editor.files import data_set, opening
from viewer.editor.scripting.selected import Selected
from viewer.geometry.arrays import Size
from viewer.resources import WELCOME
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene
from viewer.scene.scene import Scene


def show(
    scene: Any = None,
    camera: Camera | None = None,
    size: Size | None = None,
    *,
    on_pick: OnPick | None = None,
) -> Selected:
    """Open the window on a scene, a mesh, a path or the demo, and return when it closes.

    `on_pick` gets the Hit of each click, or None for a click on nothing. Edits change `scene` itself.
    """
    check_view(camera, size)
    if scene is None:
        return show_files([], view=None if camera is None else lambda *_: camera, size=size, on_pick=on_pick)
    shown = as_scene(scene)

    def start(editor: Editor) -> None:
        editor.jobs.start("Opening", lambda: None, lambda _: adopt_scene(editor, shown, camera))

    with SteppedWindow(start, size, on_pick) as window:
        window.offer_recovery()
        window.run()
    return window.selection


def show_files(
    paths: Sequence[Path],
    *,
    view: opening.OpeningView | None = None,
    size: Size | None = None,
    on_pick: OnPick | None = None,
    template: Path | None = None,
    load_options: dict[str, Any] | None = None,
    style: dict[str, Any] | None = None,
    native: Any = None,
) -> Selected:
    """Open the window at once, and read the files behind it. If they cannot be read, raises LoadError.

    `native` is as for `SteppedWindow`.
    """
    files, failures = [Path(path) for path in paths] or [WELCOME], []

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

        viewing.restyle(editor, **style or {})
        if template:
            data_set.use_template(editor, template)
        opening.start_opening(editor, files, first_view, give_up, load_options)

    with SteppedWindow(start, size, on_pick, native) as window:
        window.offer_recovery()
        window.run()
    if failures:
        raise failures[0]
    return window.selection
