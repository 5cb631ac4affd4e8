"""From a point on a section's cap to the face of the wall that it lies in."""

import numpy as np

from viewer.geometry.bounds import diagonal_of
from viewer.picking.hits.hit import Hit, hit_at
from viewer.picking.solids.apart import picker_of_one
from viewer.scene.cuts import cut_of
from viewer.scene.scene import Scene

_OFF_THE_CORNER = 0.02
_ON_SURFACE = 1e-6
_MOST_TRIED = 8
"""An edge along which two planes meet has no face."""


def face_beside(scene: Scene, on_cap: Hit) -> Hit | None:
    """The nearest point of its object's cut outline, as a point of the face that is cut there."""
    number, cuts = on_cap.object_id, (cut_of(scene, index) for index in range(len(scene.sections)))
    edges = np.concatenate([cut.world_outline[cut.outline_objects == number] for cut in cuts])
    starts, spans = edges[:, 0], edges[:, 1] - edges[:, 0]
    shares = ((on_cap.point - starts) * spans).sum(axis=1) / (spans * spans).sum(axis=1)
    nearest = starts + shares.clip(_OFF_THE_CORNER, 1 - _OFF_THE_CORNER)[:, None] * spans
    picker, reach = picker_of_one(scene, number), _ON_SURFACE * diagonal_of(scene.boxes[number])
    for row in np.argsort(np.linalg.norm(nearest - on_cap.point, axis=1))[:_MOST_TRIED]:
        if (found := picker.closest(nearest[row], max_distance=reach)) and found.barycentric:
            return hit_at(scene, number, found.kind, found.element, found.barycentric)
    return None
