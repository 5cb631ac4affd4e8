"""A scene's geometry gathered into pools, so that any number of objects takes few draw calls."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from viewer.drawing.pieces import Geometry, Look, Piece, in_unit_ball, pieces_of
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import box_of, diagonal_of
from viewer.geometry.runs import starts_of
from viewer.progress import report
from viewer.scene.scene import Scene
from viewer.scene.sphere import Sphere
from viewer.scene.style import Style

_MERGED_ALONE = 32768
"""A piece with one user joins a merged pool up to this many elements."""
_MERGED_COPIES = 4096
"""A piece with several users is copied for each, up to this many elements in all."""
_POOL_ELEMENTS = 1 << 19
_CALL_COST = 400
"""As many triangles as take the time of one draw call."""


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
        self.parted = np.array([pool.spheres is not None for pool in pools], bool)
        self.overheads = _CALL_COST / np.array(counts)
        """Each pool's draw call, shared among its items."""
        sizes = np.bincount(self.pool_ids, self.counts[self.runs])
        self.elements = int(sizes.sum()) + _CALL_COST * len(pools)
        """What it costs to draw everything."""
        kinds = np.array([pool.look.kind for pool in pools], str)
        unlit = np.array(["UNLIT" in pool.look.defines for pool in pools], bool)
        self.lines, self.points = sizes[kinds == "line"].sum(), sizes[kinds == "point"].sum()
        self.unlit_points = sizes[(kinds == "point") & unlit].sum()
        spheres = [np.zeros((len(pool.tints), 4)) if pool.spheres is None else pool.spheres for pool in pools]
        self.spheres = np.concatenate([np.empty((0, 4)), *spheres], dtype=np.float32)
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


def _frames(scene: Scene) -> Floats:
    """The centre and radius (s + 1, 4) of each shape. The last row serves groups."""
    boxes = np.nan_to_num(np.array([*(shape.bounds for shape in scene.shapes), np.zeros((2, 3))]))
    centres, radii = boxes.mean(axis=1), np.hypot.reduce(boxes[:, 1] - boxes[:, 0], axis=1) / 2
    for number, shape in enumerate(scene.shapes):
        if isinstance(shape, Sphere):
            radii[number] = shape.radius
        elif len(shape.vertices) > 1000:
            # One stray vertex at zero must not cost a scan in map coordinates its digits.
            bulk = box_of(np.sort(shape.vertices[:: len(shape.vertices) // 64], axis=0)[8:-8])
            aside = np.hypot.reduce(bulk.mean(axis=0) - centres[number])
            if 100 * diagonal_of(bulk) < aside <= radii[number]:
                centres[number], radii[number] = bulk.mean(axis=0), radii[number] + aside
    return np.column_stack([centres, np.where(radii > 0, radii, 1)])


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
    elements += starts_of(sizes).astype(np.int32).repeat(counts)[:, None]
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
