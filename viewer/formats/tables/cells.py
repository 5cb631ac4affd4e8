"""Single cells: numbers in any locale's spelling, and names that a spreadsheet must not evaluate."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

_NUMBER = re.compile(r"[-+]?(?=[.,]?\d)[\d.,]+([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?") for mark, other in (".,", ",.")
}
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
# A formula, a comment, or padding that would be trimmed.
_NOT_LEFT_ALONE = re.compile(r"[-=+@\s].*|#( .*)?|.*\s", re.DOTALL)
_MARKUP = re.compile(r"(```|~~~)\w*|[-=:+|\s]*(---|===|:--|--:)[-=:+|\s]*")
_UNIT = re.compile(r"[(\[]?([kcmunµμ]?m|in|ft|-)[)\]]?")
_UNIT_OF_HEADING = re.compile(r"[(\[\s_/]([kcmunµμ]?m|in|ft)[)\]]?$")


def guarded(name: str) -> str:
    """With the leading apostrophe that marks text in a spreadsheet, where that is needed."""
    return f"'{name}" if _needs_guard(name) else name


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell.strip()


def decimal_text(value: float) -> str:
    """Every digit, with no exponent."""
    return np.format_float_positional(float(value), trim="0")


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_tidied(cell)))


def is_markup(cells: Sequence[str]) -> bool:
    """A Markdown fence, or a rule drawn across a table."""
    return bool(_MARKUP.fullmatch(" ".join(cells).strip()[:500]))


def is_row_of_units(cells: Sequence[str]) -> bool:
    filled = [text for cell in cells if (text := cell.strip())]
    return len(filled) > 2 and all(map(_UNIT.fullmatch, filled))


def unit_in(cell: str) -> str | None:
    """The unit of length that ends a heading, or that stands alone under it."""
    found = _UNIT_OF_HEADING.search(f" {cell.strip().lower()}")
    return found and re.sub("[uμ]", "µ", found[1])


class Numbers:
    """Reads numbers, taking from a sample of the file's own which mark is its decimal one."""

    def __init__(self, sample: Iterable[str] = (), separator: str = ",") -> None:
        decimals, groupings, unclear = set[str](), set[str](), set[str]()
        for text in filter(_NUMBER.fullmatch, map(_tidied, sample)):
            marks = re.sub(r"[^.,]", "", text)
            if len(marks) > 1 and _GROUPED[marks[0]].fullmatch(text):
                groupings.add(marks[0])
                decimals.update(marks.lstrip(marks[0]))
            elif len(marks) == 1:
                (unclear if _GROUPED[marks].fullmatch(text) else decimals).add(marks)
        if not decimals and separator == ";":
            decimals = {","} if "," in unclear else {".", ","}  # Beside 1,234, 1.234 may be a thousand.
        decimals = decimals or {"."}
        self.decimal_marks = decimals - groupings
        self._grouping_marks = groupings - decimals

    def read(self, cell: str) -> float:
        """Raises a ValueError that quotes the cell."""
        text = _tidied(cell)
        if not _NUMBER.fullmatch(text):
            raise ValueError(f'"{cell.strip()[:40]}" is not a number')
        marks = re.sub(r"[^.,]", "", text)
        if marks and _GROUPED[marks[0]].fullmatch(text):
            if len(marks) > 1 or marks in self._grouping_marks:
                text = text.replace(marks[0], "")
            elif marks not in self.decimal_marks:
                whole, fraction = text.replace(marks, ""), text.replace(",", ".")
                raise ValueError(
                    f'"{text}" may mean {fraction} or {whole}; use decimal points and no thousands marks'
                )
        elif len(marks) > 1:
            raise ValueError(f'"{cell.strip()[:40]}" is not a number')
        if not math.isfinite(value := float(text.replace(",", "."))):
            raise ValueError(f'"{text[:40]}" is too large')
        return value

    def read_whole(self, cell: str) -> int:
        """A count or an index, in which a mark before three digits can only group them."""
        text = _tidied(cell)
        if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text) and text[-4] not in self.decimal_marks:
            text = re.sub("[.,]", "", text)
        if (value := self.read(text)) < 0 or not value.is_integer():
            raise ValueError(f'"{cell.strip()}" is not a whole number from 0 up')
        return int(value)


def _needs_guard(name: str) -> bool:
    """Also where it looks like a number that is no plain count, as 1.10 and 1e5 do."""
    bare = name.lstrip("'")
    looks_like_a_number = is_number(bare) and not bare.isdecimal()
    return bool(_NOT_LEFT_ALONE.fullmatch(bare)) or looks_like_a_number or is_markup([bare])


def _tidied(cell: str) -> str:
    return _SPACED_THOUSANDS.sub("", cell.strip().removeprefix("'").replace("\u2212", "-"))
