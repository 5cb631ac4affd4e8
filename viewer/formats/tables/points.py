"""Files of points to ask about."""

from pathlib import Path

import numpy as np

from viewer.formats.common.checking import check_file
from viewer.formats.common.reading import reading
from viewer.formats.common.text import decoded_blocks
from viewer.formats.landmarks.columns import LANDMARK_COLUMNS
from viewer.formats.tables.reading import Table
from viewer.geometry.arrays import Floats


def read_points(path: Path) -> Floats:
    """(n, 3), from a table or a .npy file. Raises LoadError."""
    with reading(path):
        check_file(path)
        if path.suffix.lower() == ".npy":
            points: np.ndarray = np.lib.format.open_memmap(path, "r")
            if points.dtype.kind not in "fiu" or points.shape[-1:] != (3,):
                raise ValueError(f"points are numbers of shape (n, 3), not {points.dtype} of {points.shape}")
        else:
            with path.open("rb") as file:
                blocks = Table(decoded_blocks(file), LANDMARK_COLUMNS).blocks()
                points = np.concatenate([np.empty((0, 3)), *blocks])
        points = np.array(points, np.float64).reshape(-1, 3)
        if not (finite := np.isfinite(points).all(axis=1)).all():
            raise ValueError(f"point {finite.argmin()}, counted from 0, is not finite")
        return points
