"""Writing a file whole or not at all."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from viewer.termination import drafts, unwinding_on_termination

PathLike: TypeAlias = str | os.PathLike[str]


class SaveError(Exception):
    """A file cannot be written, and stays as it was. The message is one line: the file and the cause."""

    def __init__(self, path: PathLike, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = Path(path), cause

    def __str__(self) -> str:
        return " ".join(f"{self.path} was not written: {self.cause}".splitlines())


@contextmanager
def write_atomically(path: PathLike, sources: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block ends well.

    Permissions and symbolic links stay. `sources` are the files that must never be replaced.
    """
    try:
        old = os.stat(path) if os.path.exists(path) else None
        if old and not stat.S_ISREG(old.st_mode):
            # A pipe or a device is written to, never replaced. A folder fails here.
            with open(path, "wb") as stream:
                yield stream
            return
        if old and any(is_same_file(path, source) for source in sources):
            raise SaveError(path, "it is one of the files being read; choose another name")
        if old and not (old.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise SaveError(path, "the file is read-only")
        with unwinding_on_termination(), _replacing(Path(os.path.realpath(path)), old) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror or str(error)
        raise SaveError(path, cause[:1].lower() + cause[1:]) from error
    except UnicodeEncodeError as error:
        raise SaveError(path, "a name holds a character that is not valid Unicode") from error


def is_same_file(first: PathLike, second: PathLike) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


@contextmanager
def _replacing(target: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    drafts.add(draft)
    try:
        with open(draft, "xb") as file:
            if old:
                _copy_permissions(old, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    finally:
        drafts.discard(draft)


def _replace(draft: Path, target: Path) -> None:
    # Windows refuses while either file is open elsewhere, as a virus scanner has it for a moment.
    for pause in (0.05, 0.1, 0.25, 0.6) if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    os.replace(draft, target)


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    # Some file systems have no owners or modes, and only root may give a file away.
    if hasattr(os, "chown"):
        for owner in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, *owner)
    with suppress(OSError):
        os.chmod(draft, stat.S_IMODE(old.st_mode))
