"""The surface that a triangle or a cloud's point belongs to, found once in its mesh's coordinates."""

from threading import Lock
from weakref import WeakValueDictionary

import numpy as np
from msgspec import Struct, field

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.fitting.least_squares import distances_to, evenly
from viewer.geometry.runs import distinct
from viewer.kernels.fitting.growing import area_moments
from viewer.picking.features.cad import cad_region
from viewer.picking.features.dimensions import dimensions
from viewer.picking.features.feature import Feature
from viewer.picking.features.graphs import FittedRegion, PointGraph, TriangleGraph
from viewer.picking.features.scanned import noisy_region
from viewer.picking.features.tessellated import exact_region
from viewer.picking.solids.curved_faces import area_correction, points_on_curves
from viewer.scene.connectivity.adjacency import UNUSED, adjacency_of
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.connectivity.creases import smooth_patch
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.solid import solid_of

_MEASURED_POINTS, _VOTERS = 4000, 300
_FREEFORM_POINTS = 40


class _Found(Struct):
    """The features so far, and each element's place among them."""

    owners: Ints
    features: list[Feature] = field(default_factory=list)
    smooth_patches: list[Feature] = field(default_factory=list)
    lock: Lock = field(default_factory=Lock)
    searches: WeakValueDictionary[int, Lock] = field(default_factory=WeakValueDictionary)

    def search_from(self, seed: int) -> Lock:
        """To hold while searching. A hover and a click ask about the same triangle at once."""
        with self.lock:
            return self.searches.setdefault(seed, Lock())

    def at(self, row: int) -> Feature | None:
        return self.features[self.owners[row]] if self.owners[row] >= 0 else None

    def keep(self, feature: Feature, rows: Ints) -> Feature:
        with self.lock:
            self.features.append(feature)
            self.owners[rows[self.owners[rows] < 0]] = len(self.features) - 1
        return feature


def surface_at_triangle(mesh: Mesh, triangle: int) -> Feature:
    found, seed = _found_on_triangles(mesh), int(adjacency_of(mesh).originals[triangle])
    with found.search_from(seed):
        return found.at(seed) or _search(mesh, found, seed)


def _search(mesh: Mesh, found: _Found, seed: int) -> Feature:
    graph = TriangleGraph(mesh)
    if mesh.cad_faces:
        region: FittedRegion | None = cad_region(graph, seed)
    elif graph.adjacency.twins[seed, 0] == UNUSED:
        region = None
    else:
        region = exact_region(graph, seed) or noisy_region(graph, seed)
    if region:
        feature = _on_triangles(graph, region)
        return found.keep(feature, np.append(feature.elements, seed))
    # A smooth patch may hold planes and fillets that are yet to be found, so it claims the seed alone.
    patch = next((each for each in found.smooth_patches if _holds(each.elements, seed)), None)
    if patch is None:
        rows = smooth_patch(mesh, seed).astype(np.int32)
        patch = _on_triangles(graph, FittedRegion(rows[graph.adjacency.originals[rows] == rows], None))
        found.smooth_patches.append(patch)
    return found.keep(patch, np.array([seed]))


def surface_at_point(mesh: Mesh, row: int) -> Feature:
    found = _found_on_points(mesh)
    if known := found.at(row):
        return known
    graph = PointGraph(mesh)
    seed = int(graph.nodes_at(mesh.vertices[mesh.points[row]]))
    if region := noisy_region(graph, seed):
        feature = _on_points(graph, region, _points_of(graph, region))
        # In a thinned cloud, the nearest node may lie on a surface that the point itself does not.
        if _holds(feature.elements, row):
            return found.keep(feature, feature.elements)
    patch = FittedRegion(graph.nearby(seed, _FREEFORM_POINTS), None)
    return found.keep(_on_points(graph, patch, np.union1d(graph.rows[patch.rows], row)), np.array([row]))


def _on_triangles(graph: TriangleGraph, region: FittedRegion) -> Feature:
    mesh, rows = graph.mesh, region.rows
    area, centroid = area_moments(graph.vertices, graph.triangles, rows)
    border = graph.border(rows)
    rim = graph.places(graph.triangles.ravel()[border])
    is_cad = bool(mesh.cad_faces and region.surface)
    curves = points_on_curves(mesh, border) if is_cad else rim[:0]
    points = np.concatenate([rim, graph.points(rows, _MEASURED_POINTS)])
    outward = outward_normals(graph, evenly(rows, _VOTERS)) if region.surface else None
    return Feature(
        **dimensions(region.surface, points, centroid, outward, curves),
        area=area,
        cad_area=area + area_correction(mesh, rows) if is_cad else None,
        rms=region.rms if region.surface else None,
        exact=region.surface is not None and region.rms <= graph.tolerance / 2,
        elements=read_only(graph.adjacency.with_copies(rows)),
        face_numbers=mesh.triangle_labels.faces,
    )


def outward_normals(graph: TriangleGraph, rows: Ints) -> tuple[Floats, Floats]:
    """Triangles' centres and normals: out of the solid that they bound, or else out of their fronts."""
    senses = solid_of(graph.mesh).senses[rows]
    centres = graph.places(graph.triangles[rows]).mean(axis=1)
    return centres, graph.normals[rows] * np.where(senses < 0, -1.0, 1.0)[:, None]


def _on_points(graph: PointGraph, region: FittedRegion, rows: Ints) -> Feature:
    mesh = graph.mesh
    vertices = mesh.points[rows]
    points = mesh.vertices[vertices].astype(np.float64)
    centroid, outward = points.mean(axis=0), None
    if mesh.normals is not None and mesh.normals.domain == "vertex":
        outward = evenly(points, _VOTERS), mesh.normals.values[evenly(vertices, _VOTERS)]
    elif region.surface and region.surface.kind == "plane":
        outward = centroid[None], (centroid - mesh.bounds.mean(axis=0))[None]
    return Feature(
        **dimensions(region.surface, evenly(points, 10 * _MEASURED_POINTS), centroid, outward),
        rms=region.rms if region.surface else None,
        exact=region.surface is not None and region.rms <= graph.tolerance / 2,
        elements=read_only(np.sort(rows)),
        face_numbers=mesh.point_labels.faces if mesh.point_labels.faces is not None else mesh.vertex_numbers,
    )


def _points_of(graph: PointGraph, region: FittedRegion) -> Ints:
    """A region's nodes and, in a thinned cloud, the points on its surface that lie nearest to one of them."""
    if len(graph.rows) == len(graph.mesh.points):
        return graph.rows[region.rows]
    assert region.surface
    mesh, band = graph.mesh, 4 * region.rms + graph.tolerance
    is_member = np.zeros(len(graph.rows), bool)
    is_member[region.rows] = True
    found = [graph.rows[region.rows]]
    for rows in np.array_split(np.arange(len(mesh.points)), 1 + len(mesh.points) // 1_000_000):
        places = mesh.vertices[mesh.points[rows]]
        close = np.flatnonzero(np.abs(distances_to(region.surface, places)) <= band)
        found.append(rows[close[is_member[graph.nodes_at(places[close])]]])
    return distinct(np.concatenate(found))


def _holds(ordered: Ints, row: int) -> bool:
    return bool(ordered[min(int(np.searchsorted(ordered, np.int32(row))), len(ordered) - 1)] == row)


@per_geometry
def _found_on_triangles(mesh: Mesh) -> _Found:
    return _Found(np.full(len(mesh.triangles), -1, np.int32))


@per_geometry
def _found_on_points(mesh: Mesh) -> _Found:
    return _Found(np.full(len(mesh.points), -1, np.int32))
