"""Blaming a file for what goes wrong while it is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from viewer.formats.common.errors import LoadError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns what a reader raises into a LoadError that names `path`."""
    try:
        yield
    except OSError as error:
        raise LoadError(path, (error.strerror or str(error)).lower()) from error
    except ValueError as error:
        raise LoadError(path, str(error), getattr(error, "line", None)) from error
    except MemoryError:
        raise LoadError(path, "there is not enough memory to read it") from None
