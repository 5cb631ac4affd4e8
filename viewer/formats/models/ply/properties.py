"""An element's properties by meaning. Those that nothing asks for are its values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.notices import notice
from viewer.formats.common.text import decode_names
from viewer.formats.models.assembly.colors import splat_colors, unpacked_rgb
from viewer.formats.models.assembly.faces import unit_colors
from viewer.formats.models.ply.header import Element
from viewer.formats.models.ply.records import Records
from viewer.geometry.arrays import Ints

_COLORS = ("red green blue alpha", "diffuse_red diffuse_green diffuse_blue diffuse_alpha", "r g b a")
_SPLAT_COLOR = ("f_dc_0", "f_dc_1", "f_dc_2")
_PADDING = b"_"
_OPAQUE = 0xFF000000


class ElementProperties:
    """Without `records`, it stands for an element that the file lacks."""

    def __init__(self, records: Records | None = None, declared: Element | None = None) -> None:
        self.records = records
        self.count = records.element.count if records else 0
        # Text is parsed as floats, so it is the header that knows a property's type.
        self._declared = {each.name: each for each in declared.properties} if declared else {}
        self._taken: set[str] = set()

    @property
    def is_splats(self) -> bool:
        return self._has_singles(_SPLAT_COLOR)

    def table(self, *spellings: str) -> NDArray[Any] | None:
        """The columns (count, k) of the first spelling, such as "x y z", that the element has in full."""
        for names in map(str.split, spellings):
            if self.records and self._has_singles(names):
                self._taken.update(names)
                return self.records.table(names)
        return None

    def lists(self, *spellings: str) -> tuple[NDArray[Any], Ints] | None:
        for name in spellings:
            if self.records and self.records.has_list(name):
                self._taken.add(name)
                return self.records.lists(name)
        return None

    def colors(self) -> NDArray[Any] | None:
        for names in (*_COLORS, *(each.rpartition(" ")[0] for each in _COLORS)):
            if (channels := self.table(names)) is not None:
                return _scaled_colors(channels, self._declared[names.split()[0]].type)
        for name in ("rgba", "rgb"):
            if self._has_singles([name]) and self._declared[name].type.itemsize == 4:
                return self._packed_colors(name)
        if self.records and self.is_splats:
            return splat_colors(self.records.table(_SPLAT_COLOR))
        return None

    def values(self, notices: list[str]) -> dict[str, NDArray[Any]]:
        """All that was not asked for so far. Lists of one length are vectors."""
        left = [
            each
            for each in self._declared.values()
            if each.name not in self._taken and each.spelling != _PADDING
        ]
        if not (self.records and left):
            return {}
        singles = [each.name for each in left if each.count_type is None]
        columns = dict(zip(singles, self.records.columns(singles), strict=True))
        values: dict[str, NDArray[Any]] = {}
        ragged = []
        for each, name in zip(left, decode_names([each.spelling for each in left]), strict=True):
            if each.count_type is not None:
                items, lengths = self.records.lists(each.name)
                if (lengths != lengths[0]).any() or lengths[0] == 0:
                    ragged += [name] if len(items) else []
                    continue
                columns[each.name] = items.reshape(self.count, -1)
            key = name if name not in values else f"{name} ({len(values) + 1})"
            values[key] = _as_declared(columns[each.name], each.type)
        notices += notice("Lists of differing lengths were skipped", ragged)
        return values

    def _has_singles(self, names: list[str] | tuple[str, ...]) -> bool:
        return self.records is not None and all(map(self.records.has_single, names))

    def _packed_colors(self, name: str) -> NDArray[np.uint8]:
        packed: Any = self.table(name)
        packed = packed[:, 0]
        # In text, PCL may write the number itself for what it declares a float.
        is_number = packed.dtype == np.float64 and ((packed >= _OPAQUE) & (packed < 2**32)).all()
        with np.errstate(all="ignore"):
            if is_number or self._declared[name].type.kind != "f":
                packed = packed.astype(np.int64)
            return unpacked_rgb(packed, has_alpha=name == "rgba")


def _as_declared(values: NDArray[Any], kind: np.dtype) -> NDArray[Any]:
    """Whole numbers from text get their type back. Fractions keep every digit that was written."""
    if kind.kind == "f" or values.dtype.kind != "f":
        return values
    with np.errstate(invalid="ignore"):
        whole = values.astype(kind)
    return whole if np.array_equal(whole, values) else values


def _scaled_colors(colors: NDArray[Any], kind: np.dtype) -> NDArray[Any]:
    if colors.dtype == np.uint8:
        return colors
    if kind.kind == "f" or (colors != np.floor(colors)).any():
        return unit_colors(colors)
    if kind.itemsize > 1 and colors.max() > 255:
        return np.clip(colors / 65_535, 0, 1)
    return np.clip(colors, 0, 255).astype(np.uint8)
