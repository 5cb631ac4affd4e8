"""Tells whether files have changed."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from viewer.scene.source import stamp_of

Stamps: TypeAlias = dict[Path, tuple[int, int, int] | None]


def stamps_of(paths: Iterable[Path]) -> Stamps:
    """None for a file that is not there."""
    return {path: stamp_of(path) for path in paths}
