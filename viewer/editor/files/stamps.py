"""Tells whether files have changed."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

Stamps: TypeAlias = dict[Path, tuple[int, int, int] | None]


def stamps_of(paths: Iterable[Path]) -> Stamps:
    """None for a file that is not there."""
    stamps: Stamps = {}
    for path in paths:
        try:
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
        except OSError:
            stamps[path] = None
    return stamps
