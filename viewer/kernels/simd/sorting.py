"""Sorting the lanes of a vector, by a bitonic sorting network (Batcher 1968)."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import make_vector, maximum, minimum, shuffle, where
from viewer.kernels.simd.types import Int32x8, Simd


@inlined
def descending(keys: Int32x8) -> Int32x8:
    halves = descending_halves(shuffle(keys, keys, "0123456701234567"))
    return shuffle(halves, halves, "01234567")


@inlined
def descending_halves(keys: Simd) -> Simd:
    """Two sets of eight int32 at once, which wide processors sort as quickly as one."""
    keys = _exchanged(keys, shuffle(keys, keys, "1032547698badcfe"), 1)
    keys = _exchanged(keys, shuffle(keys, keys, "32107654ba98fedc"), 2)
    keys = _exchanged(keys, shuffle(keys, keys, "1032547698badcfe"), 1)
    keys = _exchanged(keys, shuffle(keys, keys, "76543210fedcba98"), 4)
    keys = _exchanged(keys, shuffle(keys, keys, "23016745ab89efcd"), 2)
    return _exchanged(keys, shuffle(keys, keys, "1032547698badcfe"), 1)


@inlined
def _exchanged(keys: Simd, partners: Simd, bit: Int) -> Simd:
    """Of each two partners, the lane whose number has this bit takes the lesser."""
    lanes = make_vector((np.int32(0), 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7))
    return where(lanes & bit > 0, minimum(keys, partners), maximum(keys, partners))
