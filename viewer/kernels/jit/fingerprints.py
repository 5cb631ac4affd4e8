"""Names for cache files that change with any source that goes into a kernel, and not its own file alone."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from typing import Any

_KERNELS = os.path.dirname(os.path.dirname(__file__))
_KERNEL_IMPORT = re.compile(rb"\nfrom viewer\.kernels([\w.]*) import (\([^)]*|.*)")
_COMPILER = os.path.join(_KERNELS, "jit", "dispatchers.py")


def fingerprint(function: Callable[..., Any]) -> str:
    return hashlib.sha256(_digest(function.__code__.co_filename) + _digest(_COMPILER)).hexdigest()[:12]


@cache
def _digest(path: str) -> bytes:
    """Of a source file and of the kernels that it imports, directly or not."""
    with open(path, "rb") as file:
        source = file.read()
    digest = hashlib.sha256(source)
    for module, names in _KERNEL_IMPORT.findall(source):
        home = _KERNELS + module.decode().replace(".", os.sep)
        in_package = [os.path.join(home, name) for name in re.findall(r"\w+", names.decode())]
        for imported in in_package if os.path.isdir(home) else [home]:
            if os.path.isfile(f"{imported}.py"):
                digest.update(_digest(f"{imported}.py"))
    return digest.digest()
