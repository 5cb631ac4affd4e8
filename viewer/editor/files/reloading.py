"""Reads the scene again when its files change on disk."""

import time
from typing import TYPE_CHECKING

from viewer.editor.files.stamps import Stamps, stamps_of
from viewer.formats.errors import LoadError
from viewer.picking.elements import carry_selection
from viewer.scene.anchoring import topology_of
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.editor.editor import Editor

_INTERVAL_SECONDS = 0.4


class Watcher:
    """Looks at the files' stamps now and then, which also works on network drives, where events do not."""

    def __init__(self, editor: "Editor") -> None:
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


def reload(editor: "Editor", by_user: bool = True) -> None:
    """Keeps the camera, the selection and the edits. If the files cannot be read, the scene stays."""
    from viewer.formats import scene_file

    document, old = editor.document, editor.scene
    stamps = document.stamps = stamps_of(document.stamps)
    # Starting from the scene as last edited lets landmarks reattach after a version that detached them.
    version, edited = document.reloaded_from or (None, old)
    edited = edited if version == document.version else old

    def read() -> tuple[Scene, bool]:
        fresh = scene_file.reload(edited)
        if _has_surfaces(old) and not _has_surfaces(fresh) and not by_user:
            raise LoadError(
                old.files[0], "it has no faces now and may be half written; F5 reloads it as it is"
            )
        editor.warm_up(fresh)
        return fresh, _same_numbering(old, fresh)

    def adopt(result: tuple[Scene, bool]) -> None:
        fresh, same_numbering = result
        selection, click = carry_selection(editor.selection, old, fresh), editor.click
        rewritten = old.stored and fresh.stored and old.stored.digest != fresh.stored.digest
        document.swap_scene(fresh, keep_history=same_numbering and not rewritten)
        document.reloaded_from = document.version, edited
        document.stamps = stamps_of(fresh.files) | stamps
        overruled = any(notice.startswith(scene_file.OVERRULED) for notice in fresh.notices)
        included = document.included.items()
        document.included = {} if overruled else {path: stamps.get(path, stamp) for path, stamp in included}
        editor.adopt(document, editor.camera)
        editor.selection = selection
        editor.click = click.followed(fresh, editor.camera) if click and same_numbering else None
        editor.prompts.messages.clear()
        editor.prompts.note(f"Reloaded {document.title}")
        editor.prompts.notices([notice for notice in fresh.notices if notice not in old.notices])

    editor.jobs.start(f"Reloading {document.title}", read, adopt)


def _has_surfaces(scene: Scene) -> bool:
    return any(not isinstance(shape, Mesh) or len(shape.triangles) for shape in scene.shapes)


def _same_numbering(old: Scene, new: Scene) -> bool:
    def topologies(scene: Scene) -> list[str | None]:
        return [topology_of(shape) if isinstance(shape, Mesh) else None for shape in scene.shapes]

    return (
        old.paths == new.paths
        and (old.shape_ids == new.shape_ids).all()
        and topologies(old) == topologies(new)
    )
