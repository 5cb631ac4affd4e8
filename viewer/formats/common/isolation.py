"""Runs a native library in a child process, where a broken file can crash or hang it without harm."""

import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from viewer.child_python import start_python
from viewer.formats.common.limits import MAX_UNPACKED_BYTES
from viewer.formats.common.text import assumed_encodings, note_encodings
from viewer.progress import report

Result = TypeVar("Result")

_MEMORY = 4 * MAX_UNPACKED_BYTES


def run_isolated(function: Callable[..., Result], *arguments: Any, library: str, seconds: float) -> Result:
    """`function(*arguments)`, for a module's own function. Any failure is a ValueError.

    The wait reports progress, so it can be cancelled. `library` names what failed, for the message.
    """
    with tempfile.TemporaryDirectory(prefix="pickview-", ignore_cleanup_errors=True) as folder:
        request, answer = Path(folder, "request"), Path(folder, "answer")
        with request.open("wb") as file:
            pickle.dump((function, arguments), file, pickle.HIGHEST_PROTOCOL)
        deadline = time.monotonic() + seconds
        with start_python("-m", __name__, request, answer, str(seconds)) as child:
            try:
                while child.returncode is None:
                    report(f"Decoding {library}")
                    if time.monotonic() > deadline:
                        raise ValueError(f"decoding its {library} data took more than {seconds:.0f} seconds")
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(0.02)
            finally:
                child.kill()
        if child.returncode:
            raise ValueError(f"its {library} data is damaged: the decoder stopped on it")
        with answer.open("rb") as file:
            result, encodings = pickle.load(file)
    note_encodings(encodings)
    if isinstance(result, Exception):
        raise result
    return result


def _serve(request: str, answer: str, seconds: str) -> None:
    faulthandler.dump_traceback_later(float(seconds) + 5, exit=True)  # In case the parent is gone by then.
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # A tighter cap is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    encodings: set[str] = set()
    try:
        with open(request, "rb") as file, assumed_encodings() as encodings:
            function, arguments = pickle.load(file)
            result = function(*arguments)
    except MemoryError:
        result = MemoryError()
    except Exception as error:  # Each library has its own kinds, which the parent should not have to import.
        result = ValueError(str(error) or type(error).__name__)
    with open(answer, "wb") as file:
        pickle.dump((result, encodings), file, pickle.HIGHEST_PROTOCOL)
    os._exit(0)  # Skips the libraries' clean-up, which is slow and can itself crash.


if __name__ == "__main__":
    _serve(*sys.argv[1:])
