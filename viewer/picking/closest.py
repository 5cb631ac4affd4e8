"""The spot of a model that a given position lies on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Floats, Triple
from viewer.geometry.bounds import diagonal_of, is_empty
from viewer.geometry.transforms import transform_points
from viewer.picking.gathering import batches, catalogue_of
from viewer.picking.sight import CORNER_COUNTS, Sight
from viewer.scene.anchoring import ON_MODEL, ROUNDING, reach_of
from viewer.scene.annotations import Anchor
from viewer.scene.camera import Camera
from viewer.scene.mesh import ELEMENT_KINDS

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def closest_anchor(picker: "Picker", position: Triple) -> Anchor | None:
    """The closest spot on a shown object that is within reach of `position`, whatever is cut or culled."""
    scene = picker.scene
    if is_empty(scene.bounds):
        return None
    reach = ON_MODEL * diagonal_of(scene.bounds) + ROUNDING * float(np.abs(scene.bounds).max()) or 1.0
    if (position < scene.bounds[0] - reach).any() or (position > scene.bounds[1] + reach).any():
        return None
    spots = [*_on_meshes(picker, position, reach), *_on_spheres(picker, position, reach)]
    for gap, anchor in sorted(spots, key=lambda spot: spot[0]):
        if anchor.object_id is not None and gap <= reach_of(scene, anchor.object_id):
            return anchor
    return None


def _on_meshes(picker: "Picker", position: Triple, reach: float) -> Iterator[tuple[float, Anchor]]:
    # One pixel of a parallel view, cut off before and behind, is a cube around the position.
    camera = Camera(position, np.subtract(position, (0, 0, reach)), ortho_height=2 * reach)
    sight = Sight(picker, camera, (1, 1), (-0.5, -0.5), (0.5, 0.5), depths=(-reach, reach), whole=True)
    for kind in ELEMENT_KINDS:
        count = CORNER_COUNTS[kind]
        for batch, _ in batches(sight, kind, best_first=False):
            corners = batch.corners[:, :count]
            weights = _weights_near_origin(corners / reach)
            gaps = np.nan_to_num(np.hypot.reduce(weights @ corners, axis=2), nan=np.inf)
            order = np.lexsort((batch.elements, gaps.min(axis=1), batch.objects))
            for row in order[np.diff(batch.objects[order], prepend=-1) != 0].tolist():
                best = int(gaps[row].argmin())
                spot = tuple(weights[row, best].tolist())
                yield (
                    gaps[row, best],
                    Anchor(position, int(batch.objects[row]), kind, int(batch.elements[row]), spot),
                )


def _weights_near_origin(corners: Floats) -> Floats:
    """Spots (n, k, corners) of each element, among them the closest to the origin; NaN for no spot."""
    count = corners.shape[1]
    spans = np.roll(corners, -1, axis=1) - corners
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.nan_to_num(-(corners * spans).sum(axis=2) / (spans * spans).sum(axis=2)).clip(0, 1)[
            ..., None
        ]
        on_edges = (1 - shares) * np.eye(count) + shares * np.roll(np.eye(count), 1, axis=1)
        if count < 3:
            return on_edges
        inner = np.einsum("nki,ni->nk", np.cross(corners, spans), np.cross(spans[:, 0], spans[:, 1]))[
            :, [1, 2, 0]
        ]
        inner = np.where(inner >= 0, inner, np.nan) / inner.sum(axis=1, keepdims=True)
    return np.concatenate([on_edges, inner[:, None]], axis=1)


def _on_spheres(picker: "Picker", position: Triple, reach: float) -> Iterator[tuple[float, Anchor]]:
    scene, catalogue = picker.scene, catalogue_of(picker.scene, "triangle")
    if not catalogue.is_sphere.any():
        return
    around = ((scene.boxes[:, 0] - reach <= position) & (position <= scene.boxes[:, 1] + reach)).all(axis=1)
    for number in np.flatnonzero(around & catalogue.is_sphere[scene.shape_ids]).tolist():
        place = scene.world_from_object[number]
        local = np.linalg.pinv(place[:3, :3]) @ (position - place[:3, 3])
        if local.any():
            local *= catalogue.scales[scene.shape_ids[number]] / np.hypot.reduce(local)
            gap = np.hypot.reduce(transform_points(place, local) - position)
            yield gap, Anchor(position, number, "sphere", None, tuple(local.tolist()))
