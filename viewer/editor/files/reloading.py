"""Reads the scene again when its files change on disk."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from viewer.editor.editor import Editor
from viewer.editor.features.solids import prepare_sections
from viewer.editor.files.stamps import Stamps, stamps_of
from viewer.editor.state.history import CarriedSteps
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import Outcome, outcome_of
from viewer.formats.common.reading import reading
from viewer.picking.anchors import anchor_of
from viewer.picking.hits.hit import Hit
from viewer.scene.annotations.counterparts import Correspondence
from viewer.scene.scene import Scene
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


class _Reread(NamedTuple):
    across: Correspondence
    steps: CarriedSteps
    clicked: Hit | None
    """The last hit, if its numbers still mean the same point."""


def reload(
    editor: Editor,
    by_user: bool = True,
    locate: Mapping[Path, Path] | None = None,
    then: Callable[[], object] = lambda: None,
) -> None:
    """Keeps the camera, the selection, the edits and their history. If a file cannot be read, all stays."""
    from viewer.formats.scene_file.reloading import is_rewritten, reread

    editor.history.commit()
    document, old, hit = editor.document, editor.scene.copy(), editor.hit
    state, stamps = (document.state, editor.scene.selection), stamps_of(document.stamps)
    changed = [path for path, stamp in stamps.items() if stamp and stamp != document.stamps[path]]
    document.stamps = stamps

    def reread_from(scene: Scene) -> _Reread:
        across = Correspondence(scene, fresh := reread(scene, locate))
        steps = document.history.carried(across, is_rewritten(scene, fresh))
        return _Reread(across, steps, hit if hit and across.keeps_element(anchor_of(hit)) else None)

    def read() -> _Reread:
        result = reread_from(old)
        if not by_user:
            _refuse_half_written(old, result.across.new, changed)
        editor.host.warm_up(result.across.new)
        prepare_sections(result.across.new)
        _ = result.across.new.paths  # The readout of the last click would otherwise wait for them.
        return result

    def adopt(result: _Reread) -> None:
        if (document.state, editor.scene.selection) != state:  # A script's work meanwhile counts too.
            editor.history.commit()
            result = reread_from(editor.scene.copy())._replace(clicked=None)
        fresh, click, steps_before = result.across.new, editor.workspace.click, len(editor.history.done)
        document.take_reloaded(result.across, result.steps, locate or {})
        document.stamps = stamps_of(fresh.files) | stamps
        overruled = Outcome.OVERRULED in map(outcome_of, fresh.notices)
        included = document.included.items()
        document.included = {} if overruled else {path: stamps.get(path, stamp) for path, stamp in included}
        # The view of a scene that lacked a model was not framed for that model.
        has_grown = old.source and old.source.is_incomplete and len(fresh.shapes) > len(old.shapes)
        editor.adopt(
            document, fresh.opening_camera(editor.viewport.size) if has_grown else editor.viewport.camera
        )
        if click and click.hit is result.clicked:
            editor.workspace.click = click.followed(editor.scene, editor.viewport.camera)
        _tell(editor, old, fresh, has_step=len(editor.history.done) > steps_before)
        then()

    editor.jobs.start(f"Reloading {document.title}", read, adopt)


def _tell(editor: Editor, old: Scene, fresh: Scene, has_step: bool) -> None:
    """What befell the work stays on show until it is dismissed, or is true no more."""
    prompts, title = editor.prompts, editor.document.title
    unread = [each.text for each in prompts.messages if each.is_problem]
    prompts.messages.clear()
    prompts.note(f"Reloaded {title}")
    prompts.notices([notice for notice in fresh.notices if notice not in old.notices or notice in unread])
    lost = [
        name for name in ("landmarks", "measurements") if len(getattr(fresh, name)) < len(getattr(old, name))
    ]
    if has_step and lost:
        prompts.problem(
            f"{title} was changed elsewhere, and has fewer {' and '.join(lost)}. Undo brings them back."
        )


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
