"""Where an anchor is now, and whether another mesh can take it over."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, Triple, as_triple
from viewer.geometry.bounds import diagonal_of, transform_boxes
from viewer.geometry.spots import Vector, blend, face_normal, world_normal, world_point
from viewer.scene.annotations import Anchor
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene

ROUNDING = 8 * float(np.finfo(np.float64).eps)
"""How far arithmetic moves a world position, as a share of its largest coordinate."""
ON_MODEL = 1e-5
"""How far off an object a position may lie, as a share of its size. Other tools write six digits."""

_WELDED_BLOCKS = 16
_WELDED_CORNERS = 3 * 1024
_topologies: WeakKeyDictionary[Mesh, str] = WeakKeyDictionary()


def position_of(scene: Scene, anchor: Anchor) -> Triple:
    """The anchor's place in the world. While its object stands still, that is `position` to the digit."""
    spot = spot_of(scene, anchor)
    if spot is None or math.dist(spot, anchor.spot or anchor.position) <= ROUNDING * max(map(abs, spot)):
        return anchor.position
    return spot


def positions_of(scene: Scene, anchors: Iterable[Anchor]) -> Floats:
    return np.array([position_of(scene, anchor) for anchor in anchors], np.float64).reshape(-1, 3)


def spot_of(scene: Scene, anchor: Anchor) -> Triple | None:
    """Where the anchor's weights lead. None if it has no object, or its element has no finite place."""
    if anchor.object_id is None:
        return None
    local = anchor.weights if anchor.kind == "sphere" else blend(_corners(scene, anchor), anchor.weights)
    x, y, z = map(float, world_point(scene.world_from_object[anchor.object_id].tolist(), local))
    return (x, y, z) if math.isfinite(x + y + z) else None


def normal_of(scene: Scene, anchor: Anchor) -> Floats | None:
    """The unit normal in the world of the surface under the anchor, if there is one."""
    if anchor.object_id is None or anchor.kind in ("line", "point"):
        return None
    local = anchor.weights if anchor.kind == "sphere" else face_normal(_corners(scene, anchor))
    normal = np.array(world_normal(scene.world_from_object[anchor.object_id].tolist(), local))
    return normal if normal.any() else None


def detached(position: Triple) -> Anchor:
    return Anchor(position, detached=True)


def restored(scene: Scene, anchor: Anchor) -> Anchor:
    """An anchor from a file. It keeps its position if that lies on its spot, and else takes the spot's."""
    spot = spot_of(scene, anchor)
    if anchor.object_id is None:
        return anchor
    if spot is None:
        return detached(anchor.position)
    if math.dist(spot, anchor.position) > reach_of(scene, anchor.object_id):
        return replace(anchor, position=spot, spot=None)
    position = as_triple(anchor.position, "position")
    return replace(anchor, position=position, spot=None if spot == position else spot)


def reach_of(scene: Scene, object_id: int) -> float:
    """How far from an object a position still counts as lying on it."""
    shape = scene.shapes[scene.shape_ids[object_id]]
    box = transform_boxes(scene.world_from_object[[object_id]], shape.bounds[None])[0]
    return ON_MODEL * diagonal_of(box) + ROUNDING * float(np.abs(box).max())


def topology_of(mesh: Mesh) -> str:
    """A fingerprint of how a mesh is connected, whatever its coordinates."""
    if mesh not in _topologies:
        parts = [mesh.triangles, mesh.lines, mesh.points, *_welds(mesh)]
        digest = hashlib.sha256(repr([len(mesh.vertices), *map(len, parts)]).encode())
        for part in parts:
            digest.update(np.ascontiguousarray(part, "<i4").reshape(-1).data)
        _topologies[mesh] = digest.hexdigest()[:32]
    return _topologies[mesh]


def _welds(mesh: Mesh) -> list[np.ndarray]:
    """Which corners coincide, in sample stretches of a mesh whose triangles share no vertices.

    The indices of such a mesh, as from STL, say nothing: any other of its size has the same.
    """
    if len(mesh.vertices) != 3 * len(mesh.triangles):
        return []
    stride = max(len(mesh.vertices) // _WELDED_BLOCKS, _WELDED_CORNERS)
    welds = []
    for start in range(0, len(mesh.vertices), stride):
        block = mesh.vertices[start : start + _WELDED_CORNERS] + 0.0
        _, first, groups = np.unique(block, axis=0, return_index=True, return_inverse=True)
        welds.append(first[groups.ravel()])
    return welds


def _corners(scene: Scene, anchor: Anchor) -> list[Vector]:
    assert anchor.object_id is not None and anchor.kind != "sphere"
    mesh = scene.shapes[scene.shape_ids[anchor.object_id]]
    assert isinstance(mesh, Mesh)
    return mesh.vertices[mesh.elements(anchor.kind)[anchor.element]].tolist()
