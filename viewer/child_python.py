"""Starts another Python that imports what this one does."""

import os
import subprocess
import sys
from typing import Any


def start_python(*arguments: Any, talks: bool = False) -> subprocess.Popen[bytes]:
    """With `talks` its three streams are pipes, and otherwise they lead nowhere.

    The child never imports from the working folder by itself.
    """
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    stream = subprocess.PIPE if talks else subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],
        env=os.environ | {"PYTHONPATH": search_path, "OPENBLAS_NUM_THREADS": "1"},
        stdin=stream,
        stdout=stream,
        stderr=stream,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
