"""Loading in a process that has little memory and little time."""

import os
import subprocess
import sys

import pytest

_SCRIPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
import viewer
for path in sys.argv[2:]:
    try:
        print("opened:", *viewer.load(path).notices)
    except viewer.LoadError as error:
        print("refused:", error)
"""


def load_capped(*paths, megabytes=1024, seconds=60):
    """One line a file: "refused: " and the message, or "opened:" and the notices."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on address space")
    command = [sys.executable, "-c", _SCRIPT, str(megabytes * 2**20), *map(str, paths)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=seconds, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
