"""mantissa * 10**exponent, correctly rounded to float64."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints

_EXACT_TENS = np.array([float(10**power) for power in range(23)])
# Within this, no term of the long product overflows or becomes subnormal.
_WIDEST_EXPONENT = 250
# The long product is off by less than 2**-102 of itself.
_MARGIN = 2.0**-98


def nearest_floats(mantissas: NDArray[np.uint64], exponents: Ints) -> tuple[Floats, Bools]:
    """The values, and which of them are certain. The rare others need exact arithmetic."""
    # While both factors are exact in float64, the one division rounds correctly.
    easy = (mantissas <= 2**53) & (exponents <= 0) & (exponents > -len(_EXACT_TENS))
    values = mantissas.view(np.int64).astype(np.float64)
    values /= _EXACT_TENS.take(-exponents, mode="clip")
    if not easy.all():
        hard = np.flatnonzero(~easy)
        values[hard], easy[hard] = _long_product(mantissas[hard], exponents[hard])
    return values, easy


def _long_product(mantissas: NDArray[np.uint64], exponents: Ints) -> tuple[Floats, Bools]:
    """Multiply with each factor as the sum of two floats. It is certain unless it lies next to a tie."""
    low_bits = mantissas & 0xFFFFFFFF
    upper, lower = (mantissas - low_bits).astype(np.float64), low_bits.astype(np.float64)
    mantissa = upper + lower
    mantissa_rest = (upper - mantissa) + lower
    power, power_rest = (column.take(exponents + _WIDEST_EXPONENT, mode="clip") for column in _powers())
    product = mantissa * power
    (a, b), (c, d) = _halves(mantissa), _halves(power)
    rest = ((a * c - product) + a * d + b * c) + b * d  # What `product` lost, exactly (Dekker).
    rest += mantissa * power_rest + mantissa_rest * power
    below, above = product + (rest - product * _MARGIN), product + (rest + product * _MARGIN)
    return below, (below == above) & (np.abs(exponents) <= _WIDEST_EXPONENT)


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Two floats of 26 bits that add up to each value, so that their products are exact."""
    spread = values * (2.0**27 + 1)
    upper = spread - (spread - values)
    return upper, values - upper


@cache
def _powers() -> Floats:
    """Each power of ten as the nearest float, and what that leaves over: (2, n)."""
    pairs = []
    for exponent in range(-_WIDEST_EXPONENT, _WIDEST_EXPONENT + 1):
        over, under = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        top, bottom = (over / under).as_integer_ratio()
        pairs.append((over / under, (over * bottom - top * under) / (under * bottom)))
    return np.array(pairs).T.copy()
