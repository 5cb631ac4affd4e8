"""Buffers and their views, as bytes. Each is read when first needed."""

import binascii
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from viewer.formats.common.budget import Budget
from viewer.formats.common.checking import check_file
from viewer.formats.common.companions import Companions
from viewer.formats.models.gltf.schema import BufferView, Gltf, Meshopt, item

_BEST_MESHOPT_RATIO = 2048


def file_bytes(path: Path) -> memoryview:
    # Not mapped: an exporter may rewrite the file while the model is open.
    return np.fromfile(path, np.uint8).data


def embedded_bytes(uri: str) -> bytes | None:
    """What a data URI holds; None for any other URI."""
    if uri[:5].lower() != "data:":
        return None
    header, _, payload = uri.partition(",")
    if not header.lower().endswith("base64"):
        return unquote_to_bytes(payload)
    try:
        return binascii.a2b_base64((unquote(payload) if "%" in payload else payload) + "==")
    except ValueError:
        raise ValueError("the base64 text of a data URI is damaged") from None


def file_reference(uri: str, companions: Companions) -> str:
    """The path that a URI means. Some writers leave a "%" in a name unescaped."""
    return uri if "%" in uri and not companions.find(unquote(uri)) and companions.find(uri) else unquote(uri)


class GltfBuffers:
    def __init__(self, document: Gltf, chunk: memoryview | None, companions: Companions) -> None:
        self.files: list[Path] = []
        self.stored_bytes = 0
        """In the buffers read so far."""
        self.budget = Budget()
        self._document, self._chunk, self._companions = document, chunk, companions
        self._buffers: dict[int, memoryview] = {}
        self._sources: dict[Path, memoryview] = {}
        self._unpacked: dict[int, memoryview] = {}

    def view(self, index: int) -> memoryview:
        view = item(self._document.buffer_views, index, "buffer view")
        packed = view.extensions and (view.extensions.meshopt or view.extensions.ratified_meshopt)
        if not packed:
            return self._slice(view, index)
        if index not in self._unpacked:
            self._unpacked[index] = self._unpack(packed, index)
        return self._unpacked[index]

    def _slice(self, view: BufferView | Meshopt, index: int) -> memoryview:
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._read(view.buffer)
        data, end = self._buffers[view.buffer], view.byte_offset + view.byte_length
        if end > len(data):
            uri = self._document.buffers[view.buffer].uri
            name = view.buffer if uri is None or uri[:5].lower() == "data:" else unquote(uri)
            raise ValueError(
                f"buffer {name} is cut short: view {index} needs {end:,} bytes, and it has {len(data):,}"
            )
        return data[view.byte_offset : end]

    def _read(self, index: int) -> memoryview:
        uri = item(self._document.buffers, index, "buffer").uri
        if not uri:
            if index > 0 or self._chunk is None:
                raise ValueError(f"buffer {index} has no data")
            return self._counted(self._chunk)
        if (embedded := embedded_bytes(uri)) is not None:
            return self._counted(memoryview(embedded))
        reference = file_reference(uri, self._companions)
        path = self._companions.find(reference)
        if path is None:
            remote = re.match(r"(https?|ftp)://|//", reference, re.IGNORECASE)
            why = "on the network, which is never used; put a copy beside the model" if remote else "missing"
            raise ValueError(f"its buffer {reference} is {why}")
        source = path.resolve()
        if source not in self._sources:
            try:
                check_file(path)
            except ValueError as error:
                raise ValueError(f"its buffer {reference} cannot be read: {error}") from None
            self.files.append(path)
            self._sources[source] = self._counted(file_bytes(path))
        return self._sources[source]

    def _counted(self, data: memoryview) -> memoryview:
        self.stored_bytes += len(data)
        self.budget.allow_for(len(data))
        return data

    def _unpack(self, packed: Meshopt, index: int) -> memoryview:
        import meshopt

        data, size = self._slice(packed, index), packed.count * packed.byte_stride
        self.budget.spend(size)
        try:
            if not 0 < size <= _BEST_MESHOPT_RATIO * len(data):
                raise ValueError(f"{len(data):,} bytes cannot hold {packed.count:,} elements")
            rows = meshopt.decode_gltf_buffer(
                bytes(data), packed.count, packed.byte_stride, packed.mode, packed.filter
            )
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"the meshopt data of buffer view {index} is damaged: {error}") from None
        return rows.reshape(-1).view(np.uint8).data
