"""Telling a small face from a facet. A facet is one in a run of facets of like width that turn gently."""

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.kernels.connectivity.flat_edges import breadth_first
from viewer.picking.features.graphs import TriangleGraph

_LIKE_WIDTH = 3.0
"""The greatest ratio between the widths of neighbouring facets."""
_LEAST_RUN = 4
_MOST_TRIANGLES = 2000


def like_neighbours(graph: TriangleGraph, rows: Ints) -> list[int]:
    """A triangle of each facet next to a region in such a run. Empty if the region is in none."""
    border = graph.border(rows)
    border = border[graph.smooth.ravel()[border] >= 0]
    if len(rows) == 1 and len(border) > 1:
        return [] if _dwarfs(graph, rows, border) else graph.smooth.ravel()[border].tolist()
    if not len(border):
        return []
    ends = graph.ends(border)
    lengths = np.abs(ends[:, 1] - ends[:, 0]).max(axis=1)
    for half_edge in border[np.argsort(-lengths)[:3]].tolist():
        opposite = _facet_at(graph, half_edge)[1]
        if opposite is not None and opposite not in border:
            continue  # The region is more than one facet wide here.
        ahead = _run_across(graph, half_edge)
        behind = [] if opposite is None else _run_across(graph, opposite)
        if 1 + len(ahead) + len(behind) >= _LEAST_RUN:
            return ahead[:1] + behind[:1]
    return []


def _dwarfs(graph: TriangleGraph, rows: Ints, border: Ints) -> bool:
    """Whether a lone triangle is a face among the far narrower facets of its fillets."""
    twins = graph.adjacency.twins.ravel()
    return all(
        _facet_at(graph, each)[0] > 2 * _LIKE_WIDTH * _facet_at(graph, int(twins[each]))[0]
        for each in border.tolist()
    )


def _run_across(graph: TriangleGraph, half_edge: int) -> list[int]:
    """A triangle of each facet of like width that follows across an edge."""
    run: list[int] = []
    width, onward = _facet_at(graph, half_edge)[0], half_edge
    while len(run) < _LEAST_RUN - 1:
        twin = int(graph.adjacency.twins.ravel()[onward])
        following, opposite = _facet_at(graph, twin)
        if not width / _LIKE_WIDTH <= following <= width * _LIKE_WIDTH:
            break
        run.append(twin // 3)
        if opposite is None:
            break
        width, onward = following, opposite
    return run


def _facet_at(graph: TriangleGraph, half_edge: int) -> tuple[float, int | None]:
    """The width of the flat facet at an edge, and its smooth edge that lies farthest from that one."""
    rows = breadth_first(graph.coplanar, half_edge // 3, _MOST_TRIANGLES)
    border = graph.border(rows)
    start, end = graph.ends(np.array(half_edge))
    along, offsets = end - start, graph.ends(border) - start
    across = offsets - (offsets @ along / (along @ along))[..., None] * along
    reaches = np.sqrt((across * across).sum(axis=2))
    width = float(reaches.max(initial=0))
    # Each side of a triangle touches the first, and so is judged by its middle.
    distances = reaches.mean(axis=1) if len(border) == 3 else reaches.min(axis=1)
    distances[graph.smooth.ravel()[border] < 0] = 0
    return width, int(border[distances.argmax()]) if distances.max(initial=0) > 0.4 * width else None
