"""Primitives compressed with Draco. Its decoder trusts its input, so it runs in a child process."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.budget import Budget
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.limits import check_unpacked
from viewer.formats.models.gltf.accessors import COMPONENTS
from viewer.formats.models.gltf.buffers import GltfBuffers
from viewer.formats.models.gltf.schema import Accessor, Gltf, Primitive, item
from viewer.formats.models.gltf.topology import POINTS, TRIANGLES

Decoded: TypeAlias = dict[int, NDArray[Any]]

_INDICES = -1
_FACES = Accessor(component_type=5125, count=0, type="SCALAR")
_DATA_TYPES = dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4"], 1))


class DracoKind(IntEnum):
    POSITION = 0
    NORMAL = 1
    COLOR = 2
    TEXCOORD = 3
    GENERIC = 4


class DracoAttribute(NamedTuple):
    unique_id: int
    kind: DracoKind
    name: str | None
    rows: NDArray[Any]
    """(n, k), in the type that the data declares."""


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
            elif primitive.mode == POINTS:  # Draco keeps no indices for points.
                primitive.indices = None
    if not sources:
        return {}
    document.accessors = tuple(accessors)
    views = {view: buffers.view(view) for view, _ in sources}
    size = sum(map(len, views.values()))
    buffers.budget.spend(size)
    packed = {view: bytes(data) for view, data in views.items()}
    decoded = run_isolated(_decode_views, packed, library="Draco", seconds=seconds_for(size))
    for view, attribute in sources:
        if attribute not in decoded[view]:
            raise ValueError(f"the Draco data of buffer view {view} lacks an attribute that it should hold")
    return {
        index: _as_declared(decoded[view][attribute], accessors[index])
        for (view, attribute), index in sources.items()
    }


def seconds_for(size: int) -> float:
    return 20 + size / 100_000


def decode_draco(data: bytes) -> tuple[NDArray[Any] | None, list[DracoAttribute]]:
    """The faces (m, 3), unless it is a point cloud, and the attributes. Only for a child process."""
    import DracoPy

    try:
        mesh = DracoPy.decode(data)
    except Exception as error:
        raise ValueError(f"its Draco data is cut short or damaged: {error}") from None
    attributes = [
        DracoAttribute(
            each["unique_id"],
            DracoKind(min(each["attribute_type"], DracoKind.GENERIC)),
            each["name"],
            # The binding widens some types, and gives others as floats.
            each["data"].astype(_DATA_TYPES.get(each["data_type"], each["data"].dtype), copy=False),
        )
        for each in mesh.attributes
        if each["data"] is not None
    ]
    check_unpacked(sum(each.rows.nbytes for each in attributes))
    is_mesh = isinstance(mesh, DracoPy.DracoMesh)
    return np.asarray(mesh.faces, np.uint32).reshape(-1, 3) if is_mesh else None, attributes


def _decode_views(packed: dict[int, bytes]) -> dict[int, Decoded]:
    budget = Budget()
    decoded: dict[int, Decoded] = {}
    for view, data in packed.items():
        try:
            faces, attributes = decode_draco(data)
        except ValueError as error:
            raise ValueError(f"in buffer view {view}, {error}") from None
        decoded[view] = {each.unique_id: each.rows for each in attributes}
        if faces is not None:
            decoded[view][_INDICES] = faces.reshape(-1, 1)
        budget.spend(sum(array.nbytes for array in decoded[view].values()))
    return decoded


def _as_declared(rows: NDArray[Any], accessor: Accessor) -> NDArray[Any]:
    """Normalising divides by the largest value of the accessor's type, whichever type Draco stored."""
    kind = COMPONENTS.get(accessor.component_type)
    if kind is None or kind.kind == "f" or kind == rows.dtype:
        return rows
    whole = rows.astype(kind)
    return whole if np.array_equal(whole, rows) else rows
