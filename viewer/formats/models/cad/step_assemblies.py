"""Joins a STEP assembly and the files that hold its parts into one text.

The references are those of the CAx-IF's Recommended Practices for External References. The mesher is
never left to follow them, as it would open whatever path they name.
"""

import re
from pathlib import Path

from viewer.formats.common.checking import check_file
from viewer.formats.common.companions import Companions
from viewer.formats.common.limits import check_unpacked
from viewer.formats.common.text import decode
from viewer.formats.models.cad.step_entities import DEFINITIONS, REFERENCE, entities_of
from viewer.progress import report

_DEEPEST = 64
_SUFFIXES = (".stp", ".step", ".p21")
_ESCAPE = re.compile(r"\\X2\\((?:[0-9A-F]{4})+)\\X0\\|\\X\\([0-9A-F]{2})|\\(\\)")


class JoinedFiles:
    def __init__(self, path: Path) -> None:
        self.files: list[Path] = []
        self.notices: list[str] = []
        self.text = _text_of(path)
        if re.search(rb"DOCUMENT_FILE|SPECIFICATION_REFERENCE", self.text):
            self._companions = Companions(path)
            self._sections: list[bytes] = []
            self._size = len(self.text)
            self._last_number = _last_number(self.text)
            self._follow(self.text, (path.resolve(),))
            end = _data_span(self.text)[1]
            self.text = b"\n".join([self.text[:end], *self._sections, self.text[end:]])

    def _follow(self, text: bytes, trail: tuple[Path, ...]) -> None:
        for product, name in _external_parts(text).items():
            path = self._companions.find(name, trail[-1].parent)
            if not name.lower().endswith(_SUFFIXES):
                self.notices.append(f"The file {name} that it refers to is not STEP, and was skipped.")
            elif path is None:
                self.notices.append(f"The part file {name} is missing.")
            elif path.resolve() in trail or len(trail) > _DEEPEST:
                self.notices.append(f"The part file {name} was skipped: it contains itself.")
            else:
                self._join(path, product, trail)

    def _join(self, path: Path, product: int, trail: tuple[Path, ...]) -> None:
        """Add a file's entities under new numbers. `product` takes the place of its own top product."""
        report(f"Reading {path.name}")
        self.files += [] if path in self.files else [path]
        try:
            check_file(path)
            text = _text_of(path)
            text = text[slice(*_data_span(text))]
        except (OSError, ValueError) as error:
            self.notices.append(f"The part file {path.name} was skipped: {error}.")
            return
        self._size += len(text) + 2**16  # Even the smallest file takes time to join.
        check_unpacked(self._size)
        offset, tops = self._last_number, _top_products(text)
        self._last_number += _last_number(text)

        def renumbered(found: re.Match[bytes]) -> bytes:
            if not found[1]:
                return found[0]
            is_use = int(found[1]) in tops and not re.match(rb"\s*=", text[found.end() : found.end() + 80])
            return b"#%d" % (product if is_use else offset + int(found[1]))

        section = REFERENCE.sub(renumbered, text)
        self._sections.append(section)
        self._follow(section, (*trail, path.resolve()))


def _text_of(path: Path) -> bytes:
    text = decode(path.read_bytes()).encode()
    if not re.search(rb"ISO-10303-21\s*;", text[:65_536], re.IGNORECASE):
        raise ValueError("it is not a STEP file: it does not start with ISO-10303-21")
    if b"END-ISO-10303-21" not in text[-65_536:].upper():
        raise ValueError("it is cut short: END-ISO-10303-21 is missing")
    return text


def _data_span(text: bytes) -> tuple[int, int]:
    start, end = re.search(rb"\bDATA\s*(?:\([^;]*)?;", text), text.rfind(b"ENDSEC")
    if start is None or end < start.end():
        raise ValueError("it has no DATA section")
    return start.end(), end


def _last_number(text: bytes) -> int:
    return max(map(int, re.findall(rb"#(\d{1,9})\s*=", text)), default=0)


def _top_products(text: bytes) -> set[int]:
    uses = entities_of(text, rb"NEXT_ASSEMBLY_USAGE_OCCURRENCE")
    placed = {references[1] for _, _, references in uses if len(references) > 1}
    return {number for number, _, _ in entities_of(text, DEFINITIONS)} - placed


def _external_parts(text: bytes) -> dict[int, str]:
    """The file that each product definition names, a STEP file before any other."""
    names = {
        number: list(map(_unescaped, strings[:2]))
        for number, strings, _ in entities_of(text, rb"DOCUMENT(?:_FILE|_WITH_CLASS)?")
    }
    for _, strings, references in entities_of(text, rb"APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT"):
        for document in names.keys() & references:
            names[document][:0] = map(_unescaped, strings[:1])
    links = [
        (product, references[0])
        for _, _, references in entities_of(text, rb"(?:APPLIED_DOCUMENT|CC_DESIGN_SPECIFICATION)_REFERENCE")
        for product in references[1:]
    ]
    for product, _, references in entities_of(text, rb"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"):
        links += [(product, document) for document in references[2:]]
    choices: dict[int, list[str]] = {}
    for product, document in links:
        choices.setdefault(product, []).extend(name for name in names.get(document, ()) if "." in name)
    return {
        product: min(given, key=lambda name: not name.lower().endswith(_SUFFIXES))
        for product, given in choices.items()
        if given
    }


def _unescaped(string: bytes) -> str:
    def character(found: re.Match[str]) -> str:
        return found[3] or bytes.fromhex(found[1] or f"00{found[2]}").decode("utf-16-be", "replace")

    return _ESCAPE.sub(character, re.sub(r"[\r\n]", "", string[1:-1].decode()).replace("''", "'")).strip()
