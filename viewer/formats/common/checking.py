"""Tells a file that cannot hold what its name says, before a reader is started on it."""

import re
import stat
from pathlib import Path

_IMPOSTORS = {
    rb"version https://git-lfs": "it is a Git LFS pointer, not the model; fetch that with `git lfs pull`",
    rb"(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+html|html|head|body)\b": (
        "it is a web page, not a model; download the raw file"
    ),
}


def check_file(path: Path) -> None:
    """Raise OSError or ValueError unless `path` is a regular file that may hold what its name says."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
        raise ValueError(f"it is {kind}, not a file")
    if status.st_size == 0:
        raise ValueError("the file is empty")
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    for pattern, cause in _IMPOSTORS.items():
        if re.match(pattern, start, re.IGNORECASE | re.DOTALL):
            raise ValueError(cause)
