"""Which triangles face the wrong way."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.kernels.connectivity.components import label_components
from viewer.kernels.solids.orienting import orient_patches
from viewer.scene.connectivity.adjacency import UNUSED
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.solid import solid_of

TIE = 1e-6
"""Areas that differ by less than this share of their sum count as equal."""


def flipped_rows(mesh: Mesh, triangles: Ints, twins: Ints, areas: Floats) -> Bools:
    """On a closed shell, those that face the material. On an open patch, the lesser part by area."""
    senses, used = solid_of(mesh).senses, twins[:, 0] != UNUSED
    flipped, is_open = (senses < 0) & used, (senses == 0) & used
    if not is_open.any():
        return flipped
    patches, turns, orientable = orient_patches(triangles, read_only(twins), is_open)
    if turns.min() >= 0 and orientable.all():
        return flipped
    rows = np.flatnonzero(is_open)
    patches, turns = patches[rows], turns[rows]
    votes, sizes = np.bincount(patches, turns * areas[rows]), np.bincount(patches, areas[rows])
    # In a tie, the first face is right.
    flipped[rows] = turns * np.where(votes < -TIE * sizes, -1, 1)[patches] < 0
    if not orientable.all():
        one_sided = rows[~orientable[patches]]
        flipped[one_sided] = _along_seams(triangles, twins, areas, one_sided)[one_sided]
    return flipped


def _along_seams(triangles: Ints, twins: Ints, areas: Floats, rows: Ints) -> Bools:
    """No winding suits a patch with one side, like a Möbius strip.

    Where two neighbours disagree, the smaller of their evenly wound regions is flipped. Within one region,
    the later neighbour is.
    """
    half_edges = (3 * rows[:, None] + np.arange(3))[twins[rows] >= 0]
    opposites, starts = twins.ravel()[half_edges], triangles.ravel()
    pairs, agree = np.column_stack([half_edges, opposites]) // 3, starts[half_edges] != starts[opposites]
    regions = label_components(len(triangles), pairs[agree].astype(np.int64))
    sizes, seams = np.bincount(regions, areas), pairs[~agree]
    own, other = regions[seams].T
    is_lesser = (sizes[own] < sizes[other]) | ((sizes[own] == sizes[other]) & (own > other))
    flipped = np.isin(regions, own[is_lesser])
    flipped[seams[own == other].max(axis=1)] = True
    return flipped
