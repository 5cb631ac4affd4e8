"""Where a hit or an anchor lies, as an element of a mesh that a similarity places in the world."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, Triple
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.transforms import transform_points
from viewer.picking.features.frames import undistorted
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.scene.cuts import Cut

_ON_CAP = 1e-6
"""As a share of the size of the cut object."""
_cap_meshes: "WeakKeyDictionary[Cut, dict[int, Mesh]]" = WeakKeyDictionary()


class Site(NamedTuple):
    mesh: Mesh
    similarity: Floats
    element: int


def site_on_mesh(scene: Scene, object_id: int, element: int) -> Site:
    with scene.lock:
        mesh, transform = scene.shape_of(object_id), scene.world_from_object[object_id].copy()
    if not isinstance(mesh, Mesh):
        raise ValueError("the object has no mesh any more")
    return Site(*undistorted(mesh, transform), element)


def site_on_cap(scene: Scene, object_id: int, point: Triple) -> Site | None:
    """On a mesh of the object's cap alone. None if no cap passes through the point any more."""
    from viewer.scene.cuts import caps_of

    reach = _ON_CAP * diagonal_of(scene.boxes[object_id])
    for cut in caps_of(scene):
        *place, height = transform_points(np.linalg.inv(cut.world_from_plane), point)
        mesh = cap_mesh(cut, object_id)
        if abs(height) > reach or not len(mesh.triangles):
            continue
        corners = mesh.vertices[mesh.triangles][..., :2]
        sides, spokes = corners[:, [1, 2, 0]] - corners, place - corners
        crosses = sides[..., 0] * spokes[..., 1] - sides[..., 1] * spokes[..., 0]
        insides = (crosses / np.maximum(np.hypot.reduce(sides, axis=2), 1e-300)).min(axis=1)
        if insides.max() >= -reach:
            return Site(mesh, cut.world_from_plane, int(insides.argmax()))
    return None


def cap_mesh(cut: "Cut", object_id: int) -> Mesh:
    meshes = _cap_meshes.setdefault(cut, {})
    if object_id not in meshes:
        used, triangles = np.unique(cut.triangles[cut.objects == object_id], return_inverse=True)
        meshes[object_id] = Mesh(cut.mesh.vertices[used], triangles.reshape(-1, 3))
    return meshes[object_id]
