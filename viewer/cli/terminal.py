"""What the commands print."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from viewer.formats.loading import load

if TYPE_CHECKING:
    from viewer.picking.hit import Hit
    from viewer.scene.scene import Scene

T = TypeVar("T")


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


def with_progress(stage: str, steps: Iterable[tuple[T, float]], hidden: bool = False) -> Iterator[T]:
    """The steps without their shares of the whole, which a bar shows on a terminal."""
    if hidden or not sys.stderr.isatty():
        yield from (step for step, _ in steps)
        return
    from tqdm import tqdm

    with tqdm(desc=stage, total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False) as bar:
        for step, share in steps:
            yield step
            bar.update(share - bar.n)


def printable(text: str) -> str:
    """Names come from files, and must not break a line or steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
