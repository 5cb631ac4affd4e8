"""Primitives compressed with Draco."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.isolation import run_isolated
from viewer.formats.models.draco_process import INDICES, Decoded, decode_views, seconds_for
from viewer.formats.models.gltf.accessors import COMPONENTS
from viewer.formats.models.gltf.buffers import GltfBuffers
from viewer.formats.models.gltf.schema import Accessor, Gltf, Primitive, item
from viewer.formats.models.gltf.topology import POINTS, TRIANGLES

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
                primitive.mode, primitive.indices = TRIANGLES, stand_in(draco.buffer_view, INDICES, _FACES)
            elif primitive.mode == POINTS:  # Draco keeps no indices for points.
                primitive.indices = None
    if not sources:
        return {}
    document.accessors = tuple(accessors)
    views = {view: buffers.view(view) for view, _ in sources}
    size = sum(map(len, views.values()))
    buffers.budget.spend(size)
    packed = {view: bytes(data) for view, data in views.items()}
    decoded = run_isolated(decode_views, packed, library="Draco", seconds=seconds_for(size))
    for view, attribute in sources:
        if attribute not in decoded[view]:
            raise ValueError(f"the Draco data of buffer view {view} lacks an attribute that it should hold")
    return {
        index: _as_declared(decoded[view][attribute], accessors[index])
        for (view, attribute), index in sources.items()
    }


def _as_declared(rows: NDArray[Any], accessor: Accessor) -> NDArray[Any]:
    """Normalising divides by the largest value of the accessor's type, whichever type Draco stored."""
    kind = COMPONENTS.get(accessor.component_type)
    if kind is None or kind.kind == "f" or kind == rows.dtype:
        return rows
    whole = rows.astype(kind)
    return whole if np.array_equal(whole, rows) else rows
