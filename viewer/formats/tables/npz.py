"""Writing a NumPy archive whose arrays come in blocks of rows."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy


def write_npz(file: BinaryIO, blocks: Iterable[Mapping[str, np.ndarray]], scratch: Path) -> None:
    """An archive holds its arrays one after the other, so each waits in a nameless file in `scratch`."""
    with ExitStack() as stack:
        waiting: dict[str, tuple[IO[bytes], dict[str, Any]]] = {}
        for block in blocks:
            for name, array in block.items():
                if name not in waiting:
                    header = npy.header_data_from_array_1_0(np.ascontiguousarray(array[:0]))
                    waiting[name] = stack.enter_context(tempfile.TemporaryFile(dir=scratch)), header
                spool, header = waiting[name]
                spool.write(np.ascontiguousarray(array, header["descr"]).reshape(-1).view(np.uint8).data)
                header["shape"] = (header["shape"][0] + len(array), *array.shape[1:])
        with zipfile.ZipFile(file, "w") as archive:
            for name, (spool, header) in waiting.items():
                with spool, archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    npy.write_array_header_1_0(member, header)
                    spool.seek(0)
                    shutil.copyfileobj(spool, member, 2**20)
