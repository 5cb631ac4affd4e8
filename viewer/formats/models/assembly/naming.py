"""Statements that name an object or a material for the elements that follow them."""

import re

import numpy as np

from viewer.formats.common.text import decode_names
from viewer.geometry.arrays import Ints

# "Material #25" is a name, so only a "#" that stands alone starts a comment.
_COMMENT = re.compile(rb"(^|\s)#(\s.*)?$")


def without_comment(rest: bytes) -> bytes:
    return _COMMENT.sub(b"", rest).rstrip() if b"#" in rest else rest


def names_in_force(offsets: Ints, names: list[bytes], places: list[Ints]) -> tuple[list[str], list[Ints]]:
    """Which name holds for the elements at each array of places, given where each name is stated.

    Returns the distinct names that hold for some element, in the order first stated, and each element's
    index among them. Before the first statement the name is "".
    """
    numbers = {b"": 0}
    stated = np.array([0, *(numbers.setdefault(name, len(numbers)) for name in names)])
    reaches = [np.diff(np.searchsorted(place, offsets), prepend=0, append=len(place)) for place in places]
    used = np.zeros(len(numbers), bool)
    used[stated[np.any(reaches, axis=0)]] = True
    indices = (np.cumsum(used, dtype=np.int32) - 1)[stated]
    kept = [name for name, is_used in zip(numbers, used.tolist(), strict=True) if is_used]
    return decode_names(kept), [np.repeat(indices, reach) for reach in reaches]
