"""Which edges of a mesh are drawn: those of a part, and none of a scan, whose creases are only noise."""

import weakref
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.runs import starts_of
from viewer.scene.connectivity.adjacency import adjacency_of, edge_ends
from viewer.scene.connectivity.creases import CREASE_DEGREES, creases_of, least_cosine
from viewer.scene.shapes.mesh import Mesh

_SMALL_TRIANGLES = 100_000
"""Up to this many are sorted in numpy, many meshes at once, so that a picture needs no compiled kernel."""
_CELLS = 1 << 17
"""Along a mesh's diagonal. Vertices in one cell are welded."""
_MIXERS = np.array([1, 1 << 20, 1 << 40, 0x61C8864680B583EB])
_MOST_LOOSE_ENDS = 0.2
"""For each sharp edge. A part's creases run in long chains, and a scan's in scraps."""
QUICK_TRIANGLES = 4000
"""The creases of so few take a millisecond or two. A larger mesh keeps its own as it deforms."""
_SAMPLED_TRIANGLES = 4096
_NONE = np.empty((0, 2), np.int32)

_found: dict[tuple[int, int], Ints] = {}
"""By the identities of a mesh's vertices and triangles."""
_watched: dict[tuple[int, int], list[weakref.ref[Any]]] = {}


def known_creases(mesh: Mesh) -> Ints | None:
    """The vertex rows (k, 2) of the edges to draw, if that takes no work."""
    is_pictured = mesh.uvs is not None and any(material.maps for material in mesh.materials)
    return _NONE if is_pictured or not len(mesh.triangles) else _found.get(_key(_source(mesh)))


def find_creases(meshes: Iterable[Mesh]) -> None:
    """Make them known."""
    pending = {_key(_source(mesh)): _source(mesh) for mesh in meshes if known_creases(mesh) is None}
    for key, mesh in list(pending.items()):
        if len(mesh.triangles) > 4 * _SAMPLED_TRIANGLES and not _looks_machined(mesh):
            _remember(pending.pop(key), _NONE)
    small = [mesh for mesh in pending.values() if len(mesh.triangles) <= _SMALL_TRIANGLES]
    groups = np.cumsum([len(mesh.triangles) for mesh in small], dtype=np.int64) // _SMALL_TRIANGLES
    for rows in np.split(np.arange(len(small)), np.flatnonzero(np.diff(groups)) + 1) if small else ():
        together = small[rows[0] : rows[-1] + 1]
        for mesh, segments in zip(together, _of_small_meshes(together), strict=True):
            _remember(mesh, segments)
    for mesh in pending.values():
        if len(mesh.triangles) > _SMALL_TRIANGLES:
            _remember(mesh, _of_large_mesh(mesh))


def _source(mesh: Mesh) -> Mesh:
    return mesh.base if mesh.base and len(mesh.triangles) > QUICK_TRIANGLES else mesh


def _key(mesh: Mesh) -> tuple[int, int]:
    return id(mesh.vertices), id(mesh.triangles)


def _remember(mesh: Mesh, segments: Ints) -> None:
    _found[_key(mesh)] = segments.astype(np.int32)
    _watched[_key(mesh)] = [
        weakref.ref(each, partial(_forget, _key(mesh))) for each in (mesh.vertices, mesh.triangles)
    ]


def _forget(key: tuple[int, int], _: object) -> None:
    _found.pop(key, None)
    _watched.pop(key, None)


def _of_large_mesh(mesh: Mesh) -> Ints:
    creases = creases_of(mesh)
    half_edges = np.concatenate([creases.sharp, creases.boundary])
    is_sharp = np.arange(len(half_edges)) < len(creases.sharp)
    ends = edge_ends(adjacency_of(mesh).triangles, half_edges)
    return (
        creases.segments(half_edges) if _are_parts(ends, is_sharp, np.zeros_like(half_edges), 1)[0] else _NONE
    )


