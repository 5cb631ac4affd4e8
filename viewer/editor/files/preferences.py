"""The choices that last from one start to the next."""

import json
from contextlib import suppress
from typing import Any

from viewer.editor.files.user_folders import state_folder
from viewer.formats.common.atomic import SaveError, write_atomically


def recall(name: str) -> Any:
    """None if there is none, or if it cannot be read."""
    try:
        return json.loads((state_folder() / f"{name}.json").read_bytes())
    except (OSError, ValueError):
        return None


def keep(name: str, value: object) -> None:
    # It is a convenience, and never a reason to interrupt.
    with suppress(OSError, SaveError):
        state_folder().mkdir(parents=True, exist_ok=True)
        with write_atomically(state_folder() / f"{name}.json") as file:
            file.write(json.dumps(value).encode())
