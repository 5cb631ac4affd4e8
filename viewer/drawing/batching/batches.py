"""A scene's geometry gathered into batches, so that any number of objects takes few draw calls."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from viewer.drawing.batching.drawn_shapes import drawn_shapes
from viewer.drawing.batching.submeshes import Geometry, Submesh, in_unit_ball, submeshes_of
from viewer.drawing.materials.keys import MaterialKey
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.runs import starts_of
from viewer.progress import report
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.style import Style
from viewer.scene.visibility.coplanar import size_class
from viewer.scene.visibility.splats import is_cloud
from viewer.scene.visibility.strays import bulk_of

MERGED_ALONE = 32768
"""A submesh with one user joins a merged batch up to this many elements."""
_MERGED_COPIES = 4096
"""A submesh with several users is copied for each, up to this many elements in all."""
_BATCH_ELEMENTS = 1 << 19
"""Larger merged batches save draw calls, and take longer to build again."""
FINEST = 12
"""LOD level 0 is one dot for the whole object, and level FINEST + 1 is full detail."""
_SPLAT_COST = 4
_CALL_COST = 400
"""As many triangles as take the time of one draw call."""


class Batch(Struct, frozen=True, eq=False):
    """One submesh drawn by instancing, or many merged, where each vertex names its object.

    A cluster is a range of elements that is drawn or left out as one. An item is an object's cluster.
    """

    material_key: MaterialKey
    geometry: Geometry
    merged: bool
    starts: Ints
    """Each cluster's first element, and the end of the last."""
    tints: Floats
    """Each cluster's colour."""
    objects: Ints
    """Each item's object."""
    clusters: Ints
    """Each item's cluster."""
    spheres: Floats | None = None
    """Around each cluster (r, 4), where it is only a part of its submesh."""
    coarse: Geometry | None = None
    ranges: Ints | None = None
    """First element and count (r, levels, 2) in `coarse`; a negative first means full detail."""
    shape: Shape | None = None
    """Where all of a shape is drawn by instancing, so that a further object can join in."""
    submesh_key: object = None
    """Equal for a submesh and its deformed self, whose buffers are then rewritten in place."""
    detail: float = 0.0
    """`Submesh.detail`, with a radius in the unit ball. In a merged batch, the largest of its own."""
    unsorted: Geometry | None = None
    """In the mesh's order, where `geometry` has been sorted into clusters."""

    def full_ranges(self) -> Ints:
        """As `ranges`, with full detail at every level."""
        ranges = np.empty((len(self.tints), FINEST + 2, 2), np.int32)
        ranges[..., 0], ranges[..., 1] = -1, np.diff(self.starts)[:, None]
        return ranges


