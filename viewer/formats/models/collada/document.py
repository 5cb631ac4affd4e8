"""A COLLADA document's elements by their ids, and its sources as arrays."""

from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.common.budget import Budget
from viewer.formats.models.collada.numbers import count_in, floats_in
from viewer.geometry.arrays import Floats


class ColladaDocument:
    def __init__(self, root: Element, notices: list[str]) -> None:
        self.root, self.notices, self.budget = root, notices, Budget()
        # By tag too, as many writers give one id to a node and to its geometry.
        self._elements: dict[tuple[str, str], Element] = {}
        for element in root.iter():
            if name := element.get("id"):
                self._elements.setdefault((element.tag, name), element)
        self._floats: Callable[[Element], Floats] = cache(lambda array: floats_in(array.text))

    def find(self, tag: str, url: str | None) -> Element | None:
        """Nothing outside the document is ever found."""
        name = (url or "").strip().removeprefix("#")
        found = self._elements.get((tag, name))
        return self._elements.get((tag, unquote(name))) if found is None else found

    def need(self, tag: str, url: str | None) -> Element:
        if (found := self.find(tag, url)) is None:
            raise ValueError(f"it refers to the {tag} {url}, which it does not hold")
        return found

    def rows(self, url: str | None, width: int) -> Floats:
        """The first values of each row of a source (n, at most width)."""
        source = self.need("source", url)
        accessor = source.find("technique_common/accessor")
        accessor = Element("accessor", stride=str(width)) if accessor is None else accessor
        array = source.find("float_array")
        values = self._floats(self.need("float_array", accessor.get("source")) if array is None else array)
        stride = count_in(accessor, "stride", max(len(accessor), 1))
        values = values[count_in(accessor, "offset", 0) :]
        # A parameter with no name is a value to pass over.
        columns = [column for column, param in enumerate(accessor) if param.get("name")][:width]
        if len(accessor) <= 1 or not columns:
            columns = list(range(min(stride, width)))
        if not columns or columns[-1] >= stride:
            raise ValueError(f"the source {url} has more parameters than its stride of {stride}")
        # Writers often miscount, so the values present decide. An index past them is caught later.
        starts = np.arange(0, len(values) - columns[-1], stride)[: count_in(accessor, "count", 0) or None]
        self.budget.spend(8 * len(starts) * width)
        return values[starts[:, None] + columns]

    def names(self, url: str | None) -> list[str]:
        source = self.need("source", url)
        arrays = (source.findtext(f"{kind}_array") for kind in ("Name", "IDREF", "SIDREF"))
        return next(filter(None, arrays), "").split()


def inputs_of(element: Element | None) -> dict[str, Element]:
    """The first input with each meaning."""
    inputs = [] if element is None else element.findall("input")
    return {each.get("semantic", ""): each for each in reversed(inputs)}


def input_of(element: Element | None, semantic: str) -> Element:
    if (found := inputs_of(element).get(semantic)) is None:
        raise ValueError(f"an input for {semantic} is missing")
    return found
