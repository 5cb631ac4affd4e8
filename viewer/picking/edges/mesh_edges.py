"""The edges of a mesh: its creases, its open boundary, the borders between CAD faces, and its lines."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Ints, as_triple
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.picking.edges.network import EdgeNetwork
from viewer.picking.features.feature import Feature
from viewer.picking.features.profiles import SMOOTH_DEGREES, upright
from viewer.scene.connectivity.adjacency import adjacency_of, edge_ends
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.connectivity.creases import creases_of, least_cosine, turn_cosines
from viewer.scene.connectivity.flatness import coplanar_neighbours, tolerance_of
from viewer.scene.shapes.mesh import Mesh


class SurfaceEdges(Struct, frozen=True, eq=False):
    network: EdgeNetwork
    half_edges: Ints
    """One for each of the network's segments."""
    keys: Ints
    """Of each segment's two vertices, ascending."""

    def segments_at(self, mesh: Mesh, triangles: Ints) -> Ints:
        """The segment along each side (k, 3) of some triangles, or -1."""
        half_edges = (3 * triangles[:, None] + np.arange(3)).ravel()
        keys = _keys(edge_ends(adjacency_of(mesh).triangles, half_edges))
        places = np.searchsorted(self.keys, keys)
        return np.where(np.searchsorted(self.keys, keys, side="right") > places, places, -1).reshape(-1, 3)


@per_geometry
def surface_edges(mesh: Mesh) -> SurfaceEdges:
    adjacency, creases = adjacency_of(mesh), creases_of(mesh)
    if mesh.cad_faces:
        chosen = _cad_borders(mesh)
    else:
        chosen = np.concatenate([creases.sharp[~_are_facet_sides(mesh, creases.sharp)], creases.boundary])
    keys, firsts = np.unique(_keys(edge_ends(adjacency.triangles, chosen)), return_index=True)
    vertices = edge_ends(adjacency.triangles, chosen[firsts])
    network = EdgeNetwork(vertices, mesh.vertices[vertices].astype(np.float64), tolerance_of(mesh))
    return SurfaceEdges(network, chosen[firsts], keys)


@per_geometry
def line_network(mesh: Mesh) -> EdgeNetwork:
    """Its segments are the mesh's lines."""
    ends = np.nan_to_num(mesh.vertices[mesh.lines].astype(np.float64), posinf=0, neginf=0)
    return EdgeNetwork(adjacency_of(mesh).welded[mesh.lines], ends, tolerance_of(mesh))


def edge_of_segment(mesh: Mesh, segment: int) -> Feature:
    """A rim of a CAD face takes the exact radius and axis of that face."""
    edges = surface_edges(mesh)
    edge = edges.network.edge_at(segment)
    if not (mesh.cad_faces and edge.radius and edge.length):
        return edge
    half_edge, tolerance = edges.half_edges[segment], 4 * tolerance_of(mesh)
    for face in mesh.cad_faces.of_triangle[[half_edge // 3, adjacency_of(mesh).radial.flat[half_edge] // 3]]:
        surface = mesh.cad_faces.surfaces[face]
        if surface and surface.kind == "cylinder" and abs(surface.radius - edge.radius) <= tolerance:
            axis = upright(np.array(surface.axis))
            centre = surface.point + (np.subtract(edge.point, surface.point) @ axis) * axis
            return replace(
                edge,
                point=as_triple(centre, "point"),
                axis=as_triple(axis, "axis"),
                radius=surface.radius,
                length=edge.length * surface.radius / edge.radius,
                rms=0.0,
            )
    return edge


def _keys(vertices: Ints) -> Ints:
    return vertices.min(axis=1).astype(np.int64) << 32 | vertices.max(axis=1)


def _are_facet_sides(mesh: Mesh, creases: Ints) -> Bools:
    """A hole of nine to eleven sides has creases between its facets, which would cut up its rims.

    They are known by turning as much as the creases two triangles further on do.
    """
    twins, cosines = adjacency_of(mesh).twins.ravel(), turn_cosines(mesh)
    gentle = creases[cosines[creases] >= least_cosine(SMOOTH_DEGREES)]
    rows = np.concatenate([gentle, twins[gentle]]) // 3
    others = coplanar_neighbours(mesh)[rows]
    beyond = np.where((others >= 0)[..., None], cosines.reshape(-1, 3)[others], -2)
    repeats = (np.abs(beyond - np.tile(cosines[gentle], 2)[:, None, None]) < 1e-3).any(axis=(1, 2))
    return np.isin(creases, gentle[repeats.reshape(2, -1).all(axis=0)])


def _cad_borders(mesh: Mesh) -> Ints:
    """The half-edges between faces, but for the seams that split one surface."""
    assert mesh.cad_faces
    adjacency = adjacency_of(mesh)
    faces, twins = mesh.cad_faces.of_triangle, adjacency.twins.ravel()
    half_edges = np.flatnonzero((twins < 0) | (faces.repeat(3) != faces[twins // 3]))
    half_edges = half_edges[adjacency.radial.ravel()[half_edges] >= 0]
    shapes: dict[object, int] = {}
    of_face = np.array(
        [
            shapes.setdefault(_shape(each) or face, len(shapes))
            for face, each in enumerate(mesh.cad_faces.surfaces)
        ]
    )
    own, other = of_face[faces[half_edges // 3]], of_face[faces[twins[half_edges] // 3]]
    is_smooth = turn_cosines(mesh)[half_edges] >= least_cosine(SMOOTH_DEGREES)
    return half_edges[~(is_smooth & (own == other))]


def _shape(surface: AnalyticSurface | None) -> tuple[object, ...] | None:
    """What two faces on one surface have in common, wherever each puts its point."""
    if surface is None:
        return None
    sizes = [f"{size:.6g}" for size in (surface.radius, surface.minor_radius, surface.half_angle)]
    direction = () if surface.kind == "sphere" else np.abs(surface.axis).round(6).tolist()
    return surface.kind, *sizes, *direction