def _looks_machined(mesh: Mesh) -> bool:
    """Whether a sample has flat faces or the slivers of a CAD tessellation. If not, no more work is done."""
    rows = np.random.default_rng(0).integers(0, len(mesh.triangles), _SAMPLED_TRIANGLES)
    corners = mesh.vertices[mesh.triangles[np.unique(rows)]].astype(np.float64) / (
        diagonal_of(mesh.bounds) or 1
    )
    with np.errstate(all="ignore"):
        sides = np.roll(corners, -1, axis=1) - corners
        normals = np.cross(sides[:, 0], sides[:, 1])
        areas, longest = np.linalg.norm(normals, axis=1), np.linalg.norm(sides, axis=2).max(axis=1)
        normals = np.round(normals / areas[:, None], 4)[areas > 0] + 0.0
    repeats = np.unique(normals, axis=0, return_counts=True)[1]
    return bool(repeats[repeats >= 8].sum() > 0.02 * len(areas) or np.mean(areas < 0.1 * longest**2) > 0.25)


def _of_small_meshes(meshes: Sequence[Mesh]) -> list[Ints]:
    """Half-edges are sorted by their welded ends, and the triangles around each edge compared."""
    sizes, counts = np.array([(len(mesh.vertices), len(mesh.triangles)) for mesh in meshes]).T
    owners, firsts = np.arange(len(meshes)).repeat(sizes), starts_of(sizes)
    triangles = np.concatenate([mesh.triangles for mesh in meshes]) + firsts.repeat(counts)[:, None]
    boxes = np.array([mesh.bounds for mesh in meshes])
    with np.errstate(all="ignore"):
        points = np.concatenate([mesh.vertices for mesh in meshes]) - boxes[owners, 0]
        points /= np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1)[owners, None]
        cells = np.column_stack([(points * _CELLS + 0.37).astype(np.int64), owners])
    welded = np.unique(cells @ _MIXERS, return_inverse=True)[1][triangles]
    whole = (welded != np.roll(welded, 1, axis=1)).all(axis=1) & np.isfinite(points).all(axis=1)[
        triangles
    ].all(axis=1)
    triangles, welded = triangles[whole], welded[whole]

    following = np.roll(welded, -1, axis=1)
    edges = (np.minimum(welded, following) << 32 | np.maximum(welded, following)).ravel()
    order = np.argsort(edges)
    starts = np.flatnonzero(np.diff(edges[order], prepend=-1))
    if not len(starts):
        return [_NONE] * len(meshes)
    is_sharp, is_open = _classified(_inward_directions(points[triangles]).take(order, axis=0), starts)
    drawn = is_sharp | is_open
    segments = edge_ends(triangles, half_edges := order[starts[drawn]])
    of_mesh = owners[segments[:, 0]]
    kept = np.flatnonzero(
        _are_parts(edge_ends(welded, half_edges), is_sharp[drawn], of_mesh, len(meshes))[of_mesh]
    )
    kept = kept[np.argsort(of_mesh[kept], kind="stable")]
    cuts = np.searchsorted(of_mesh[kept], np.arange(1, len(meshes)))
    return np.split(segments[kept] - firsts[of_mesh[kept], None], cuts)


def _inward_directions(corners: Floats) -> Floats:
    """For each half-edge (3m, 3), the unit vector square to it into its triangle. NaN without an area."""
    sides = np.roll(corners, -1, axis=1) - corners
    normals = np.cross(sides[:, 0], sides[:, 1])
    normals[np.einsum("ij,ij->i", normals, normals) < 1e-11 * np.einsum("ijk,ijk->i", sides, sides) ** 2] = (
        np.nan
    )
    inward = np.cross(normals[:, None], sides).reshape(-1, 3)
    return inward / np.sqrt(np.einsum("ij,ij->i", inward, inward))[:, None]


def _classified(inward: Floats, starts: Ints) -> tuple[Bools, Bools]:
    """Which edges are sharp, and which open. Neither winding nor copies of a triangle change that."""
    first = inward.take(starts, axis=0).repeat(np.diff(starts, append=len(inward)), axis=0)
    cosines, smooth = np.einsum("ij,ij->i", inward, first), least_cosine(CREASE_DEGREES)
    is_copy = cosines > 0.9999
    turns = ~is_copy & (cosines > -smooth)
    return np.logical_or.reduceat(turns, starts), np.logical_and.reduceat(is_copy, starts)


def _are_parts(ends: Ints, is_sharp: Bools, owners: Ints, count: int) -> Bools:
    """For each of `count` meshes, from the welded ends (k, 2) of their sharp and open edges."""
    is_loose = (np.bincount(ends.ravel())[ends] == 1).sum(axis=1)
    return np.bincount(owners, is_loose, count) <= _MOST_LOOSE_ENDS * np.bincount(owners, is_sharp, count)
