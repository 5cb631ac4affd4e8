"""Edges that more than two triangles share: where solids touch, and where a fin or a partition joins one."""

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints, unit
from viewer.kernels.connectivity.components import label_components
from viewer.scene.connectivity.adjacency import edge_ends


class Junctions(Struct, frozen=True):
    """An entry for each half-edge on such an edge."""

    edges: Ints
    """A number that the half-edges of one edge share."""
    patches: Ints
    directions: Ints
    """1 where the oriented patch runs from the edge's lower vertex to its higher one, and else -1."""
    corners: Ints
    """The lower vertex, the higher one, and the triangle's third (k, 3)."""

    @classmethod
    def of(cls, triangles: Ints, half_edges: Ints, patches: Ints, senses: Ints) -> "Junctions":
        rows, ends = half_edges // 3, edge_ends(triangles, half_edges).astype(np.int64)
        low, high = ends.min(axis=1), ends.max(axis=1)
        return cls(
            np.unique(low << 32 | high, return_inverse=True)[1],
            patches[rows].astype(np.int64),
            np.where(ends[:, 0] == low, 1, -1) * senses[rows],
            np.column_stack([low, high, triangles[rows, (half_edges + 2) % 3]]),
        )

    def among(self, patches: Bools) -> "Junctions":
        return self._only(patches[self.patches])

    def joining(self) -> "Junctions":
        """Without the edges at which shells merely touch, as each patch there is closed by itself."""
        _, pairs = np.unique(self.edges << 32 | self.patches, return_inverse=True)
        is_loose = np.bincount(pairs, self.directions)[pairs] != 0
        return self._only(np.isin(self.edges, self.edges[is_loose]))

    def _only(self, kept: Bools) -> "Junctions":
        return Junctions(self.edges[kept], self.patches[kept], self.directions[kept], self.corners[kept])

    def without_fins(self, patches: Bools) -> Bools:
        """These patches, less those that end in the open once the others are gone."""
        patches = patches.copy()
        while True:
            left = self.among(patches)
            alone = np.bincount(left.edges)[left.edges] == 1
            if not alone.any():
                return patches
            patches[left.patches[alone]] = False

    def groups(self, count: int) -> Ints:
        """For each of `count` patches, the lowest that junctions join it to."""
        any_patch = np.zeros(self.edges.max(initial=0) + 1, np.int64)
        any_patch[self.edges] = self.patches
        return label_components(count, np.column_stack([self.patches, any_patch[self.edges]]))

    def unbalanced(self, weights: Ints) -> Ints:
        """The patches at edges where the weighted half-edges do not cancel, which leaves a surface open."""
        sums = np.bincount(self.edges, weights[self.patches] * self.directions)
        return self.patches[sums[self.edges] != 0]

    def hull_weights(self, vertices: Floats, volumes: Floats, groups: Ints) -> Ints:
        """1 or -1 for a patch on its group's outer hull, by its sense, and 0 for a partition within.

        Neighbours about an edge bound the same cell of space (Zhou et al. 2016, "Mesh Arrangements for Solid
        Geometry"). Of a group's cells, the one outside has the least signed volume.
        """
        low, high, third = vertices[self.corners].astype(np.float64).transpose(1, 0, 2)
        axes = unit(high - low)
        across = np.cross(axes, np.eye(3)[np.abs(axes).argmin(axis=1)])
        x, y = (np.einsum("ij,ij->i", third - low, each) for each in (across, np.cross(axes, across)))
        order = np.lexsort((np.arctan2(y, x), self.edges))
        edges = self.edges[order]
        following = np.arange(1, len(order) + 1)
        is_last = np.append(edges[1:] != edges[:-1], True)
        following[is_last] = np.searchsorted(edges, edges[is_last])
        # Side 2p is the back of patch p, and side 2p + 1 its front.
        leading = (2 * self.patches + (self.directions > 0))[order]
        cells = label_components(2 * len(volumes), np.column_stack([leading, leading[following] ^ 1]))
        sizes = np.bincount(cells, np.outer(volumes, (1, -1)).ravel())[cells].reshape(-1, 2)
        least = np.full(len(volumes), np.inf)
        np.minimum.at(least, groups, sizes.min(axis=1))
        is_outside = (sizes == least[groups, None]).astype(np.int64)
        return is_outside[:, 1] - is_outside[:, 0]
