"""Safe use of ufbx's Python binding. Only for a child process that ends without cleaning up."""

import gc
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from viewer.formats.common.limits import MAX_DEPTH
from viewer.formats.common.text import decode
from viewer.geometry.arrays import Floats, Ints

# The binding hands out each element without counting the reference, so to let go of one frees it twice.
_held: list[Any] = []


def held(elements: Iterable[Any]) -> list[Any]:
    """Every list of elements is read through this, which keeps them for good."""
    _held.append(list(elements))
    return _held[-1]


def open_scene(path: str) -> Any:
    import ufbx

    gc.disable()
    with open(path, "rb") as file:
        data = file.read()
    if not data.startswith(b"Kaydara FBX Binary"):
        data = decode(data).lstrip().replace("\r", "\n").encode()
        if data.startswith((b";", b"FBXHeader")) and not _ends_well(data):
            raise ValueError("it is cut short: its FBX text ends too early")
    try:
        scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            ignore_animation=True,
            evaluate_skinning=True,
            skip_mesh_parts=True,
            use_blender_pbr_material=True,
            index_error_handling=ufbx.IndexErrorHandling.NO_INDEX,
            node_depth_limit=MAX_DEPTH,
        )
    except Exception as error:
        cause = "it is cut short or damaged, or an index is out of range"
        cause = cause if isinstance(error, ufbx.UnknownError) else str(error).lower()
        raise ValueError(f"it cannot be read as FBX: {cause}") from None
    held([scene, held(scene.elements)])
    return scene


def _ends_well(text: bytes) -> bool:
    """ufbx takes the end of the text for the end of any open block, and would show a part of the scene."""
    lines = [line for line in map(bytes.strip, text[-65_536:].splitlines()) if line[:1] not in b";\0"]
    if not (lines and lines[-1].endswith(b"}")):
        return False
    version = re.search(rb"FBXVersion:\s*(\d{4})|; FBX (\d)\.", text[:65_536])
    if version and (version[1] or version[2]) < b"6":  # These nest their objects, and have no connections.
        syntax = re.sub(rb'"[^"\n]*"|;.*', b"", text)
        return syntax.count(b"{") == syntax.count(b"}")
    return b"Connections" in text


def table_of(vectors: Any, width: int) -> Floats:
    return np.fromiter(chain.from_iterable(vectors), np.float64, width * len(vectors)).reshape(-1, width)


def integers_of(numbers: Any) -> Ints:
    """The mark for a missing index becomes -1."""
    return np.fromiter(numbers, np.int64, len(numbers)).astype(np.int32)


def matrix_of(columns: Any) -> Floats:
    matrix = np.eye(4)
    matrix[:3] = table_of(columns, 3).T
    return matrix
