"""Batches after objects were added, removed or given other shapes. Untouched batches stay as they are."""

import numpy as np
from msgspec import structs

from viewer.drawing.batching.batches import MERGED_ALONE, Batch, BatchSet, batches_of
from viewer.drawing.batching.drawn_shapes import DrawnShapes
from viewer.drawing.materials.keys import MaterialKey
from viewer.geometry.arrays import Bools, Ints
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import VACANT, Shape
from viewer.scene.style import Style

_MOST_SMALL_BATCHES = 32
"""Of one material. Past it they are merged: sooner costs that work more often, and later more draw calls."""


def outdated_objects(batch_set: BatchSet, drawn: DrawnShapes, candidates: Ints | None) -> Ints:
    """Those of `candidates`, or of all, whose shape is not the one that was batched."""
    batched, shapes = batch_set.shapes, drawn.shapes
    if candidates is None:
        differs = np.ones(len(drawn.shape_ids), bool)
        differs[: len(batched)] = drawn.by_object()[: len(batched)] != batched
        return np.flatnonzero(differs)
    numbers = np.unique(candidates)
    is_new = [
        number >= len(batched) or batched[number] is not (None if slot < 0 else shapes[slot])
        for number, slot in zip(numbers.tolist(), drawn.shape_ids[numbers].tolist(), strict=True)
    ]
    return numbers[np.array(is_new, bool)]


def updated_batches(old: BatchSet, drawn: DrawnShapes, outdated: Ints, style: Style) -> tuple[BatchSet, Ints]:
    """The new batch set, and the objects that it has batched anew."""
    added = len(drawn.shape_ids) - len(old.shapes)
    shapes = np.concatenate([old.shapes, np.empty(added, object)])
    frames = np.concatenate([old.frames, np.ones((added, 4))])
    is_redone = np.zeros(len(drawn.shape_ids), bool)
    is_redone[outdated] = True
    deforming = {
        drawn.shapes[slot]
        for number, slot in zip(outdated.tolist(), drawn.shape_ids[outdated].tolist(), strict=True)
        if slot >= 0 and _is_deformed(shapes[number], drawn.shapes[slot])
    }
    for batch in _worth_merging_again(old, is_redone):
        is_redone[batch.objects] = True
    batches = _without(old, is_redone)

    redone = np.flatnonzero(is_redone)
    slots, shape_ids = np.unique(drawn.shape_ids[redone], return_inverse=True)
    distinct = [VACANT if slot < 0 else drawn.shapes[slot] for slot in slots.tolist()]
    shapes[redone] = np.where(slots < 0, None, np.fromiter(distinct, object))[shape_ids]  # type: ignore[call-overload]
    places, is_joined = {shape: place for place, shape in enumerate(distinct)}, np.zeros(len(redone), bool)
    for row, batch in enumerate(batches):
        if batch.shape in places:
            joining = shape_ids == places[batch.shape]
            batches[row], frames[redone[joining]] = (
                _with_instances(batch, redone[joining]),
                batch.geometry.frame,
            )
            is_joined |= joining
    rest = redone[~is_joined]
    made, frames[rest] = batches_of(rest, shape_ids[~is_joined], distinct, style, deforming)
    return BatchSet(batches + made, shapes, frames), redone


def _is_deformed(old: Shape | None, new: Shape | None) -> bool:
    return isinstance(old, Mesh) and isinstance(new, Mesh) and old.topology is new.topology


def _worth_merging_again(old: BatchSet, is_redone: Bools) -> list[Batch]:
    """Merged batches that are mostly waste, and small ones once there are many."""
    kept = np.bincount(old.batch_ids[~is_redone[old.objects]], minlength=len(old.batches)).tolist()
    small: dict[MaterialKey, list[Batch]] = {}
    wasteful = []
    for batch, items in zip(old.batches, kept, strict=True):
        if batch.merged and items < len(batch.tints) / 2:
            wasteful.append(batch)
        elif batch.submesh_key is None and len(batch.geometry) <= MERGED_ALONE:
            small.setdefault(batch.material_key, []).append(batch)
    return wasteful + [
        batch for alike in small.values() if len(alike) > _MOST_SMALL_BATCHES for batch in alike
    ]


def _without(old: BatchSet, is_redone: Bools) -> list[Batch]:
    """The geometry stays where it is: only the items go."""
    batches = list(old.batches)
    for row in np.unique(old.batch_ids[is_redone[old.objects]]).tolist():
        batch, stays = batches[row], ~is_redone[batches[row].objects]
        batches[row] = structs.replace(batch, objects=batch.objects[stays], clusters=batch.clusters[stays])
    return [batch for batch in batches if len(batch.objects)]


def _with_instances(batch: Batch, objects: Ints) -> Batch:
    clusters = np.arange(len(batch.tints))
    return structs.replace(
        batch,
        objects=np.concatenate([batch.objects, objects.repeat(len(clusters))]),
        clusters=np.concatenate([batch.clusters, np.tile(clusters, len(objects))]),
    )
