"""How exact a mesh's coordinates are, and which of its triangles are coplanar to that precision."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.geometry.bounds import diagonal_of
from viewer.scene.connectivity.adjacency import adjacency_of
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.connectivity.creases import face_normals, turn_cosines
from viewer.scene.shapes.mesh import Mesh

_LEAST, _MOST_FOR_DECIMALS = 2e-6, 5e-5
"""As shares of a mesh's size. The first covers a model that passed through float32 on its way here."""
_SAMPLED_VERTICES = 300


@per_geometry
def tolerance_of(mesh: Mesh) -> float:
    """How far the rounding of its coordinates may have put a vertex off the surface that it was made on."""
    values = mesh.vertices[:: 1 + len(mesh.vertices) // _SAMPLED_VERTICES].astype(np.float64).ravel()
    values = np.abs(values[np.isfinite(values) & (values != 0)])
    size = diagonal_of(mesh.bounds)
    if not len(values):
        return _LEAST * size
    binary = 2 * float(np.spacing(mesh.vertices.dtype.type(values.max())))
    decimal = 1.5 * _last_digit(values, float(np.finfo(mesh.vertices.dtype).eps))
    return max(_LEAST * size, binary, min(decimal, _MOST_FOR_DECIMALS * size))


def _last_digit(values: Floats, epsilon: float) -> float:
    """The unit of the last digit, if the values were written with fixed decimals or significant digits."""
    powers = 10.0 ** np.floor(np.log10(values))
    for digits in range(3, 7):
        for units in (powers.max() / 10**digits, powers / 10**digits):
            if (np.abs(values - np.rint(values / units) * units) <= epsilon * 2 * values).all():
                # Round dimensions end sooner still, and say nothing of rounding.
                is_used = (np.rint(values / units) % 10 != 0).mean() > 0.3
                return float(np.max(units)) if is_used else 0.0
    return 0.0


@per_geometry
def coplanar_neighbours(mesh: Mesh) -> Ints:
    """The triangle across each side (m, 3) if that side is only a diagonal of a flat face, or else -1."""
    from viewer.kernels.connectivity.flat_edges import flat_edges

    adjacency = adjacency_of(mesh)
    flat = flat_edges(
        mesh.vertices,
        adjacency.triangles,
        adjacency.twins.ravel(),
        face_normals(mesh),
        turn_cosines(mesh),
        tolerance_of(mesh),
    )
    return read_only(np.where(flat.reshape(-1, 3), adjacency.twins // 3, -1))


def diagonals(mesh: Mesh, triangles: Ints) -> Bools:
    """Which sides (k, 3) of these triangles lie within a flat face."""
    adjacency = adjacency_of(mesh)
    originals = adjacency.originals[triangles]
    flat = coplanar_neighbours(mesh)[originals] >= 0
    # A copy may list its corners in another order. A side is known by the corner that faces it.
    facing, original_facing = (adjacency.triangles[rows][:, [2, 0, 1]] for rows in (triangles, originals))
    return ((facing[:, :, None] == original_facing[:, None]) & flat[:, None]).any(axis=2)


def flat_patch(mesh: Mesh, triangle: int) -> Ints:
    """The triangles that diagonals join to one, copies left out."""
    from viewer.kernels.connectivity.flat_edges import breadth_first

    seed = int(adjacency_of(mesh).originals[triangle])
    return breadth_first(coplanar_neighbours(mesh), seed, len(mesh.triangles))
