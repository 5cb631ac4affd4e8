"""Reads the scene again when its files change on disk."""

import time
from pathlib import Path

from viewer.editor.editor import Editor
from viewer.editor.files.stamps import Stamps, stamps_of
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import Outcome, outcome_of
from viewer.formats.common.reading import reading
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import topology_of
from viewer.scene.shapes.mesh import Mesh

_INTERVAL_SECONDS = 0.4


class Watcher:
    """Looks at the files' stamps now and then, which also works on network drives, where events do not."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._last_seen: Stamps = {}
        self.due = 0.0

    def check(self, now: float) -> None:
        editor = self._editor
        if now < self.due:
            return
        stamps, began = editor.document.stamps, time.monotonic()
        seen, previous = stamps_of(stamps), self._last_seen
        self._last_seen = seen
        # However many files there are, looking takes a thousandth of the time at most.
        self.due = now + max(_INTERVAL_SECONDS, min(1000 * (time.monotonic() - began), 5))
        changed = [path for path in seen if seen[path] != stamps[path] and seen[path]]
        occupied = (
            editor.jobs.busy or editor.pointer.pressed or editor.history.previewed or editor.prompts.waiting
        )
        # A file that is still growing is not ready.
        if changed and seen == previous and not occupied:
            reload(editor, by_user=False)


def reload(editor: Editor, by_user: bool = True) -> None:
    """Keeps the camera, the selection and the edits. If the files cannot be read, the scene stays."""
    from viewer.formats import scene_file

    document, old, state = editor.document, editor.scene.copy(), editor.document.state
    stamps = stamps_of(document.stamps)
    changed = [path for path, stamp in stamps.items() if stamp and stamp != document.stamps[path]]
    document.stamps = stamps
    # Starting from the scene as last edited lets landmarks reattach after a version that detached them.
    state_then, edited = document.reloaded_from or (None, old)
    edited = edited if state_then == state else old

    def read() -> tuple[Scene, bool]:
        fresh = scene_file.reread(edited)
        if not by_user:
            _refuse_half_written(old, fresh, changed)
        editor.host.warm_up(fresh)
        return fresh, _same_numbering(old, fresh)

    def adopt(result: tuple[Scene, bool]) -> None:
        fresh, same_numbering = result
        click, start = editor.workspace.click, edited
        if document.state != state:  # A script has changed the scene meanwhile, and that work counts too.
            fresh, same_numbering = scene_file.reread(start := editor.scene.copy()), False
        rewritten = old.stored and fresh.stored and old.stored.digest != fresh.stored.digest
        document.take_reloaded(fresh, keep_history=same_numbering and not rewritten)
        document.reloaded_from = document.state, start
        document.stamps = stamps_of(fresh.files) | stamps
        overruled = Outcome.OVERRULED in map(outcome_of, fresh.notices)
        included = document.included.items()
        document.included = {} if overruled else {path: stamps.get(path, stamp) for path, stamp in included}
        editor.adopt(document, editor.viewport.camera)
        editor.workspace.click = (
            click.followed(editor.scene, editor.viewport.camera) if click and same_numbering else None
        )
        editor.prompts.messages.clear()
        editor.prompts.note(f"Reloaded {document.title}")
        editor.prompts.notices([notice for notice in fresh.notices if notice not in old.notices])

    editor.jobs.start(f"Reloading {document.title}", read, adopt)


def _refuse_half_written(old: Scene, fresh: Scene, changed: list[Path]) -> None:
    advice = "and may be half written; F5 reloads it as it is"
    before, now = _surface_count(old), _surface_count(fresh)
    if before and not now:
        raise LoadError(old.files[0], f"it has no faces now {advice}")
    # OBJ alone states neither its length nor its end, so the first part of one is a model too.
    for path in changed if now < before else ():
        if path.suffix.lower() == ".obj" and _ends_within_a_line(path):
            raise LoadError(path, f"it has fewer faces now, ends within a line {advice}")


def _surface_count(scene: Scene) -> int:
    return sum(len(shape.triangles) if isinstance(shape, Mesh) else 1 for shape in scene.shapes)


def _ends_within_a_line(path: Path) -> bool:
    with reading(path), path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2, 0))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))  # UTF-16 may end in a zero


def _same_numbering(old: Scene, new: Scene) -> bool:
    def topologies(scene: Scene) -> list[str | None]:
        return [topology_of(shape) if isinstance(shape, Mesh) else None for shape in scene.shapes]

    return (
        old.paths == new.paths
        and (old.shape_ids == new.shape_ids).all()
        and topologies(old) == topologies(new)
    )
