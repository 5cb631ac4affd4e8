"""Which fields number classes, though their files store them as floats."""

import re
from weakref import WeakKeyDictionary

import numpy as np

from viewer.scene.shapes.attributes import Attribute

MOST_CLASSES = 1024
_LABEL_NAME = re.compile(r"label|class|segment|categor|material|region|group|cluster|part|flag|(^|[\W_])id$")
_FEW_WHOLE_NUMBERS = WeakKeyDictionary[Attribute, bool]()


def is_label_name(name: str) -> bool:
    return _LABEL_NAME.search(name.casefold()) is not None


def is_discrete(name: str, attribute: Attribute) -> bool:
    """Whether a point takes the nearest corner's value, as nothing lies between two of them."""
    values = attribute.values
    if values.dtype.kind != "f":
        return True
    if values.size != len(values) or not is_label_name(name):
        return False
    if attribute not in _FEW_WHOLE_NUMBERS:
        is_whole = np.array_equal(values, np.rint(values), equal_nan=True)
        _FEW_WHOLE_NUMBERS[attribute] = is_whole and len(np.unique(values)) <= MOST_CLASSES
    return _FEW_WHOLE_NUMBERS[attribute]
