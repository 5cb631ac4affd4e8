"""Feeds a model part to its parser as it unpacks, and takes long lists of vertices and triangles past it."""

import re
from collections.abc import Iterable

import numpy as np

from viewer.formats.common.markup import parsing
from viewer.formats.models.threemf.model import Model
from viewer.formats.models.threemf.rows import ElementRows

_LIST_START = re.compile(rb"<(vertices|triangles)>")
_SHORTEST_RUN = 8192
_LONGEST_TAG = 2**25


def read_model(name: str, chunks: Iterable[bytes]) -> Model:
    stream = _Stream()
    for chunk in chunks:
        stream.take(name, chunk)
    stream.take(name, b"")
    if stream.model.unit is None:
        raise ValueError(f"its part {name} is not a 3MF model")
    return stream.model


class _Stream:
    def __init__(self) -> None:
        self.model = Model()
        self._rest = b""
        self._fed = self._lines_passed = 0
        self._list: tuple[ElementRows, bytes] | None = None
        """The rows and the end tag of the list that the parser stands in, between two elements."""

    def take(self, name: str, chunk: bytes) -> None:
        """An empty chunk ends the part."""
        try:
            with parsing():
                self._take(self._rest + chunk, last=not chunk)
        except (ValueError, LookupError) as error:  # The second is for an unknown encoding.
            line = self.model.parser.CurrentLineNumber + self._lines_passed
            raise ValueError(f"{error} (line {line} of {name})") from None

    def _take(self, text: bytes, last: bool) -> None:
        start, self._rest = 0, b""
        while start < len(text):
            if self._list:
                start = self._take_rows(text, start, *self._list)
                if self._list and not last:
                    self._rest = text[start:]
                    return
                self._list = None
            found = _LIST_START.search(text, start)
            stop = found.end() if found else len(text)
            if not found and not last and (cut := text.rfind(b"<", max(start, stop - 16))) >= 0:
                stop, self._rest = cut, text[cut:]  # It may be the first half of a list's start.
            self._feed(text[start:stop])
            if not found:
                break
            # The same bytes in a comment open no list.
            if self.model.open_list and self.model.open_list[0] == self._fed - len(found[0]):
                self._list = self.model.open_list[1], b"</" + found[1]
            start = stop
        if last:
            self.model.parser.Parse(b"", True)

    def _take_rows(self, text: bytes, start: int, rows: ElementRows, end_tag: bytes) -> int:
        stop = text.find(end_tag, start)
        ended = stop >= 0
        if not ended:
            stop = text.rfind(end_tag[:1] + end_tag[2:6], start)  # The last element may be incomplete.
            if len(text) - start < _SHORTEST_RUN * 2:
                return start
        run = text[start : max(start, stop)]
        taken = len(run) >= _SHORTEST_RUN and rows.extend(run)
        if ended or not taken:
            self._list = None
        if taken:
            self._lines_passed += int(np.count_nonzero(np.frombuffer(run, np.uint8) == ord("\n")))
        return stop if taken else start

    def _feed(self, text: bytes) -> None:
        self.model.parser.Parse(text)
        self._fed += len(text)
        if self._fed - self.model.parser.CurrentByteIndex > _LONGEST_TAG:
            raise ValueError(f"a tag or comment is longer than the limit of {_LONGEST_TAG >> 20} MiB")
