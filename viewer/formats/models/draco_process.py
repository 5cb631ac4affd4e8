"""The calls of Draco's decoder. It trusts its input, so a child process makes them, which imports little."""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.budget import Budget
from viewer.formats.common.limits import check_unpacked

Decoded: TypeAlias = dict[int, NDArray[Any]]

INDICES = -1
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


def decode_views(packed: dict[int, bytes]) -> dict[int, Decoded]:
    budget = Budget()
    decoded: dict[int, Decoded] = {}
    for view, data in packed.items():
        try:
            faces, attributes = decode_draco(data)
        except ValueError as error:
            raise ValueError(f"in buffer view {view}, {error}") from None
        decoded[view] = {each.unique_id: each.rows for each in attributes}
        if faces is not None:
            decoded[view][INDICES] = faces.reshape(-1, 1)
        budget.spend(sum(array.nbytes for array in decoded[view].values()))
    return decoded
