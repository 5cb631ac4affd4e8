"""Stream compaction by table: the lanes that a mask keeps, moved to the front without a branch."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Int32x8

_CLEAR_BITS = ~np.arange(256)[:, None] >> np.arange(8) & 1
_SET_BITS_FIRST = (np.argsort(_CLEAR_BITS, kind="stable") << 4 * np.arange(8)).sum(axis=1).astype(np.int32)
"""For each mask, eight positions of four bits."""


@inlined
def set_bits(mask: Int) -> Int32x8:
    """The positions of the set bits among eight, in order, and then those of the others."""
    return load(_SET_BITS_FIRST, mask, 1)[0] >> make_vector((np.int32(0), 4, 8, 12, 16, 20, 24, 28)) & 7
