"""The points of a scene that a place in an image is drawn on."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.picking.hits.hit import Hit, hit_at
from viewer.picking.uvs.layout import MappedTriangles, blocks_of, copies_in_image, mapped_triangles
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

MOST_PLACES = 1000
_ON_EDGE = 1e-9
"""In barycentric weights."""
_INWARD = 1e-7
"""The share of the way to its centroid by which a point on a triangle's side is brought surely inside."""


def find_texel(scene: Scene, name: str, texel: Sequence[float]) -> list[Hit]:
    """Where a texel lies, in the image that has this name: its centre, or at a seam the rim of its face."""
    meshes = (shape for shape in scene.shapes if isinstance(shape, Mesh))
    textures = [each for mesh in meshes for material in mesh.materials for each in material.maps.values()]
    images = {id(each.pixels): each.pixels for each in textures if each.name == name}
    if not images:
        known = ", ".join(dict.fromkeys(str(each.name) for each in textures)) or "none"
        raise ValueError(f"no texture is named {name!r}; the scene has {known}")
    found = []
    for pixels in images.values():
        height, width = pixels.shape[:2]
        place = (np.reshape(texel, 2) + 0.5) / (width, height)
        if not ((place >= 0) & (place <= 1)).all():
            raise ValueError(f"the texel {tuple(texel)} lies outside the {width} x {height} of {name}")
        found += find_in_image(scene, pixels, place, reach=0.5 / np.array([width, height]))
    return found


def find_in_image(
    scene: Scene,
    pixels: NDArray[np.uint8],
    place: Floats,
    near: Hit | None = None,
    reach: Floats | None = None,
) -> list[Hit]:
    """`place` runs from (0, 0) at the top left to (1, 1). There are several where UVs overlap or repeat, and
    those on the object of `near` come first, by their distance from it.

    Where no face has the place itself, the nearest place within `reach` (2,) along each axis stands for it.
    """
    parts = list(mapped_triangles(scene, pixels))
    hits = _all_hits(scene, parts, place, near)
    if not hits and reach is not None and (used := _nearest_used(parts, place, reach)) is not None:
        hits = _all_hits(scene, parts, used, near)
    return hits


def _nearest_used(parts: list[MappedTriangles], place: Floats, reach: Floats) -> Floats | None:
    best, least = None, 1.0
    for mapped, rows in blocks_of(parts):
        copies = copies_in_image(mapped.corners(rows), mapped.texture)[0]
        corners = (copies - place[:, None, None]) / reach[:, None, None]
        corners = corners[..., ((corners.min(axis=1) < 1) & (corners.max(axis=1) > -1)).all(axis=0)]
        sides = np.roll(corners, -1, axis=1) - corners
        # The largest coordinate is least at an end of a side, or where the side crosses a diagonal.
        with np.errstate(divide="ignore", invalid="ignore"):
            along = [(sign * corners[1] - corners[0]) / (sides[0] - sign * sides[1]) for sign in (1, -1)]
        points = np.stack([corners + np.nan_to_num(each).clip(0, 1) * sides for each in (*along, 0)], axis=1)
        points += _INWARD * (corners.mean(axis=1)[:, None, None] - points)
        points = points.reshape(2, -1)
        if points.size and (distances := np.abs(points).max(axis=0)).min() < least:
            best, least = place + reach * points[:, distances.argmin()], distances.min()
    return best


def _all_hits(scene: Scene, parts: list[MappedTriangles], place: Floats, near: Hit | None) -> list[Hit]:
    found = list(_beside(scene, parts, place, near)) if near else []
    everywhere = (hit for mapped, rows in blocks_of(parts) for hit in _hits(scene, mapped, rows, place))
    found += islice(everywhere, MOST_PLACES)
    # A place on an edge lies in the triangles on both sides.
    distinct = {
        (hit.object_id, *np.array(hit.local_point, np.float32).tolist()): hit for hit in reversed(found)
    }
    hits = list(reversed(distinct.values()))
    if near:
        hits.sort(key=lambda hit: (hit.object_id != near.object_id, math.dist(hit.point, near.point)))
    return hits


def _beside(scene: Scene, parts: list[MappedTriangles], place: Floats, near: Hit) -> Iterator[Hit]:
    """In the repeats next to `near`, which the search of a floor with a thousand tiles would pass over."""
    for mapped in parts:
        if near.triangle is not None and near.object_id in mapped.objects and near.triangle in mapped.rows:
            around = mapped.corners(np.array([near.triangle]))[..., 0] @ np.array(near.barycentric)
            own = structs.replace(mapped, objects=np.array([near.object_id]))
            for _, rows in blocks_of([own]):
                yield from islice(_hits(scene, own, rows, place, around), MOST_PLACES)


def _hits(
    scene: Scene, mapped: MappedTriangles, rows: Ints, place: Floats, around: Floats | None = None
) -> Iterator[Hit]:
    corners = mapped.corners(rows)
    if around is not None:
        reach = (corners.min(axis=1) <= around[:, None] + 1) & (corners.max(axis=1) >= around[:, None] - 1)
        corners, rows = corners[..., reach.all(axis=0)], rows[reach.all(axis=0)]
    copies, sources = copies_in_image(corners, mapped.texture, around)
    boxed = ((copies.min(axis=1) <= place[:, None]) & (copies.max(axis=1) >= place[:, None])).all(axis=0)
    x, y = copies[..., boxed] - place[:, None, None]
    areas = np.roll(x, -1, 0) * np.roll(y, -2, 0) - np.roll(y, -1, 0) * np.roll(x, -2, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = areas / areas.sum(axis=0)
    inside = (weights >= -_ON_EDGE).all(axis=0) & np.isfinite(weights).all(axis=0)
    for row, found in zip(rows[sources[boxed][inside]].tolist(), weights.T[inside].clip(0, 1), strict=True):
        for number in mapped.objects.tolist():
            hidden = scene.hidden_elements(number)
            hit = hit_at(scene, number, "triangle", row, found / found.sum())
            is_cut = any((hit.point - each.point) @ each.normal > 0 for each in scene.sections)
            if np.isfinite(hit.point).all() and not is_cut and (hidden is None or not hidden[row]):
                yield hit
