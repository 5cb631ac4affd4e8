"""The files opened last."""

from pathlib import Path

from viewer.editor.files import preferences

_KEPT = 10


def recent_files() -> list[Path]:
    try:
        return [Path(name) for name in preferences.recall("recent")]
    except TypeError:
        return []


def remember(paths: list[Path]) -> None:
    names = list(dict.fromkeys(str(path) for path in [*paths, *recent_files()]))
    preferences.keep("recent", names[:_KEPT])
