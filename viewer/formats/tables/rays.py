"""Files of rays, read a block at a time so that their size does not matter."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from viewer.formats.common.checking import check_file
from viewer.formats.common.reading import reading
from viewer.formats.common.text import decoded_blocks
from viewer.formats.tables.cells import is_number
from viewer.formats.tables.layout import Columns
from viewer.formats.tables.reading import Table
from viewer.geometry.arrays import Floats

_BLOCK_RAYS = 2**16
_KEYS = ("ox", "oy", "oz", "dx", "dy", "dz")
_ORIGINS = ("o{axis}", "origin{axis}", "origin{index}", "start{axis}", "{axis}", "p{axis}", "points{index}")
_DIRECTIONS = ("d{axis}", "direction{axis}", "direction{index}", "dir{axis}", "{ijk}", "v{axis}", "{uvw}")


def _spellings(key: str) -> list[str]:
    index = "xyz".index(key[1])
    patterns = _ORIGINS if key[0] == "o" else _DIRECTIONS
    return [each.format(axis=key[1], index=index, ijk="ijk"[index], uvw="uvw"[index]) for each in patterns]


_RAYS = Columns(
    {key: _spellings(key) for key in _KEYS},
    required=_KEYS,
    without_header=lambda cells: _KEYS if len(cells) == len(_KEYS) and all(map(is_number, cells)) else None,
)


def read_rays(path: Path) -> Iterator[tuple[Floats, float]]:
    """Blocks (n, 6) of origins and directions, each with the share of the file read. Raises LoadError."""
    with reading(path):
        check_file(path)
        count = 0
        for rays, share in (_array_blocks if path.suffix.lower() == ".npy" else _table_blocks)(path):
            _check(rays, count)
            count += len(rays)
            yield rays, share


def _table_blocks(path: Path) -> Iterator[tuple[Floats, float]]:
    with path.open("rb") as file:
        size = path.stat().st_size
        for block in Table(decoded_blocks(file), _RAYS).blocks():
            yield block, file.tell() / size


def _array_blocks(path: Path) -> Iterator[tuple[Floats, float]]:
    def mapped() -> np.ndarray:
        try:
            return np.atleast_2d(np.lib.format.open_memmap(path, "r"))
        except (ValueError, OverflowError) as error:
            raise ValueError(f"it is not a whole .npy file of numbers: {error}") from None

    shape, kind = (array := mapped()).shape, array.dtype
    if kind.kind not in "fiu" or (shape[-1] != 6 and shape[1:][-2:] != (2, 3)):
        raise ValueError(f"rays are numbers of shape (n, 6) or (n, 2, 3), not {kind} of shape {shape}")
    step = max(1, 6 * _BLOCK_RAYS // max(1, math.prod(shape[1:])))
    for start in range(0, shape[0], step):
        # Mapped anew each time, so that the pages already read do not stay in memory.
        block = np.array(mapped()[start : start + step], np.float64, order="C")
        yield block.reshape(-1, 6), min(1.0, (start + step) / shape[0])


def _check(rays: Floats, before: int) -> None:
    if not np.isfinite(rays).all():
        faulty, fault = ~np.isfinite(rays).all(axis=1), "is not finite"
    else:
        faulty, fault = (rays[:, 3] == 0) & (rays[:, 4] == 0) & (rays[:, 5] == 0), "has a direction of zero"
    if faulty.any():
        raise ValueError(f"ray {before + int(faulty.argmax())}, counted from 0, {fault}")
