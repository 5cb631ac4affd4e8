"""The UV layout of an image: the triangles that use it, each brought into the image by its wrap mode."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import groups_of, ranges
from viewer.progress import report
from viewer.scene.scene import Scene
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material, Texture, Wrap
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.texturing import to_image, uvs_of

MOST_REPEATS = 8
"""Along each axis. Of a triangle that repeats the image more often, the middle repeats stand for all."""
_MOST_COPIES = 2_000_000
_BLOCK_ROWS = 1 << 20
_FARTHEST = 2.0**40
"""In repeats. Further out, float64 no longer tells texels apart."""


class MappedTriangles(Struct, frozen=True):
    """Those of one mesh that one map covers."""

    mesh: Mesh
    texture: Texture
    uvs: Attribute
    rows: Ints
    objects: Ints
    """The shown objects that have this mesh."""

    def corners(self, rows: Ints) -> Floats:
        """(2, 3, n): x and y of each corner in the image, before wrapping."""
        table = self.mesh.triangles if self.uvs.indices is None else self.uvs.indices
        corners = table.take(rows, axis=0).T
        with np.errstate(all="ignore"):
            u, v = (self.uvs.values[:, axis].take(corners).astype(np.float64) for axis in range(2))
            return np.stack(to_image(self.texture, u, v))


def mapped_triangles(scene: Scene, pixels: NDArray[np.uint8]) -> Iterator[MappedTriangles]:
    """Of all that is shown and uses this image."""
    shown = np.flatnonzero(scene.hittable & (scene.shape_ids >= 0))
    for slot, users in groups_of(scene.shape_ids[shown]):
        mesh = scene.shapes[slot]
        if not (isinstance(mesh, Mesh) and len(mesh.triangles)):
            continue
        numbers = mesh.triangle_labels.materials
        for number, material in enumerate(mesh.materials[:1] if numbers is None else mesh.materials):
            for texture, uvs in _placings(mesh, material, pixels):
                rows = (
                    np.arange(len(mesh.triangles)) if numbers is None else np.flatnonzero(numbers == number)
                )
                yield MappedTriangles(mesh, texture, uvs, rows, shown[users])


def copies_in_image(corners: Floats, texture: Texture, around: Floats | None = None) -> tuple[Floats, Ints]:
    """A copy (2, 3, k) of each triangle for each repeat that it reaches into, and the triangle of each copy.

    Of too many repeats, those `around` a place (2,) are taken, or else those around the triangle's middle.
    """
    low, high = corners.min(axis=1), corners.max(axis=1)
    with np.errstate(invalid="ignore"):
        given = np.flatnonzero(((low > -_FARTHEST) & (high < _FARTHEST)).all(axis=0))
    if len(given) < low.shape[1]:
        corners, low, high = corners[..., given], low[:, given], high[:, given]
    firsts, lasts = np.floor(low), np.maximum(np.ceil(high) - 1, np.floor(low))
    for axis, wrap in enumerate(texture.wrap):
        if wrap == "clamp":
            firsts[axis] = lasts[axis] = 0
    if (spanning := np.count_nonzero((lasts > firsts).any(axis=0))) > 0:
        most = int(np.clip(np.sqrt(_MOST_COPIES / spanning), 2, MOST_REPEATS))
        middles = np.floor(corners.mean(axis=1) if around is None else around[:, None])
        firsts = np.maximum(np.minimum(middles - most // 2, lasts - most + 1), firsts)
        across, down = np.minimum(lasts - firsts + 1, most).astype(np.int64)
        sources = np.arange(len(given)).repeat(across * down)
        steps = np.divmod(ranges(np.zeros_like(across), across * down), down[sources])
        corners, firsts, given = corners[..., sources], firsts[:, sources] + steps, given[sources]
    copies = [_in_repeat(corners[axis], firsts[axis], wrap) for axis, wrap in enumerate(texture.wrap)]
    return np.stack(copies), given


def layout_of(scene: Scene, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(2, 3, n), from (0, 0) at the image's top left to (1, 1) at its bottom right."""
    parts = [np.empty((2, 3, 0), np.float32)]
    for mapped, rows in blocks_of(mapped_triangles(scene, pixels)):
        parts.append(copies_in_image(mapped.corners(rows), mapped.texture)[0].astype(np.float32))
    return np.concatenate(parts, axis=2)


def blocks_of(parts: Iterable[MappedTriangles]) -> Iterator[tuple[MappedTriangles, Ints]]:
    """Their rows, so many at a time that memory stays small and the work can be cancelled."""
    for mapped in parts:
        for start in range(0, len(mapped.rows), _BLOCK_ROWS):
            report("Reading the UV layout")
            yield mapped, mapped.rows[start : start + _BLOCK_ROWS]


def _placings(mesh: Mesh, material: Material, pixels: NDArray[np.uint8]) -> list[tuple[Texture, Attribute]]:
    """Maps that are packed into one image most often lie alike, and then count once."""
    found = {}
    for texture in material.maps.values():
        if texture.pixels is pixels and (uvs := uvs_of(mesh, material, texture)):
            found[uvs, *np.ravel(texture.image_from_uv), *texture.wrap] = texture, uvs
    return list(found.values())


def _in_repeat(places: Floats, repeats: Floats, wrap: Wrap) -> Floats:
    inside = places - repeats
    return np.where(repeats % 2 == 1, 1 - inside, inside) if wrap == "mirror" else inside
