"""The files opened last."""

import json
from contextlib import suppress
from pathlib import Path

from viewer.editor.files.user_folders import state_folder
from viewer.formats.common.atomic import SaveError, write_atomically

_KEPT = 10


def recent_files() -> list[Path]:
    try:
        return [Path(name) for name in json.loads((state_folder() / "recent.json").read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def remember(paths: list[Path]) -> None:
    names = list(dict.fromkeys(str(path) for path in [*paths, *recent_files()]))
    # The list is a convenience, and never a reason to interrupt.
    with suppress(OSError, SaveError):
        state_folder().mkdir(parents=True, exist_ok=True)
        with write_atomically(state_folder() / "recent.json") as file:
            file.write(json.dumps(names[:_KEPT]).encode())
