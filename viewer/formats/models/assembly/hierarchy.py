"""A graph of nodes, in which several may share a child, into a tree of objects."""

from collections.abc import Sequence

import numpy as np

from viewer.formats.common.limits import check_depth, check_objects
from viewer.geometry.arrays import Ints
from viewer.progress import report
from viewer.scene.scene import Scene


def expand(
    children: Sequence[Sequence[int]], roots: Sequence[int], names: Sequence[str]
) -> tuple[Ints, Ints]:
    """Each object's node and its parent object (-1 for a root), depth first.

    A cycle, or a tree past the limits, is refused before any of it is built.
    """
    check_objects(sum(tree_sizes(children, roots, names)))
    nodes: list[int] = []
    parents: list[int] = []
    waiting = [(root, -1) for root in reversed(roots)]
    while waiting:
        node, parent = waiting.pop()
        number = len(nodes)
        if children[node]:
            waiting.extend((child, number) for child in reversed(children[node]))
        nodes.append(node)
        parents.append(parent)
        if number % 65_536 == 0:
            report("Placing objects")
    return np.array(nodes, np.int64), np.array(parents, np.int64)


def tree_sizes(children: Sequence[Sequence[int]], roots: Sequence[int], names: Sequence[str]) -> list[int]:
    """How many objects each root expands to, in one visit to each node. Refuses cycles and deep nests."""
    sizes = [0 if below else 1 for below in children]
    heights = list(sizes)
    trail: set[int] = set()
    waiting = [root for root in roots if not sizes[root]]
    while waiting:
        node = waiting.pop()
        if node < 0:  # Its children are done.
            node = ~node
            trail.remove(node)
            sizes[node] = 1 + sum(map(sizes.__getitem__, children[node]))
            heights[node] = 1 + max(map(heights.__getitem__, children[node]))
            check_depth(heights[node])
            check_objects(sizes[node])
        elif node in trail:
            raise ValueError(f"its hierarchy has a cycle: {names[node]} contains itself")
        elif not sizes[node]:
            trail.add(node)
            waiting += [~node, *children[node]]
    return [sizes[root] for root in roots]


def check_placed(scene: Scene) -> None:
    """Note a scene with nothing to see. Refuse transforms that overflow when multiplied down the tree."""
    if not scene.shapes:
        scene.notices.append("It holds no geometry to show.")
    finite = np.isfinite(scene.world_from_object).all(axis=(1, 2))
    if not finite.all():
        raise ValueError(f"the transform of {scene.names[finite.argmin()]} is not finite")
