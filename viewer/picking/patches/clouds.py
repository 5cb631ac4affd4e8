"""Pieces, patches and neighbours in a point cloud, on the graph of each point's nearest neighbours."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.cloud_normals import local_planes
from viewer.kernels.clouds.graph import label_passable, least_cosines, without_long_links
from viewer.kernels.workers import share
from viewer.picking.features.graphs import PointGraph
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh

_LONGEST_LINK = 2.0
"""In units of the distance to the farthest neighbour, at the denser end. A stray point bridges no gap."""
_BLOCK = 2**14


class CloudLinks(NamedTuple):
    nodes: Ints
    """For each point, the node that stands for it; -1 if it is not finite."""
    places: Floats
    neighbours: Ints
    """(nodes, k). A link that is too long leads back to its own node."""


def smooth_patch(mesh: Mesh, point: int, degrees: float) -> Ints:
    """The rows of the points reached by region growing (Rabbani, van den Heuvel and Vosselman 2006)."""
    nodes, places, neighbours = cloud_links(mesh)
    seed, labels = nodes[point], _patch_labels(mesh, degrees)
    reached = np.zeros(len(neighbours) + 1, bool)
    if labels[seed] < 0:
        near = neighbours[neighbours[seed]].ravel()
        near = near[labels[near] >= 0]
        if not len(near):
            return np.array([point])
        reached[seed], seed = True, near[np.square(places[near] - places[seed]).sum(axis=1).argmin()]
    reached[neighbours.compress(labels == labels[seed], axis=0)] = True
    return np.flatnonzero(reached[nodes])


def _patch_labels(mesh: Mesh, degrees: float) -> Ints:
    """Each node's patch, or -1 on an edge. They are kept for the last angle, so a further click is quick."""
    known = _known_labels(mesh)
    if (labels := known.get(degrees)) is not None:
        return labels
    neighbours = cloud_links(mesh).neighbours
    passable = np.ones(len(neighbours), bool)
    if degrees < 180:
        # Estimated normals turn gradually across an edge, so a node passes only if all around it agree.
        passable = _least_cosines(mesh) >= math.cos(math.radians(min(degrees, 90))) - 1e-6
    labels = np.where(passable, label_passable(neighbours, passable), -1)
    known.clear()
    known[degrees] = labels
    return labels


@per_geometry
def _known_labels(mesh: Mesh) -> dict[float, Ints]:
    return {}


def with_neighbours(mesh: Mesh, chosen: Bools) -> Bools:
    """Adds the neighbours of the chosen points. Both have an entry for each of the mesh's points."""
    nodes, _, neighbours = cloud_links(mesh)
    seeds = np.zeros(len(neighbours) + 1, bool)
    seeds[nodes[chosen]] = True
    reached = np.append(seeds[neighbours].any(axis=1), False)
    reached[neighbours[seeds[:-1]]] = True
    return chosen | reached[nodes]


@per_geometry
def cloud_links(mesh: Mesh) -> CloudLinks:
    points = mesh.vertices.take(mesh.points, axis=0)
    finite, nodes = np.isfinite(points).all(axis=1), np.full(len(points), -1, np.int32)
    if not finite.any():
        return CloudLinks(nodes, points[:0], np.empty((0, 1), np.int32))
    graph = PointGraph(mesh)
    nodes[graph.rows] = np.arange(len(graph.rows))
    if len(rest := np.flatnonzero(finite & (nodes < 0))):
        nodes[rest] = graph.nodes_at(points.take(rest, axis=0))
    return CloudLinks(nodes, graph.places, without_long_links(graph.places, graph.neighbours, _LONGEST_LINK))


@per_geometry
def _least_cosines(mesh: Mesh) -> Floats:
    _, places, neighbours = cloud_links(mesh)
    normals = np.empty((len(places), 3), np.float32)

    def estimate(blocks: Iterator[int]) -> None:
        for block in blocks:
            rows = slice(block * _BLOCK, (block + 1) * _BLOCK)
            normals[rows] = local_planes(places, neighbours[rows])[1]

    share(-(-len(places) // _BLOCK), estimate, partial(progress.report, "Estimating normals"))
    return least_cosines(normals, neighbours)
