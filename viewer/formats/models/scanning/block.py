"""Whole lines of text, cut into words."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.errors import LineError
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges

SPACE = ord(" ")
"""Every byte up to this one parts words."""
_NEWLINE, _RETURN = b"\n\r"
_LOWER_CASE = 0x2020202020202020
_WORD = re.compile(rb"[^\0- ]*")
_CONTINUATION = re.compile(rb"\\[ \t\r]*\n")
# A no-break space from a web page, and the byte order mark of a file that was appended.
_WIDE_BLANKS = (b"\xc2\xa0", b"\xef\xbb\xbf")
_OUTER_BLANKS = re.compile(rb"^(?:[ \t]|\xc2\xa0)+|(?<![ \t\xa0])(?:[ \t\r]|\xc2\xa0)++$")
_ZEROS = bytes(512)


def keyword(word: str) -> int:
    """What `Block.keywords` gives for a word."""
    return int.from_bytes(bytes(letter | 0x20 for letter in word.encode()[:8]), "little")


class Block:
    """With `comments`, "#" hides the rest of its line, and a backslash at a line's end joins the next."""

    def __init__(
        self, text: bytes, offset: int, fault: Callable[[str, int], LineError], comments: bool
    ) -> None:
        # A line end on either side frames every line, and the padding lets eight bytes be read anywhere.
        self._text = b"".join((b"\n", text, b"\n       "))
        self.offset = offset - 1
        """Takes a position here to an offset in the file."""
        self._fault = fault
        if b"\0" in text and _ZEROS in text:
            raise self.fault(
                "it holds a run of zero bytes, so it is damaged or not text", text.find(_ZEROS) + 1
            )
        self._clean = _cleaned(self._text, comments)
        self.chars = np.frombuffer(self._clean, np.uint8)
        self.eights = np.ndarray(len(self.chars) - 7, "<u8", self._clean, strides=(1,))
        """The eight bytes from each position on, the first one lowest."""
        solid, marked = self.chars > SPACE, self.chars == _NEWLINE
        marked[1:] |= solid[1:] > solid[:-1]
        self.token_offsets: Ints = np.flatnonzero(marked)
        """The position of every word and every line end."""
        ends = np.flatnonzero(self.chars.take(self.token_offsets) == _NEWLINE)
        firsts = ends[:-1] + 1
        counts = ends[1:] - firsts
        filled = slice(None) if counts.all() else np.flatnonzero(counts)
        self.firsts: Ints = firsts[filled]
        """For each line that is not blank, the index in `token_offsets` of its first word."""
        self.counts: Ints = counts[filled]
        """For each of those lines, its number of words."""

    def words(self, firsts: Ints, counts: Ints) -> Ints:
        """The positions of `counts` words from each of `firsts` on."""
        return self.token_offsets.take(ranges(firsts, counts))

    def keywords(self, positions: Ints) -> NDArray[np.uint64]:
        """Each word's first eight letters in lower case, as one number."""
        letters = self.eights[positions]
        stops = (letters.view(np.uint8) <= SPACE).view("<u8")
        return (letters | _LOWER_CASE) & (stops - 1) & ~stops

    def word_at(self, position: int) -> bytes:
        found: Any = _WORD.match(self._clean, position)
        return found[0]

    def quoted(self, position: int) -> str:
        """A word, fit for a message."""
        return repr(self.word_at(position)[:40].decode(errors="replace"))

    def rests(self, lines: Ints) -> list[bytes]:
        """What follows the first word on each of some lines, with any comment."""
        starts = self.token_offsets[self.firsts[lines]].tolist()
        stops = self.token_offsets[self.firsts[lines] + self.counts[lines]].tolist()
        rests = [
            self._text[start + len(self.word_at(start)) : stop]
            for start, stop in zip(starts, stops, strict=True)
        ]
        if not self._text.isascii():
            rests = [_OUTER_BLANKS.sub(b"", rest) for rest in rests]
        return [
            (_CONTINUATION.sub(b" ", rest) if b"\n" in rest else rest).strip(b"\0\t\r ") for rest in rests
        ]

    def comments(self, start: bytes) -> list[bytes]:
        """What follows `start` in each comment that begins so."""
        has_any = self._clean is not self._text and start in self._text
        return re.findall(re.escape(start) + rb"([^\r\n]*)", self._text) if has_any else []

    def fault(self, cause: str, position: int) -> LineError:
        return self._fault(cause, self.offset + position)


def _cleaned(text: bytes, comments: bool) -> bytes:
    """The text at the same length, with one kind of line end and blanks for all that is not data."""
    if not text.isascii():
        for blank in _WIDE_BLANKS:
            text = text.replace(blank, b" " * len(blank))
    if b"\r" in text:
        chars = np.frombuffer(text, np.uint8)
        alone = (chars[:-1] == _RETURN) & (chars[1:] != _NEWLINE)
        if alone.any():
            text = np.where(np.append(alone, False), np.uint8(_NEWLINE), chars).tobytes()
    if comments and b"#" in text:
        text = _without_comments(text)
    if comments and b"\\" in text:
        text = _CONTINUATION.sub(lambda found: b" " * len(found[0]), text)
    return text


def _without_comments(text: bytes) -> bytes:
    chars = np.frombuffer(text, np.uint8).copy()
    signs, line_ends = np.flatnonzero(chars == ord("#")), np.flatnonzero(chars == _NEWLINE)
    # Old Windows programs write 1.#QNAN and 1.#INF.
    signs = signs[(chars[signs - 1] != ord(".")) | ~np.isin(chars[signs + 1], list(b"IJQS"))]
    lines, leading = np.unique(np.searchsorted(line_ends, signs), return_index=True)
    chars[ranges(signs[leading], line_ends[lines] - signs[leading])] = SPACE
    return chars.tobytes()