class BatchSet:
    """Batches, and their items side by side in flat arrays."""

    def __init__(self, batches: list[Batch], shapes: NDArray[Any], frames: Floats) -> None:
        self.batches, self.shapes = batches, shapes
        """The shape that each object had when it was batched."""
        self.frames = frames
        """For each object, the centre and radius (n, 4) that bring its shape into the unit ball."""
        counts = [len(batch.objects) for batch in batches]
        first_clusters = np.cumsum([0, *(len(batch.tints) for batch in batches)])[:-1]
        self.batch_ids = np.arange(len(batches)).repeat(counts)
        self.objects = _joined([batch.objects for batch in batches])
        self.clusters = _joined([batch.clusters for batch in batches]) + first_clusters.repeat(counts)
        self.firsts = _joined([batch.starts[:-1] for batch in batches])
        self.counts = _joined([np.diff(batch.starts) for batch in batches])
        self.tints = _joined([batch.tints for batch in batches])
        self.merged = np.array([batch.merged for batch in batches], bool)
        self.translucent = np.array([batch.material_key.translucent for batch in batches], bool)
        self.clustered = np.array([batch.spheres is not None for batch in batches], bool)
        self.overheads = _CALL_COST / np.array(counts)
        """Each batch's draw call, shared among its items."""
        sizes = np.bincount(self.batch_ids, self.counts[self.clusters])
        self.primitives = int(sizes.sum())
        self.elements = self.primitives + _CALL_COST * len(batches)
        """What it costs to draw everything."""
        kinds = np.array([batch.material_key.kind for batch in batches], str)
        unlit = np.array(["UNLIT" in batch.material_key.defines for batch in batches], bool)
        self.lines, self.points = sizes[kinds == "line"].sum(), sizes[kinds == "point"].sum()
        self.effort = self.elements + (_SPLAT_COST - 1) * int(self.points)
        """Of a picture at full detail, where small triangles are culled and splats are not."""
        self.unlit_points = sizes[(kinds == "point") & unlit].sum()
        spheres = [
            np.zeros((len(batch.tints), 4)) if batch.spheres is None else batch.spheres for batch in batches
        ]
        self.spheres = np.concatenate([np.empty((0, 4)), *spheres], dtype=np.float32)
        self.lacking_lods = [batch for batch in batches if batch.ranges is None]
        self.ranges: Ints | None = None
        """Of every cluster, once any has LODs."""
        if len(self.lacking_lods) < len(batches):
            ranges = [batch.full_ranges() if batch.ranges is None else batch.ranges for batch in batches]
            self.ranges = np.concatenate(ranges)

    def coplanar_ranks(self, scene: Scene) -> Ints:
        """Each object's place in the order in which coplanar surfaces win."""
        classes = size_class(self._diagonals, scene.world_from_object[: len(self.shapes)])
        ranks = np.empty(len(classes), np.int64)
        ranks[np.argsort(classes, kind="stable")] = np.arange(len(classes))
        return ranks

    @cached_property
    def _diagonals(self) -> Floats:
        shapes = self.shapes.tolist()
        by_shape = {shape: diagonal_of(shape.bounds) if shape else 0.0 for shape in set(shapes)}
        return np.array([by_shape[shape] for shape in shapes])

    def with_replaced(self, replacements: Mapping[Batch, Batch]) -> "BatchSet":
        return BatchSet([replacements.get(batch, batch) for batch in self.batches], self.shapes, self.frames)


def build_batches(scene: Scene, style: Style) -> BatchSet:
    drawn = drawn_shapes(scene)
    batches, frames = batches_of(np.arange(len(drawn.shape_ids)), *drawn, style)
    return BatchSet(batches, drawn.by_object(), frames)


