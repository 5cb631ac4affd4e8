"""The closed shells among a mesh's triangles, each wound outward."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.solids.orienting import orient_patches
from viewer.scene.connectivity.adjacency import BOUNDARY, NON_MANIFOLD, UNUSED, Adjacency
from viewer.scene.solids.integrals import integrals_of
from viewer.scene.solids.junctions import Junctions

_AGREED = 0.75
"""A shell's winding is meant if its triangles, counted as 1 or -1, have a mean at least this far from 0."""


class Shells(NamedTuple):
    weights: Ints
    """For each triangle, how often it bounds its shell: negative if it must be flipped, and 0 if in none."""
    labels: Ints
    """Each triangle's shell, where it has a weight."""
    volumes: Floats
    """By label; 0 for a label that no shell has."""
    stated: Ints
    """By label: 1 if the file winds the shell outward, -1 if inward, and 0 if both ways."""
    has_junctions: bool


def closed_shells(vertices: Floats, adjacency: Adjacency, centre: Floats, flatness: float) -> Shells:
    """A shell that is no thicker than `flatness` encloses nothing."""
    triangles, twins = adjacency.triangles, adjacency.twins
    used = twins[:, 0] != UNUSED
    patches, senses, closed = orient_patches(triangles, twins, used)
    if not (count := len(closed)):
        return Shells(senses, patches, np.zeros(0), np.zeros(0, np.int64), False)
    patches[~used] = 0  # Their sense is 0, so they add nothing.
    areas, volumes, *_ = integrals_of(vertices, triangles, senses, centre, patches)
    # How many more times the file winds a patch as it is now oriented than against that.
    originals = adjacency.originals[adjacency.copies]
    votes = np.bincount(patches, senses).astype(np.float64)
    votes += np.bincount(patches[originals], senses[originals] * copy_senses(adjacency), count)
    votes /= np.bincount(patches, used)

    closed[patches[np.flatnonzero(twins == BOUNDARY) // 3]] = False
    junctions = Junctions.of(triangles, np.flatnonzero(twins == NON_MANIFOLD), patches, senses)
    closed = junctions.without_fins(closed)
    junctions = junctions.among(closed).joining()
    groups = junctions.groups(count)
    weights: Ints = closed.astype(np.int64)
    if len(junctions.edges):
        weights = _joined_weights(vertices, junctions, groups, votes, volumes) * closed

    sizes = np.bincount(groups, weights * volumes, count)
    extents = np.bincount(groups, np.abs(weights * volumes), count)
    is_solid = extents > flatness * np.bincount(groups, areas * closed, count)
    weights *= (np.where(sizes < 0, -1, 1) * is_solid)[groups]
    bounding = np.bincount(groups, areas * np.abs(weights), count)
    agreement = np.bincount(groups, areas * weights * np.clip(votes, -1, 1), count)
    return Shells(
        weights.astype(np.int8)[patches] * senses,
        groups.astype(np.int32)[patches],
        np.where(bounding > 0, extents, 0.0),
        (np.sign(agreement) * (np.abs(agreement) >= _AGREED * bounding)).astype(np.int64),
        len(junctions.edges) > 0,
    )


def copy_senses(adjacency: Adjacency) -> Ints:
    """For each of `adjacency.copies`: 1 if it is wound as its original is, and else -1."""
    copy = adjacency.triangles[adjacency.copies]
    original = adjacency.triangles[adjacency.originals[adjacency.copies]]
    return np.where(np.roll(copy, -1, axis=1)[copy == original[:, :1]] == original[:, 1], 1, -1)


def _joined_weights(
    vertices: Floats, junctions: Junctions, groups: Ints, votes: Floats, volumes: Floats
) -> Ints:
    """The file's own windings where they close a group, as with solids that touch. Else its outer hull."""
    stated = np.zeros(len(groups), np.int64)
    stated[junctions.patches] = np.clip(np.rint(votes[junctions.patches]), -127, 127)
    divisors = np.zeros(len(groups), np.int64)
    np.gcd.at(divisors, groups, stated)
    is_closed = divisors > 0
    is_closed[groups[junctions.unbalanced(stated)]] = False
    hull = junctions.hull_weights(vertices, volumes, groups)
    return np.where(is_closed[groups], stated // np.maximum(divisors[groups], 1), hull)
