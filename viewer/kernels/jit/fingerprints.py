"""Names for cache files that change with any source that goes into a kernel, and not its own file alone."""

import os
import re
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

_KERNELS = os.path.dirname(os.path.dirname(__file__))
_KERNEL_IMPORT = re.compile(rb"\nfrom viewer\.kernels([\w.]*) import (\([^)]*|.*)")
_COMPILER = os.path.join(_KERNELS, "jit", "dispatchers.py")


def fingerprint(function: Callable[..., Any]) -> str:
    return (_digest(function.__code__.co_filename) + _digest(_COMPILER)).hex()


@cache
def _digest(path: str) -> bytes:
    """Of a source file and of the kernels that it imports, directly or not. hashlib would load OpenSSL."""
    with open(path, "rb") as file:
        source = file.read()
    parts = [source]
    for module, names in _KERNEL_IMPORT.findall(source):
        home = _KERNELS + module.decode().replace(".", os.sep)
        in_package = [os.path.join(home, name) for name in re.findall(r"\w+", names.decode())]
        for imported in in_package if os.path.isdir(home) else [home]:
            if os.path.isfile(f"{imported}.py"):
                parts.append(_digest(f"{imported}.py"))
    return zlib.crc32(b"".join(parts)).to_bytes(4)
