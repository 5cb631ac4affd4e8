"""The nodes of a document: their names, transforms and hierarchy."""

from itertools import chain

import numpy as np

from viewer.formats.common.limits import check_objects
from viewer.formats.models.assembly.hierarchy import tree_sizes
from viewer.formats.models.gltf.schema import Gltf, GltfNode, item
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.quaternions import compose
from viewer.geometry.transforms import IDENTITY


class NodeTree:
    def __init__(self, document: Gltf) -> None:
        self.records = document.nodes or tuple(GltfNode(mesh=index) for index in range(len(document.meshes)))
        check_objects(len(self.records))
        self.names = [
            node.name or _borrowed_name(document, node) or f"node {index}"
            for index, node in enumerate(self.records)
        ]
        self.children = [node.children for node in self.records]
        self.parents = {child: index for index, below in enumerate(self.children) for child in below}
        if self.parents:
            item(self.records, max(self.parents), "node")
        self.transforms = _transforms(self.records)
        """To the parent's coordinates (n, 4, 4)."""
        if rtc := document.extensions and document.extensions.rtc:
            # The centre is earth-centred with Z up, while the nodes have Y up.
            x, y, z = rtc.center
            self.transforms[[index not in self.parents for index in range(len(self.records))], :3, 3] += (
                x,
                z,
                -y,
            )
        if not (finite := np.isfinite(self.transforms).all(axis=(1, 2))).all():
            raise ValueError(f"the transform of {self.names[finite.argmin()]} is not finite")
        self._worlds: dict[int | None, Floats] = {None: IDENTITY}

    def roots(self) -> list[int]:
        """The nodes without a parent, for a document that lists no scene."""
        everything = range(len(self.records))
        tree_sizes(self.children, everything, self.names)  # A cycle has no root, and would go unnoticed.
        return [index for index in everything if index not in self.parents]

    def rotations_and_scales(self, indices: Ints) -> tuple[Floats, Floats]:
        """(n, 3, 3) and (n, 3). A `matrix` is taken apart, as some exporters animate such nodes too."""
        nodes = [self.records[index] for index in indices.tolist()]
        scales = np.array([node.scale for node in nodes]).reshape(-1, 3)
        turns = np.array([node.rotation for node in nodes]).reshape(-1, 4)
        rotations = compose(np.zeros_like(scales), turns, np.ones_like(scales))[:, :3, :3]
        given = [row for row, node in enumerate(nodes) if node.matrix]
        linear = self.transforms[indices[given], :3, :3]
        scales[given] = np.linalg.norm(linear, axis=1)
        scales[given, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
        rotations[given] = np.where(scales[given, None] == 0, np.eye(3), linear / scales[given, None])
        return rotations, scales

    def world_from(self, index: int) -> Floats:
        """A node's transform to the world, whether or not the scene holds it."""
        item(self.records, index, "node")
        trail: list[int] = []
        node: int | None = index
        while node is not None and node not in self._worlds:
            trail.append(node)
            node = self.parents.get(node)
            if len(trail) > len(self.records):
                raise ValueError(f"its hierarchy has a cycle above {self.names[index]}")
        for node in reversed(trail):
            self._worlds[node] = self._worlds[self.parents.get(node)] @ self.transforms[node]
        return self._worlds[index]


def _borrowed_name(document: Gltf, node: GltfNode) -> str | None:
    if node.mesh is not None:
        return item(document.meshes, node.mesh, "mesh").name
    return None if node.camera is None else item(document.cameras, node.camera, "camera").name


def _transforms(nodes: tuple[GltfNode, ...]) -> Floats:
    numbers = chain.from_iterable(node.translation + node.rotation + node.scale for node in nodes)
    table = np.fromiter(numbers, np.float64, 10 * len(nodes)).reshape(-1, 10)
    transforms = compose(table[:, :3], table[:, 3:7], table[:, 7:])
    if given := [index for index, node in enumerate(nodes) if node.matrix]:
        columns = np.array([nodes[index].matrix for index in given]).reshape(-1, 4, 4)
        transforms[given, :3] = columns.transpose(0, 2, 1)[:, :3]
    return transforms
