"""Primitives compressed with Draco. Its decoder trusts its input, so it runs in a child process."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.budget import Budget
from viewer.formats.common.isolation import run_isolated
from viewer.formats.models.gltf.buffers import GltfBuffers
from viewer.formats.models.gltf.schema import Accessor, Gltf, Primitive, item
from viewer.formats.models.gltf.topology import TRIANGLES

Decoded: TypeAlias = dict[int, NDArray[Any]]

_INDICES = -1
_FACES = Accessor(component_type=5125, count=0, type="SCALAR")


def decode_primitives(document: Gltf, primitives: Iterable[Primitive], buffers: GltfBuffers) -> Decoded:
    """Point the compressed primitives at new accessors, and return the rows of those.

    Their own accessors only describe the data, so two primitives may name the same one for different rows.
    """
    accessors = list(document.accessors)
    sources: dict[tuple[int, int], int] = {}

    def stand_in(view: int, attribute: int, accessor: Accessor) -> int:
        if (view, attribute) not in sources:
            buffers.budget.spend(12 * accessor.count)
            sources[view, attribute] = len(accessors)
            accessors.append(accessor)
        return sources[view, attribute]

    for primitive in primitives:
        if draco := primitive.extensions and primitive.extensions.draco:
            for name in filter(primitive.attributes.__contains__, draco.attributes):
                accessor = item(document.accessors, primitive.attributes[name], "accessor")
                primitive.attributes[name] = stand_in(draco.buffer_view, draco.attributes[name], accessor)
            if primitive.mode >= TRIANGLES:
                primitive.mode, primitive.indices = TRIANGLES, stand_in(draco.buffer_view, _INDICES, _FACES)
    if not sources:
        return {}
    document.accessors = tuple(accessors)
    views = {view: buffers.view(view) for view, _ in sources}
    size = sum(map(len, views.values()))
    buffers.budget.spend(size)
    packed = {view: bytes(data) for view, data in views.items()}
    decoded = run_isolated(_decode, packed, library="Draco", seconds=20 + size / 100_000)
    for view, attribute in sources:
        if attribute not in decoded[view]:
            raise ValueError(f"the Draco data of buffer view {view} lacks an attribute that it should hold")
    return {index: decoded[view][attribute] for (view, attribute), index in sources.items()}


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
