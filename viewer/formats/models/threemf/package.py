"""The zip archive around a 3MF model."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO
from urllib.parse import unquote

from viewer.formats.common.limits import check_unpacked
from viewer.formats.common.markup import parse_tree
from viewer.progress import report

MAX_PACKING_RATIO = 250
"""Meshes shrink about tenfold. Deflate reaches a thousandfold only on filler."""
_FREE_BYTES = 2**24
_CHUNK = 2**19
_USUAL_MODEL = "/3D/3dmodel.model"


class Package:
    def __init__(self, file: BinaryIO) -> None:
        with _unzipping():
            self._archive = zipfile.ZipFile(file)
        self._entries = {part_key(entry.filename): entry for entry in self._archive.infolist()}
        self._room = _FREE_BYTES + MAX_PACKING_RATIO * file.seek(0, 2)
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._entries

    def root_model(self) -> str:
        if "_rels/.rels" in self:
            for relation in parse_tree(self.read("_rels/.rels")):
                if relation.get("Type", "").endswith("/3dmodel") and relation.get("Target", "") in self:
                    return relation.attrib["Target"]
        if _USUAL_MODEL not in self:
            raise ValueError("it is a zip archive, but holds no 3MF model")
        return _USUAL_MODEL

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    def chunks(self, name: str) -> Iterator[bytes]:
        if name not in self:
            raise ValueError(f"its part {name} is missing")
        entry = self._entries[part_key(name)]
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
            raise ValueError(f"its part {name} is encrypted, or packed in a way that 3MF does not allow")
        # zipfile gives no more than an entry declares, so the declared size can be trusted.
        self._unpacked += entry.file_size
        check_unpacked(self._unpacked)
        if self._unpacked > self._room:
            raise ValueError(f"it unpacks to more than the limit of {MAX_PACKING_RATIO} times its own size")
        with _unzipping():
            stream = self._archive.open(entry)
        with stream:
            while True:
                with _unzipping():
                    chunk = stream.read(_CHUNK)
                if not chunk:
                    return
                report("Reading meshes", stream.tell() / entry.file_size)
                yield chunk


def part_key(name: str) -> str:
    """The same text for every spelling of a part's name."""
    return posixpath.normpath("/" + unquote(name).replace("\\", "/").lstrip("/")).lower()


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, OSError) as error:
        raise ValueError(f"it is cut short, damaged or no zip archive ({str(error).lower()})") from None
