"""Whether two shapes are connected alike, so that what lies on one can be carried to the other."""

from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.runs import distinct
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.sphere import Sphere

_WELDED_BLOCKS = 16
_WELDED_CORNERS = 3 * 1024
_fingerprints: WeakKeyDictionary[Mesh, str] = WeakKeyDictionary()


def same_topology(old: Shape | None, new: Shape | None) -> bool:
    """Whether two shapes have the same polygons on the same vertex rows."""
    if not (isinstance(old, Mesh) and isinstance(new, Mesh)):
        return isinstance(old, Sphere) and isinstance(new, Sphere)
    return (
        old.topology is new.topology
        or topology_of(old) == topology_of(new)
        or _only_split_otherwise(old, new)
    )


def topology_of(mesh: Mesh) -> str:
    """A fingerprint of how a mesh is connected, whatever its coordinates."""
    if mesh not in _fingerprints:
        import hashlib  # It loads OpenSSL, which a start does without.

        parts = [mesh.triangles, mesh.lines, mesh.points, *_welds(mesh)]
        digest = hashlib.sha256(repr([len(mesh.vertices), *map(len, parts)]).encode())
        for part in parts:
            digest.update(np.ascontiguousarray(part, "<i4").reshape(-1).data)
        _fingerprints[mesh] = digest.hexdigest()[:32]
    return _fingerprints[mesh]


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


def _only_split_otherwise(old: Mesh, new: Mesh) -> bool:
    """A polygon that turns concave as a mesh deforms is split along other diagonals."""
    faces, new_faces = old.triangle_labels.faces, new.triangle_labels.faces
    if faces is None or new_faces is None or len(old.vertices) != len(new.vertices):
        return False
    pairs = ((faces, new_faces), (old.lines, new.lines), (old.points, new.points))
    if not all(np.array_equal(*pair) for pair in pairs):
        return False
    changed = np.flatnonzero((old.triangles != new.triangles).any(axis=1))
    polygons = faces[changed, None].astype(np.int64) << 32
    before, after = (distinct(polygons | mesh.triangles[changed]) for mesh in (old, new))
    return len(changed) > 0 and np.array_equal(before, after)
