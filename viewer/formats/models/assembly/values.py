"""The named numbers that a file gives for its vertices and faces."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays (n,) or (n, k), under the file's names and in its types."""


def joined_values(blocks: Sequence[Values], sizes: Sequence[int]) -> dict[str, NDArray[Any]]:
    """The rows of several blocks end to end. What a block lacks is NaN, which makes that array floats."""
    if len(blocks) == 1:
        return dict(blocks[0])
    joined = {}
    for name in dict.fromkeys(name for block in blocks for name in block):
        given = [block[name] for block in blocks if name in block]
        shapes = {values.shape[1:] for values in given}
        if len(given) == len(blocks) and len(shapes) == 1:
            joined[name] = np.concatenate(given)
            continue
        kind = np.result_type(np.float32, *{values.dtype for values in given})
        joined[name] = np.full((sum(sizes), *max(shapes)), np.nan, kind)
        table, start = joined[name].reshape(sum(sizes), -1), 0
        for block, size in zip(blocks, sizes, strict=True):
            if name in block and size:
                rows = block[name].reshape(size, -1)
                table[start : start + size, : rows.shape[1]] = rows
            start += size
    return joined
