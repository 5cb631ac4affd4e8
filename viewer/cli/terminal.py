"""What the commands print."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Timer
from typing import TYPE_CHECKING, Any, TypeVar

from viewer.editor.loading import load
from viewer.formats.common.errors import LoadError

if TYPE_CHECKING:
    from viewer.picking.hits.hit import Hit
    from viewer.picking.picker import Picker
    from viewer.scene.scene import Scene

T = TypeVar("T")
_WAITING = "Preparing to pick"


@contextmanager
def opened(path: Path, options: Mapping[str, Any] | None = None, whole: bool = True) -> Iterator["Scene"]:
    """The file's scene, whose notices are printed at the end.

    `options` are those of `load`. A scene must be `whole` where a missing model would read as a miss.
    """
    scene = load(path, **options or {})
    if whole and scene.stored:
        from viewer.formats.scene_file import missing_files

        for file in missing_files(scene):
            raise LoadError(
                path, f'the file "{file}" is missing; give its path with --locate {file.name} PATH'
            )
    with noted(scene):
        yield scene


@contextmanager
def noted(scene: "Scene") -> Iterator["Scene"]:
    """Prints its notices last, so that an error stays the only line."""
    yield scene
    for notice in scene.notices:
        print("pickview: note:", printable(notice), file=sys.stderr)


@contextmanager
def picking(scene: "Scene") -> Iterator["Picker"]:
    """A picker. If its answer is slow to come, a terminal says why."""
    from viewer.picking.picker import Picker  # Only now, so that a mistake is told without waiting for it.

    if not sys.stderr.isatty():
        yield Picker(scene)
        return
    show = partial(print, end="\r", file=sys.stderr, flush=True)
    waiting = Timer(1.0, show, [_WAITING])
    waiting.start()
    try:
        yield Picker(scene)
    finally:
        waiting.cancel()
        waiting.join()
        show(" " * len(_WAITING))


def print_hits(found: "Hit | list[Hit] | None") -> None:
    if isinstance(found, list):
        print(f"[{', '.join(hit.to_json() for hit in found)}]", flush=True)
    else:
        print("null" if found is None else found.to_json(), flush=True)


@contextmanager
def progress_bar(stage: str, steps: Iterable[tuple[T, float]], hidden: bool = False) -> Iterator[Iterator[T]]:
    """The steps without their shares of the whole, which a bar shows on a terminal."""
    if hidden or not sys.stderr.isatty():
        yield (step for step, _ in steps)
        return
    from tqdm import tqdm

    def shown() -> Iterator[T]:
        for step, share in steps:
            yield step
            bar.update(share - bar.n)

    with tqdm(desc=stage, total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False) as bar:
        yield shown()


def printable(text: str) -> str:
    """Names come from files, and must not break a line or steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
