"""Words into numbers. Each step moves a cursor in every word at once, over up to eight digits."""

import re

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.scanning.block import SPACE, Block, keyword
from viewer.formats.models.scanning.rounding import nearest_floats
from viewer.geometry.arrays import Bools, Floats, Ints

_ZEROS = 0x3030303030303030
_TENS = 10 ** np.arange(9, dtype=np.uint64)
_TOO_LONG = 10**19
_ROOM = np.uint64(_TOO_LONG) // _TENS
_MOST_STEPS = 4
_WINDOWS_SPECIAL = re.compile(r"([-+]?)(?:1\.#(inf)|1\.#[a-z]+|nan\(\w*\))0*(?:e[-+]0+)?", re.IGNORECASE)


def read_floats(block: Block, starts: Ints) -> Floats:
    """The float64 nearest to each word. A comma is a decimal point too."""
    negative, first = _sign(block, starts)
    mantissas, at = _digits(block, first)
    digits, following = at - first, block.chars.take(at)
    exponents = np.zeros(len(starts), np.int64)
    if (point := (following | 2) == ord(".")).any():  # "," and "." differ in that one bit.
        fraction = at + point
        mantissas, at = _digits(block, fraction, mantissas)
        exponents = fraction - at
        digits -= exponents
        following = block.chars.take(at)
    plain = digits > 0
    if (scientific := (following | 0x20) == ord("e")).any():
        powers, after = read_integers(block, at + scientific)
        plain &= ~scientific | (after > at + 1)
        exponents += powers * scientific
        at = np.where(scientific, after, at)
        following = block.chars.take(at)
    plain &= (following <= SPACE) & (mantissas < _TOO_LONG) & (digits < 8 * _MOST_STEPS)
    values, certain = nearest_floats(mantissas, exponents)
    values.view(np.uint64)[:] |= negative.astype(np.uint64) << 63
    if not (plain := plain & certain).all():
        values[~plain] = np.nan
        # Scanners write "nan" for each anchor that they missed, which may be most.
        rest = np.flatnonzero(~plain)[block.keywords(first[~plain]) != keyword("nan")]
        values[rest] = [_unusual_float(block, start) for start in starts[rest].tolist()]
    return values


def read_integers(block: Block, starts: Ints) -> tuple[Ints, Ints]:
    """The integers at `starts`, cut off at 2**62, and where each ends. With none there: 0, and the start."""
    negative, first = _sign(block, starts)
    magnitudes, ends = _digits(block, first)
    values = np.minimum(magnitudes, 2**62, out=magnitudes).view(np.int64)
    if first is starts:
        return values, ends
    return np.where(negative, -values, values), np.where(ends > first, ends, starts)


def _sign(block: Block, at: Ints) -> tuple[Bools, Ints]:
    chars = block.chars.take(at)
    negative = chars == ord("-")
    signed = negative | (chars == ord("+"))
    return negative, at + signed if signed.any() else at


def _digits(
    block: Block, at: Ints, values: NDArray[np.uint64] | None = None
) -> tuple[NDArray[np.uint64], Ints]:
    """Append the digits at each cursor to `values`, which stick at _TOO_LONG, and move past them."""
    for _ in range(_MOST_STEPS):
        more, counts = _eight_digits(block.eights[at])
        if values is not None:
            scales = counts.astype(np.intp)
            more += values * _TENS.take(scales)
            if values.max(initial=0) >= _ROOM[-1]:
                more[values >= _ROOM.take(scales)] = _TOO_LONG
        values, at = more, at + counts
        if counts.max(initial=0) < 8 or not (block.chars.take(at) - ord("0") < 10).any():
            break
    assert values is not None
    return values, at


def _eight_digits(eights: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """The value and the count of the digits that each eight bytes start with. Overwrites `eights`."""
    eights ^= _ZEROS
    stops = (eights.view(np.uint8) > 9).view("<u8")
    stops ^= stops - 1
    counts = np.bitwise_count(stops) >> 3
    eights <<= 64 - counts * 8
    # In each lane, one product puts (first half) * 10**k + (second half) into the upper half.
    for lane, half_bits, scale in (("<u2", 8, 10), ("<u4", 16, 100), ("<u8", 32, 10_000)):
        lanes = eights.view(lane)
        lanes *= (scale << half_bits) + 1
        lanes >>= half_bits
    return eights, counts


def _unusual_float(block: Block, start: int) -> float:
    """NaN, infinity, more digits than 64 bits hold, a near tie, or a comma after the number."""
    word = block.word_at(start).decode(errors="replace").removesuffix(",")
    if "#" in word or "(" in word:
        word = _WINDOWS_SPECIAL.sub(lambda found: found[1] + (found[2] or "nan"), word)
    try:
        return float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("_", "?"))
    except ValueError:
        raise block.fault(f"{block.quoted(start)} is not a number", start) from None
