"""Readers whose library is an optional extra."""

import sys
import time
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from viewer.progress import explain_wait, report

INSTALLING = Path(sys.prefix, ".installing")
"""Locked while scripts/view installs the extras behind the running viewer."""


def require(module: str, format_name: str) -> None:
    if INSTALLING.exists():
        _wait_for_installer(format_name)
    if find_spec(module) is None:
        raise ValueError(
            f"{format_name} needs the optional reader {module}; "
            'install it with `pip install ".[all]"` in the project\'s folder'
        )


def _wait_for_installer(format_name: str) -> None:
    import fcntl  # The script runs on Unix alone.

    with INSTALLING.open("rb") as lock:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                break
            explain_wait(f"waiting for the reader of {format_name}, which is being installed")
            report(f"Installing the reader of {format_name}")
            time.sleep(0.1)
    invalidate_caches()
