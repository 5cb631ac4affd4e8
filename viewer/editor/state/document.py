"""The open scene: where it came from, its history, and what of it is not saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from viewer.editor.files.stamps import Stamps, stamps_of
from viewer.editor.state.history import CarriedSteps, History
from viewer.resources import SCENES
from viewer.scene.annotations.counterparts import Correspondence, take_over
from viewer.scene.scene import Scene

_NO_SCENE_EDITS = {"landmarks", "measurements", "selection"}
_VIEW_SETTINGS = {"cull_backfaces"}
_WAYS_TO_LOOK_INSIDE = {"sections", "visibility"}
"""Work only in a scene file, which is there to keep them. For a plain model they are view settings."""


def _annotations(scene: Scene) -> object:
    """What the file beside a model is for. A name that is not placed is no work."""
    return [landmark for landmark in scene.landmarks if landmark.anchor], scene.measurements


class Document:
    def __init__(self, scene: Scene, opened: Sequence[Path] = (), scene_file: Path | None = None) -> None:
        self.history = History(scene)
        self.opened = list(opened)
        """The files that the user asked for."""
        self.scene_file = scene_file
        """Where Save writes."""
        self.scan = self.model
        """The model that was opened alone. It stays that when the scene is saved."""
        self.stamps = stamps_of(scene.files)
        """The state of each file when it was read."""
        self.included: Stamps = {}
        """The scene file or landmarks file, in the state whose work is all in this document."""
        self.from_caller = False
        """Whether a program handed the scene over, and so may have changed it since it was read."""
        self._saves = 0
        self.options: dict[str, Any] = {}
        """What `load` was given besides the files."""
        self._saved_edit: object = None
        self._saved_view: object = None
        self._saved_landmarks = _annotations(scene)
        self._has_older_work = False

    @property
    def scene(self) -> Scene:
        return self.history.scene

    @property
    def version(self) -> tuple[int, int]:
        """Changes with every edit and every save."""
        return self.history.steps, self._saves

    @property
    def state(self) -> object:
        """Differs after any edit or save, a script's too."""
        return self.version, self.scene.journal.revision, self.scene.landmarks, self.scene.measurements

    @property
    def title(self) -> str:
        names = [path.name for path in ([self.scene_file] if self.scene_file else self.opened)]
        return (
            f"{names[0]} and {len(names) - 1} more" if len(names) > 1 else names[0] if names else "Untitled"
        )

    @property
    def model(self) -> Path | None:
        """The model file, where exactly one is open and no scene file holds its landmarks."""
        alone = len(self.opened) == 1 and not self.scene_file and self.opened[0].suffix.lower() != ".json"
        return self.opened[0] if alone else None

    @property
    def landmarks_unsaved(self) -> bool:
        """Measurements count too."""
        return _annotations(self.scene) != self._saved_landmarks

    @property
    def scene_unsaved(self) -> bool:
        """Whether any work but the landmarks and measurements is unsaved."""
        return self._has_older_work or self._last_scene_edit() is not self._saved_edit

    @property
    def shows_its_files(self) -> bool:
        """Whether opening them again would give the same picture."""
        return not self.scene_unsaved and self._last_edit(_NO_SCENE_EDITS) is self._saved_view

    @property
    def unsaved(self) -> bool:
        return self.scene_unsaved or self.landmarks_unsaved

    @property
    def folder(self) -> Path:
        """Where dialogs start."""
        return self.opened[0].parent if self.opened and self.opened[0].parent != SCENES else Path.cwd()

    def proposed(self, ending: str) -> Path:
        return self.folder / f"{self.opened[0].stem if self.opened else 'scene'}{ending}"

    def would_lose_work_in(self, path: Path) -> bool:
        """Whether the file holds something that has not come into this document."""
        return stamps_of([path])[path] not in (None, self.included.get(path))

    def mark_landmarks_saved(self) -> None:
        self._saved_landmarks = _annotations(self.scene)
        self._saves += 1

    def mark_saved(self, scene_file: Path) -> None:
        self.scene_file, self.opened = scene_file, [scene_file]
        self.included |= (stamps := stamps_of([scene_file]))
        self.stamps.update(stamps)
        self._saved_edit, self._has_older_work = self._last_scene_edit(), False
        self._saved_view = self._last_edit(_NO_SCENE_EDITS)
        self.mark_landmarks_saved()

    def mark_recovered(self, scene_unsaved: bool) -> None:
        """For work that no edit in the history stands for: the landmarks alone, or more."""
        self._has_older_work, self._saved_landmarks = scene_unsaved, None

    def take_reloaded(
        self, across: Correspondence, steps: CarriedSteps, located: Mapping[Path, Path]
    ) -> None:
        """Make the scene that of a reload, with the history carried to it."""
        scene_unsaved, landmarks_unsaved, last = (
            self.scene_unsaved,
            self.landmarks_unsaved,
            self._last_scene_edit(),
        )
        showed_its_files = self.shows_its_files
        take_over(self.scene, across.new, across)
        self.history.take(steps)
        if self._last_scene_edit() is not last:  # The scene file was rewritten, and that is no unsaved work.
            self._saved_edit, self._has_older_work = self._last_scene_edit(), scene_unsaved
        if showed_its_files:
            self._saved_view = self._last_edit(_NO_SCENE_EDITS)
        self._has_older_work |= bool(located and self.scene_file)
        self.opened = [located.get(path, path) for path in self.opened]
        self.scan = self.scan and located.get(self.scan, self.scan)
        if not landmarks_unsaved:
            self.mark_landmarks_saved()

    def _last_scene_edit(self) -> object:
        return self._last_edit(
            _NO_SCENE_EDITS | _VIEW_SETTINGS | (set() if self.scene_file else _WAYS_TO_LOOK_INSIDE)
        )

    def _last_edit(self, ignored: set[str]) -> object:
        return next((edit.identity for edit in reversed(self.history.done) if edit.subjects - ignored), None)
