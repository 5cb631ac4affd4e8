"""Keeps a copy of unsaved work, and offers it back after a crash."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.editor.editor import Editor
from viewer.editor.files.opening import show_document
from viewer.editor.files.user_folders import state_folder
from viewer.editor.state.document import Document
from viewer.editor.state.jobs import Job
from viewer.formats.common.atomic import SaveError, write_atomically
from viewer.formats.loading import load

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Copy:
    """One window's unsaved work: the scene, a note of what was open, and a lock that dies with it."""

    def __init__(self, stem: Path) -> None:
        from filelock import FileLock

        self.scene, self.origin = stem.with_suffix(".json"), stem.with_suffix(".origin")
        self.lock: BaseFileLock = FileLock(stem.with_suffix(".lock"), thread_local=False, blocking=False)

    def write(self, scene: bytes, origin: dict[str, Any]) -> None:
        self.scene.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.lock.is_locked:
            self.lock.acquire()
        for path, data in ((self.scene, scene), (self.origin, json.dumps(origin).encode())):
            with write_atomically(path) as file:
                file.write(data)

    def delete(self) -> None:
        with suppress(OSError):
            self.origin.unlink(missing_ok=True)
            self.scene.unlink(missing_ok=True)
            self.lock.release()
            Path(self.lock.lock_file).unlink(missing_ok=True)


class Recovery:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._copy: Copy | None = None
        self._kept: object = None
        self._writing: Job | None = None
        self._has_complained = False

    def keep_up(self) -> None:
        """Write the copy after an edit, and delete it once nothing is unsaved."""
        editor = self._editor
        document, camera = editor.document, editor.viewport.camera
        state = document, document.version
        if state == self._kept or self._writing in editor.jobs.running or document.history.previewed:
            return
        self._kept = state
        if not document.unsaved:
            self.discard()
            return
        copy = self._copy = self._copy or Copy(_folder() / f"{time.time_ns()}-{os.getpid()}")
        origin = {
            "title": document.title,
            "scene_unsaved": document.scene_unsaved,
            "opened": [str(path) for path in document.opened],
            "scene_file": document.scene_file and str(document.scene_file),
            "included": {str(path): stamp for path, stamp in document.included.items()},
        }

        def write() -> None:
            from viewer.formats.scene_file import encode

            # From a copy, as encoding holds the lock that every frame needs.
            copy.write(encode(document.scene.copy(), copy.scene, camera), origin)

        self._writing = editor.jobs.start("", write, failed=self._complain, blocking=False)

    def discard(self) -> None:
        if self._writing:
            self._writing.ended.wait()
        if self._copy:
            self._copy.delete()
        self._copy = None

    def let_go(self) -> None:
        """Leave the copy for the next start."""
        self.keep_up()
        if self._writing:
            self._writing.ended.wait()
        if self._copy:
            self._copy.lock.release()

    def offer(self) -> None:
        """Ask about the newest copy that no running window owns."""
        for path in sorted(_folder().glob("*.origin"), reverse=True):
            copy = Copy(path)
            try:
                origin, when = json.loads(path.read_bytes()), time.localtime(path.stat().st_mtime)
                copy.lock.acquire()
            except (OSError, ValueError):
                continue
            self._ask_about(copy, origin, time.strftime("%d %B at %H:%M", when))
            return

    def _ask_about(self, copy: Copy, origin: dict[str, Any], when: str) -> None:
        def drop() -> None:
            copy.delete()
            self.offer()

        self._editor.prompts.ask(
            "Recover unsaved work?",
            f"pickview stopped with unsaved changes to {origin['title']}, last made on {when}.",
            {"Recover": lambda: self._recover(copy, origin), "Discard": drop, "Later": copy.lock.release},
        )

    def _recover(self, copy: Copy, origin: dict[str, Any]) -> None:
        editor = self._editor

        def read() -> Document:
            scene = load(copy.scene)
            scene.files.remove(copy.scene)
            scene.stored = None
            editor.host.warm_up(scene)
            scene_file = origin["scene_file"] and Path(origin["scene_file"])
            document = Document(scene, [Path(name) for name in origin["opened"]], scene_file)
            stamps = origin["included"]
            document.included = {Path(name): stamp and tuple(stamp) for name, stamp in stamps.items()}
            return document

        def adopt(document: Document) -> None:
            self.discard()
            self._copy = copy
            show_document(editor, document)
            document.mark_recovered(origin["scene_unsaved"])

        def keep(error: Exception) -> None:
            copy.lock.release()
            editor.prompts.report(error)
            editor.prompts.problem(f"The work on {origin['title']} is kept, and offered at the next start")

        editor.jobs.cancel_blocking()
        editor.jobs.start(f"Recovering {origin['title']}", read, adopt, failed=keep)

    def _complain(self, error: Exception) -> None:
        if not isinstance(error, OSError | SaveError):
            self._editor.prompts.report(error)
        elif not self._has_complained:
            self._editor.prompts.problem(f"No copy of your work can be kept against a crash: {error}")
        self._has_complained = True


def _folder() -> Path:
    return state_folder() / "unsaved"
