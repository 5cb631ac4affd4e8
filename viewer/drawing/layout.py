"""A scene's geometry gathered into pools, so that any number of objects takes few draw calls."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from viewer.drawing.pieces import Geometry, Look, Piece, in_unit_ball, pieces_of
from viewer.geometry.arrays import Floats, Ints
from viewer.progress import report
from viewer.scene.scene import Scene
from viewer.scene.sphere import Sphere
from viewer.scene.style import Style

_MERGED_ALONE = 32768
"""A piece with one user joins a merged pool up to this many elements."""
_MERGED_COPIES = 4096
"""A piece with several users is copied for each, up to this many elements in all."""
_POOL_ELEMENTS = 1 << 19


@dataclass(frozen=True, eq=False)
class Pool:
    """One piece drawn by instancing, or many merged, where each vertex names its object.

    A run is a range of elements that is drawn or left out as one. An item is a run placed by an object.
    """

    look: Look
    geometry: Geometry
    merged: bool
    starts: Ints
    """Each run's first element, and the end of the last."""
    tints: Floats
    """Each run's colour."""
    objects: Ints
    """Each item's object."""
    runs: Ints
    """Each item's run."""
    spheres: Floats | None = None
    """Around each run (r, 4), where it is only a part of its piece."""
    coarse: Geometry | None = None
    ranges: Ints | None = None
    """First element and count (r, levels, 2) in `coarse`; a negative first means full detail."""


class Layout:
    """Pools, and their items side by side in flat arrays. Holds while no object is added."""

    def __init__(self, pools: list[Pool], frames: Floats) -> None:
        self.pools, self.frames = pools, frames
        counts = [len(pool.objects) for pool in pools]
        first_runs = np.cumsum([0, *(len(pool.tints) for pool in pools)])[:-1]
        self.pool_ids = np.arange(len(pools)).repeat(counts)
        self.objects = _joined([pool.objects for pool in pools])
        self.runs = _joined([pool.runs for pool in pools]) + first_runs.repeat(counts)
        self.firsts = _joined([pool.starts[:-1] for pool in pools])
        self.counts = _joined([np.diff(pool.starts) for pool in pools])
        self.tints = _joined([pool.tints for pool in pools])
        self.merged = np.array([pool.merged for pool in pools], bool)
        self.translucent = np.array([pool.look.translucent for pool in pools], bool)
        self.elements = int(self.counts[self.runs].sum())
        self.parts = np.flatnonzero(np.repeat([pool.spheres is not None for pool in pools], counts))
        """The items that are a part of their piece."""
        spheres = [pool.spheres[pool.runs] for pool in pools if pool.spheres is not None]
        self.part_spheres = np.concatenate([np.empty((0, 4)), *spheres])
        ranges = [pool.ranges for pool in pools if pool.ranges is not None]
        self.ranges: Ints | None = np.concatenate(ranges) if ranges else None
        """Of every run, once there are stand-ins."""


def lay_out(scene: Scene, style: Style) -> Layout:
    shape_ids, shapes = scene.shape_ids.copy(), list(scene.shapes)
    frames = _frames(scene)
    order = np.argsort(shape_ids, kind="stable")
    ends = np.searchsorted(shape_ids[order], np.arange(len(shapes) + 1)).tolist()
    pools = []
    small: dict[Look, list[tuple[Piece, Ints]]] = defaultdict(list)
    for number, shape in enumerate(shapes):
        if number % 256 == 0:
            report("Preparing to draw", number / len(shapes))
        users = order[ends[number] : ends[number + 1]]
        for piece in pieces_of(shape, style) if len(users) else ():
            if len(piece.geometry) * len(users) <= (_MERGED_ALONE if len(users) == 1 else _MERGED_COPIES):
                small[piece.look].append((piece, users))
            else:
                pools.append(_instanced(piece, users, frames[number]))
    for alike in small.values():
        sizes = np.cumsum([len(piece.geometry) * len(users) for piece, users in alike])
        cuts = [0, *(np.flatnonzero(np.diff(sizes // _POOL_ELEMENTS)) + 1), len(alike)]
        pools += [_merged(alike[cuts[i] : cuts[i + 1]], frames, shape_ids) for i in range(len(cuts) - 1)]
    return Layout(pools, frames)


def spans(firsts: Ints, counts: Ints) -> Ints:
    """The numbers of several ranges, end to end."""
    ends = np.cumsum(counts)
    return np.arange(counts.sum(), dtype=np.int32) + (firsts - ends + counts).astype(np.int32).repeat(counts)


def _frames(scene: Scene) -> Floats:
    """The centre and radius (s + 1, 4) of each shape. The last row serves groups."""
    boxes = np.nan_to_num(np.array([*(shape.bounds for shape in scene.shapes), np.zeros((2, 3))]))
    radii = np.hypot.reduce(boxes[:, 1] - boxes[:, 0], axis=1) / 2
    for number, shape in enumerate(scene.shapes):
        if isinstance(shape, Sphere):
            radii[number] = shape.radius
    return np.column_stack([boxes.mean(axis=1), np.where(radii > 0, radii, 1)])


def _instanced(piece: Piece, users: Ints, frame: Floats) -> Pool:
    geometry, starts = replace(piece.geometry, frame=frame), np.array([0, len(piece.geometry)])
    return Pool(piece.look, geometry, False, starts, np.array([piece.tint]), users, np.zeros_like(users))


def _merged(alike: list[tuple[Piece, Ints]], frames: Floats, shape_ids: Ints) -> Pool:
    objects = np.concatenate([users for _, users in alike])
    if len(alike) == 1:
        return _instanced(alike[0][0], objects, frames[shape_ids[objects[0]]])
    pieces = [piece for piece, users in alike for _ in range(len(users))]
    parts, tints = [piece.geometry for piece in pieces], np.array([piece.tint for piece in pieces])
    sizes, counts = np.array([len(part.positions) for part in parts]), [len(part) for part in parts]
    positions = np.concatenate([part.positions for part in parts])
    elements = np.concatenate([part.rows(0, count) for part, count in zip(parts, counts, strict=True)])
    elements += (np.cumsum(sizes) - sizes).astype(np.int32).repeat(counts)[:, None]
    attributes = {
        name: np.concatenate([part.attributes[name] for part in parts]) for name in parts[0].attributes
    }
    attributes["object"] = objects.astype(np.int32).repeat(sizes)
    attributes["tint"] = tints.astype(np.float32).repeat(sizes)
    positions = in_unit_ball(positions, frames[shape_ids[objects]].repeat(sizes, axis=0))
    geometry = Geometry(positions, elements, parts[0].corners, attributes)
    return Pool(
        pieces[0].look, geometry, True, np.cumsum([0, *counts]), tints, objects, np.arange(len(parts))
    )


def _joined(arrays: list) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *arrays])
