"""What a CAD model's curved faces add to the volume and the area of its triangles.

Each triangle is split in four, with the new corners put on the exact surfaces. That leaves a quarter of the
error, which goes with the square of the edges' length, and Richardson extrapolation removes the rest.
"""

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import box_of
from viewer.geometry.fitting.least_squares import distances_to, normals_at
from viewer.geometry.runs import groups_of
from viewer.geometry.transforms import transform_points
from viewer.scene.connectivity.adjacency import adjacency_of
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.solid import solid_of

NEAR_A_SIDE = 0.01
"""Of a box's size. No curve bulges further than this beyond its chord."""
_QUARTERS = [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]
"""Of the three corners, and then the three edges' midpoints."""
_WEIGHTS = 4 / 3 * np.array([-1, 1, 1, 1, 1])
"""Of a triangle and its quarters."""
_CURVE_STEPS = np.linspace(0, 1, 65)[:, None]
_TANGENT = 0.05
"""Two surfaces that meet at less than about twice this angle, in radians, count as one."""
_LONGEST_MOVE = 0.3
"""Of an edge's length. A longer one means that the surface is not that of the triangles."""


def corrections(mesh: Mesh, centre: Floats, linear: Floats | None) -> Floats:
    """(2, 4): to the volume and to the area, each with its first moment about `centre`."""
    rows, points = _refined(mesh)
    points = points - centre if linear is None else (points - centre) @ linear.T
    triangles, normals, areas = _with_quarters(points)
    middles = triangles.mean(axis=2)
    volumes = np.einsum("tqi,tqi->tq", middles, normals) / 6 * solid_of(mesh).senses[rows, None]
    return np.array([
        [(measures * _WEIGHTS).sum(), *np.einsum("tq,tqi->i", measures * _WEIGHTS, centroids)]
        for measures, centroids in ((volumes, 0.75 * middles), (areas, middles))
    ])  # fmt: skip


def area_correction(mesh: Mesh, triangles: Ints) -> float:
    rows, points = _refined(mesh)
    return float((_with_quarters(points[np.isin(rows, triangles)])[2] * _WEIGHTS).sum())


def points_on_curves(mesh: Mesh, half_edges: Ints) -> Floats:
    """Close together (n, 3), on the parabola through each curved edge's ends and exact midpoint."""
    rows, points = _refined(mesh)
    triangles, sides = np.divmod(half_edges[np.isin(half_edges // 3, rows)], 3)
    places, t = np.searchsorted(rows, triangles), _CURVE_STEPS
    start, end, middle = (points[places, column, None] for column in (sides, (sides + 1) % 3, sides + 3))
    return (start + t * (end - start) + 4 * t * (1 - t) * (middle - (start + end) / 2)).reshape(-1, 3)


def exact_box(mesh: Mesh, world_from_object: Floats) -> Floats:
    """(2, 3), in the world: around its vertices, and the curved edges that start near its sides."""
    places = transform_points(world_from_object, mesh.vertices)
    low, high = box_of(places)
    is_near = (np.minimum(places - low, high - places) <= NEAR_A_SIDE * (high - low)).any(axis=1)
    curves = points_on_curves(mesh, np.flatnonzero(is_near[mesh.triangles]))
    return box_of(np.concatenate([places, transform_points(world_from_object, curves)]))


def _with_quarters(points: Floats) -> tuple[Floats, Floats, Floats]:
    """Each triangle and its quarters (k, 5, 3, 3), their unnormalised normals, and their areas."""
    triangles = np.concatenate([points[:, None, :3], points[:, _QUARTERS]], axis=1)
    a, b, c = np.moveaxis(triangles, 2, 0)
    normals = np.cross(b - a, c - a)
    # A sliver beside a hole may be turned over by its new corner, and then its area is taken away.
    areas = np.copysign(np.linalg.norm(normals, axis=2), np.einsum("tqi,ti->tq", normals, normals[:, 0])) / 2
    return triangles, normals, areas


@per_geometry
def _refined(mesh: Mesh) -> tuple[Ints, Floats]:
    """The triangles that have a curved edge, and their corners and exact midpoints (k, 6, 3)."""
    assert mesh.cad_faces
    corners, twins = mesh.vertices[mesh.triangles].astype(np.float64), adjacency_of(mesh).twins.ravel()
    ends = np.roll(corners, -1, axis=1)
    middles, lengths = ((corners + ends) / 2).reshape(-1, 3), np.linalg.norm(ends - corners, axis=2).ravel()
    gaps, normals = np.zeros(len(middles)), np.zeros_like(middles)
    for face, edges in groups_of(mesh.cad_faces.of_triangle.repeat(3)):
        if surface := mesh.cad_faces.surfaces[face]:
            gaps[edges], normals[edges] = (
                distances_to(surface, middles[edges]),
                normals_at(surface, middles[edges]),
            )
    # The shortest move onto the surfaces on both sides of each edge.
    sides = np.column_stack([np.arange(len(twins)), np.where(twins >= 0, twins, np.arange(len(twins)))])
    curved = np.flatnonzero(np.abs(gaps[sides]).max(axis=1) > 1e-9 * lengths)
    moves = np.zeros_like(middles)
    moves[curved] = -np.einsum(
        "eis,es->ei", np.linalg.pinv(normals[sides[curved]], _TANGENT), gaps[sides[curved]]
    )
    moves[np.linalg.norm(moves, axis=1) > _LONGEST_MOVE * lengths] = 0
    rows = np.unique(curved // 3)
    return rows, np.concatenate([corners, (middles + moves).reshape(-1, 3, 3)], axis=1)[rows]