def batches_of(
    objects: Ints, shape_ids: Ints, shapes: Sequence[Shape], style: Style, deforming: Container[Shape] = ()
) -> tuple[list[Batch], Floats]:
    """For objects in rising order with these `shape_ids`: their batches, and the frame of each."""
    frames = _frames(shapes)
    order = np.argsort(shape_ids, kind="stable")
    ends = np.searchsorted(shape_ids[order], np.arange(len(shapes) + 1)).tolist()
    by_shape, batches = objects[order], []
    small: dict[MaterialKey, list[_Placed]] = defaultdict(list)
    for number, shape in enumerate(shapes):
        if number % 256 == 0:
            report("Preparing to draw", number / len(shapes))
        users = by_shape[ends[number] : ends[number + 1]]
        most = 0 if shape in deforming else MERGED_ALONE if len(users) == 1 else _MERGED_COPIES
        submeshes, instanced = list(submeshes_of(shape, style)) if len(users) else [], []
        for index, submesh in enumerate(submeshes):
            if submesh.material_key.kind == "point":
                submesh = submesh._replace(detail=submesh.detail / frames[number, 3])
            if len(submesh.geometry) * len(users) <= most:
                small[submesh.material_key].append((submesh, users, number))
            else:
                key = shape.topology if isinstance(shape, Mesh) else shape, index, submesh.material_key
                instanced.append(structs.replace(_instanced(submesh, users, frames[number]), submesh_key=key))
        is_whole = len(instanced) == len(submeshes)
        batches += [structs.replace(batch, shape=shape) if is_whole else batch for batch in instanced]
    for alike in small.values():
        sizes = np.cumsum([len(submesh.geometry) * len(users) for submesh, users, _ in alike])
        cuts = [0, *(np.flatnonzero(np.diff(sizes // _BATCH_ELEMENTS)) + 1), len(alike)]
        batches += [_merged(alike[start:end], frames) for start, end in pairwise(cuts)]
    return batches, frames[shape_ids]


_Placed: TypeAlias = tuple[Submesh, Ints, int]
"""A submesh, the objects that use it, and the number of its shape."""


def _frames(shapes: Sequence[Shape]) -> Floats:
    """The centre and radius (s + 1, 4) of each shape. The last row serves groups."""
    boxes = np.nan_to_num(np.array([*(shape.bounds for shape in shapes), np.zeros((2, 3))]))
    centres, radii = boxes.mean(axis=1), np.hypot.reduce(boxes[:, 1] - boxes[:, 0], axis=1) / 2
    for number, shape in enumerate(shapes):
        if isinstance(shape, Sphere):
            radii[number] = shape.radius
        elif (len(shape.vertices) > 1000 or is_cloud(shape)) and bulk_of(shape) is not shape.bounds:
            # One stray vertex at zero must not cost a scan in map coordinates its digits.
            centre = bulk_of(shape).mean(axis=0)
            centres[number], radii[number] = centre, radii[number] + np.hypot.reduce(centre - centres[number])
    return np.column_stack([centres, np.where(radii > 0, radii, 1)])


def _instanced(submesh: Submesh, users: Ints, frame: Floats) -> Batch:
    geometry, starts = structs.replace(submesh.geometry, frame=frame), np.array([0, len(submesh.geometry)])
    tints, clusters = np.array([submesh.tint]), np.zeros_like(users)
    return Batch(submesh.material_key, geometry, False, starts, tints, users, clusters, detail=submesh.detail)


def _merged(alike: list[_Placed], frames: Floats) -> Batch:
    objects = np.concatenate([users for _, users, _ in alike])
    if len(alike) == 1:
        return _instanced(alike[0][0], objects, frames[alike[0][2]])
    shape_ids = np.repeat([shape_id for _, _, shape_id in alike], [len(users) for _, users, _ in alike])
    submeshes = [submesh for submesh, users, _ in alike for _ in range(len(users))]
    parts, tints = (
        [submesh.geometry for submesh in submeshes],
        np.array([submesh.tint for submesh in submeshes]),
    )
    sizes, counts = np.array([len(part.positions) for part in parts]), [len(part) for part in parts]
    positions = np.concatenate([part.positions for part in parts])
    elements = np.concatenate([part.rows(0, count) for part, count in zip(parts, counts, strict=True)])
    elements += starts_of(sizes).astype(np.int32).repeat(counts)[:, None]
    attributes = {
        name: np.concatenate([part.attributes[name] for part in parts]) for name in parts[0].attributes
    }
    attributes["object"] = objects.astype(np.int32).repeat(sizes)
    attributes["tint"] = tints.astype(np.float32).repeat(sizes)
    details = np.array([submesh.detail for submesh in submeshes], np.float32)
    attributes["detail"] = details.repeat(sizes)
    positions = in_unit_ball(positions, frames[shape_ids].repeat(sizes, axis=0))
    origins = [part.origins[0] for part in parts]
    geometry = Geometry(positions, elements, parts[0].corners, attributes, origins=origins)
    return Batch(
        submeshes[0].material_key,
        geometry,
        True,
        np.cumsum([0, *counts]),
        tints,
        objects,
        np.arange(len(parts)),
        detail=float(details.max()),
    )


def _joined(arrays: list) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *arrays])
