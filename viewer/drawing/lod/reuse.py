"""LODs that outlive a change of style, where it leaves a submesh's arrays as they are."""

from collections.abc import Hashable

import numpy as np
from msgspec import structs

from viewer.drawing.batching.batches import Batch
from viewer.drawing.batching.submeshes import Geometry
from viewer.geometry.runs import distinct


def inherited_lods(batches: list[Batch], earlier: list[Batch]) -> dict[Batch, Batch]:
    """For those of `batches` that draw what one of `earlier` does, the same with that one's LODs."""
    known = {
        _contents(batch.unsorted or batch.geometry): batch
        for batch in earlier
        if batch.ranges is not None and not batch.merged
    }
    found = {}
    for batch in batches if known else ():
        old = known.get(_contents(batch.geometry))
        if old and old.tints[0] == batch.tints[0] and np.array_equal(distinct(old.objects), batch.objects):
            found[batch] = structs.replace(
                old,
                material_key=batch.material_key,
                submesh_key=batch.submesh_key,
                shape=batch.shape,
                detail=batch.detail,
            )
    return found


def _contents(geometry: Geometry) -> Hashable:
    """By where the arrays lie, as they are read-only views of the mesh's own."""
    arrays = {"position": geometry.positions, "element": geometry.elements, **geometry.attributes}
    places = [(name, each.ctypes.data, each.shape) for name, each in arrays.items() if each is not None]
    return *places, tuple(rows.shape for rows in geometry.origins)
