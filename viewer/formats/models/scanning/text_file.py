"""A text file, read a block of whole lines at a time."""

import codecs
import io
import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np

from viewer.formats.common.errors import LineError
from viewer.formats.common.text import decode
from viewer.formats.models.scanning.block import Block
from viewer.progress import report

Result = TypeVar("Result")

# Large enough to hide the cost of a numpy call, small enough for its arrays to stay in the cache.
BLOCK_BYTES = 2**19
_HEAD_BYTES = 2**20
_MOST_THREADS = 4


class TextFile:
    """Offsets count bytes after the byte order mark. UTF-16 is read as the UTF-8 that says the same."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = path.stat().st_size
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        self._recoded: bytes | None = None
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._recoded = decode(path.read_bytes()).encode()
            head, self.size = self._recoded[:_HEAD_BYTES], len(self._recoded)
        self.head = head.removeprefix(codecs.BOM_UTF8)
        """The first megabyte."""
        self._mark = len(head) - len(self.head)
        self.size -= self._mark

    def open(self, offset: int = 0) -> BinaryIO:
        file = self.path.open("rb") if self._recoded is None else io.BytesIO(self._recoded)
        file.seek(self._mark + offset)
        return file

    def fault(self, cause: str, offset: int) -> LineError:
        """The error for the line that holds `offset`. Lines are counted only now."""
        with self.open() as file:
            before = file.read(int(offset))
        return LineError(cause, 1 + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n"))

    def scan(self, parse: Callable[[Block], Result], offset: int = 0, comments: bool = True) -> list[Result]:
        """What `parse` makes of each block from `offset` on; there is at least one."""

        def work(text: bytes, start: int) -> Result:
            return parse(Block(text, start, self.fault, comments))

        if self.size - offset < 4 * BLOCK_BYTES:
            return [work(*piece) for piece in self._pieces(offset)]
        from concurrent.futures import Future, ThreadPoolExecutor

        # Once glibc has seen this much freed, it keeps the blocks' scratch memory and stops mapping it anew.
        np.empty(32 * BLOCK_BYTES, np.uint8)
        results = []
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        running: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for text, start in self._pieces(offset):
                report(f"Reading {self.path.name}", min(start / self.size, 1))
                running.append(pool.submit(work, text, start))
                if len(running) > 2 * threads:
                    results.append(running.popleft().result())
            return results + [future.result() for future in running]

    def _pieces(self, offset: int) -> Iterator[tuple[bytes, int]]:
        with self.open(offset) as file:
            while True:
                parts = [file.read(BLOCK_BYTES), file.readline()]
                end = parts[0][-80:] + parts[1]
                while end.rstrip().endswith(b"\\"):  # A continued line stays in one piece.
                    parts.append(end := file.readline())
                text = b"".join(parts)
                yield text, offset
                offset += len(text)
                if not text or offset >= self.size:
                    return
