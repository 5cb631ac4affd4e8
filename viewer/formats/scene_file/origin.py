"""What a scene was built from. Saving writes it again, with the changes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from viewer.formats.scene_file.schema import Entry, SceneDocument
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot


class SceneOrigin(Struct, frozen=True):
    document: SceneDocument
    """Its edits name the parts as the files do now."""
    firsts: list[int]
    """The number of each entry's first object, in file order."""
    files: dict[str, Path]
    """Where each `file` was found, or else where it was looked for."""
    models: dict[str, Scene]
    """What each `file` holds, unedited and in its own unit. One that is missing holds nothing."""
    factors: dict[str, float] = field(default_factory=dict)
    """From each file's unit to the scene's, where that is not 1."""
    as_stored: SceneDocument | None = None
    """The document before its edits were matched to the files, with only the work that found no object."""
    missing: frozenset[str] = frozenset()
    corrected: frozenset[str] = frozenset()
    """The files whose unit was set since they were read."""
    located: dict[str, Path] = field(default_factory=dict)
    """The files that the user pointed out."""

    def model_as_read(self, file: str) -> Snapshot:
        source = self.models[file].source
        return source.as_read if source and source.model else Snapshot(self.models[file])

    def stated_unit(self, file: str) -> str | None:
        source = self.models[file].source
        return source.as_read.settings["unit"] if source and source.model else self.models[file].unit


def origin_of(scene: Scene) -> SceneOrigin:
    if scene.source is None:
        return SceneOrigin(SceneDocument(version=1, objects=()), [], {}, {})
    if (model := scene.source.model) is None:
        return scene.source.origin
    # Inline, the model's objects keep their names, paths and numbers, so the scene can stand for it.
    entry = Entry(file=model.name, inline=True)
    return SceneOrigin(
        SceneDocument(version=1, objects=(entry,)), [0], {model.name: model}, {model.name: scene}
    )


def mapped_entries(entries: Sequence[Entry], change: Callable[[Entry], Entry]) -> tuple[Entry, ...]:
    return tuple(
        change(replace(entry, children=mapped_entries(entry.children, change)) if entry.children else entry)
        for entry in entries
    )
