"""What the commands print."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.formats.loading import load

if TYPE_CHECKING:
    from viewer.picking.hit import Hit
    from viewer.scene.scene import Scene


def open_scene(path: Path) -> "Scene":
    scene = load(path)
    print_notices(scene.notices)
    return scene


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print("pickview: note:", printable(notice), file=sys.stderr)


def print_hits(found: "Hit | list[Hit] | None") -> None:
    if isinstance(found, list):
        print(f"[{', '.join(hit.to_json() for hit in found)}]", flush=True)
    else:
        print("null" if found is None else found.to_json(), flush=True)


def printable(text: str) -> str:
    """Names come from files, and must not break a line or steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
