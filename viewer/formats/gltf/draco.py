"""Primitives compressed with Draco. Its decoder trusts its input, so it runs in a child process."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.formats.budget import Budget
from viewer.formats.gltf.buffers import Buffers
from viewer.formats.gltf.schema import Document, Primitive, item
from viewer.formats.isolation import run_isolated

Decoded: TypeAlias = dict[int, NDArray[Any]]

_INDICES = -1


def decode_primitives(document: Document, primitives: Iterable[Primitive], buffers: Buffers) -> Decoded:
    """The rows of each accessor that Draco data stands in for."""
    sources: dict[int, tuple[int, int]] = {}
    for primitive in primitives:
        if draco := primitive.extensions and primitive.extensions.draco:
            for name, attribute in draco.attributes.items():
                if name in primitive.attributes:
                    sources[primitive.attributes[name]] = draco.buffer_view, attribute
            if primitive.indices is not None:
                sources[primitive.indices] = draco.buffer_view, _INDICES
    if not sources:
        return {}
    buffers.budget.spend(sum(12 * item(document.accessors, index, "accessor").count for index in sources))
    views = {view: buffers.view(view) for view, _ in sources.values()}
    size = sum(map(len, views.values()))
    buffers.budget.spend(size)
    packed = {view: bytes(data) for view, data in views.items()}
    decoded = run_isolated(_decode, packed, library="Draco", seconds=20 + size / 100_000)
    for view, attribute in sources.values():
        if attribute not in decoded[view]:
            raise ValueError(f"the Draco data of buffer view {view} lacks an attribute that it should hold")
    return {index: decoded[view][attribute] for index, (view, attribute) in sources.items()}


def _decode(packed: dict[int, bytes]) -> dict[int, Decoded]:
    import DracoPy

    budget = Budget()
    decoded: dict[int, Decoded] = {}
    for view, data in packed.items():
        try:
            mesh = DracoPy.decode(data)
        except Exception as error:
            raise ValueError(f"the Draco data of buffer view {view} is damaged: {error}") from None
        arrays = {each["unique_id"]: each["data"] for each in mesh.attributes if each["data"] is not None}
        if isinstance(mesh, DracoPy.DracoMesh):
            arrays[_INDICES] = np.asarray(mesh.faces, np.uint32).reshape(-1, 1)
        budget.spend(sum(array.nbytes for array in arrays.values()))
        decoded[view] = arrays
    return decoded
