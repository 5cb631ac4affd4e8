"""The further files that a model names: materials, buffers and images."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from viewer.formats.common.text import decode_file_name

# URLs, UNC and NT paths, and the folders in which Unix systems mount a host as soon as it is named.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|//|/+(\?\?|net|network|afs|smb)/", re.IGNORECASE)
_LONGEST_PATH = 4096
_DEEPEST_TAIL = 4
_IMAGE_FOLDERS = ("textures", "texture", "images", "maps")
_stand_in: ContextVar[tuple[Path, Path] | None] = ContextVar("stand_in", default=None)


@contextmanager
def standing_in_for(copy: Path, original: Path) -> Iterator[None]:
    """Meanwhile, the files that `copy` names are looked for beside `original`, as for a gzipped model."""
    token = _stand_in.set((copy, original))
    try:
        yield
    finally:
        _stand_in.reset(token)


class Companions:
    """Finds the files that one model names, and never asks the network for one."""

    def __init__(self, model: Path) -> None:
        copy, original = _stand_in.get() or (model, model)
        self.folder = (original if model == copy else model).absolute().parent
        self._listings: dict[Path, dict[str, str]] = {}
        self._found: dict[tuple[str, Path | None], Path | None] = {}

    def find(self, reference: str, folder: Path | None = None) -> Path | None:
        """The regular file that `reference` means from `folder`, by default the model's.

        Backslashes, quotes, letter case and spaces around a name do not matter. A path from another
        machine is matched by its last parts, beside the model.
        """
        if (reference, folder) not in self._found:
            spellings = dict.fromkeys([reference, reference.strip().strip('"')])
            found = (self._search(spelling, folder or self.folder) for spelling in spellings)
            self._found[reference, folder] = next(filter(None, found), None)
        return self._found[reference, folder]

    def _search(self, reference: str, folder: Path) -> Path | None:
        if len(reference) > _LONGEST_PATH or "\0" in reference:
            return None
        for start, parts in self._candidates(reference, folder):
            if not _is_remote(start.joinpath(*parts), self.folder) and (found := self._follow(start, parts)):
                return found
        return None

    def _candidates(self, reference: str, folder: Path) -> Iterator[tuple[Path, list[str]]]:
        reference = reference.replace("\\", "/")
        parts = [part for part in reference.split("/") if part not in ("", ".")]
        if parts and not _REMOTE.match(reference):
            anchor = Path(reference).anchor
            yield (Path(anchor), list(Path(reference).parts[1:])) if anchor else (folder, parts)
        tails = [parts[-count:] for count in range(min(len(parts), _DEEPEST_TAIL), 0, -1)]
        tails += [[name, parts[-1]] for name in _IMAGE_FOLDERS if parts]
        for start in dict.fromkeys([folder, self.folder]):
            yield from ((start, tail) for tail in tails if ".." not in tail and ":" not in "".join(tail))

    def _follow(self, path: Path, parts: list[str]) -> Path | None:
        for part in parts:
            name = part if os.path.exists(path / part) else self._listing(path).get(folded(part).strip())
            if name is None:
                return None
            path /= name
        # Pipes and devices never end, and the system's own endless files claim to be empty.
        return path if os.path.isfile(path) and (path.stat().st_size or self._is_near(path)) else None

    def _is_near(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder.resolve())

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = {folded(name).strip(): name for name in sorted(os.listdir(folder))}
            except OSError:
                self._listings[folder] = {}
        return self._listings[folder]


def _is_remote(path: Path, home: Path) -> bool:
    """Whether `path` names a host other than the one that the model itself lies on."""
    plain = Path(os.path.normpath(path))
    return bool(_REMOTE.match(plain.as_posix())) and plain.parts[:3] != home.parts[:3]


def folded(name: str) -> str:
    """What the spellings of one file's name or path have in common."""
    # macOS stores accents apart from their letters.
    return unicodedata.normalize("NFC", decode_file_name(name)).casefold()
