"""Each mesh's trees, built when first needed and shared by its instances and by all pickers."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from viewer import progress
from viewer.kernels.building import build_trees, describe
from viewer.kernels.memory import address_of
from viewer.kernels.tree import Tree
from viewer.scene.mesh import ElementKind, Mesh

_TREES: dict[ElementKind, WeakKeyDictionary[Mesh, Tree]] = {
    "triangle": WeakKeyDictionary(),
    "line": WeakKeyDictionary(),
    "point": WeakKeyDictionary(),
}


def trees_of(meshes: Sequence[Mesh], kind: ElementKind = "triangle") -> list[Tree]:
    """In each mesh's own coordinates, over the rows of `mesh.elements(kind)`."""
    known = _TREES[kind]
    if missing := [mesh for mesh in meshes if mesh not in known]:
        sets = [(mesh.vertices, mesh.elements(kind)) for mesh in missing]
        built = build_trees(sets, report=lambda done: progress.report("Preparing to pick", done))
        for mesh, tree in zip(missing, built, strict=True):
            known.setdefault(mesh, tree)  # If another thread was quicker, its tree may be in use.
    return [known[mesh] for mesh in meshes]


def sources_of(meshes: Sequence[Mesh], kind: ElementKind = "triangle") -> NDArray[Any]:
    """A SOURCE record for each mesh, good for as long as the mesh lives."""
    trees = trees_of(meshes, kind)
    sources = describe([(mesh.vertices, mesh.elements(kind)) for mesh in meshes])
    forests = {id(tree.nodes): tree for tree in trees}
    addresses = {key: (address_of(tree.nodes), address_of(tree.order)) for key, tree in forests.items()}
    sources[["nodes", "order", "root", "stack_size"]] = [
        (*addresses[id(tree.nodes)], tree.root, tree.stack_size) for tree in trees
    ]
    sources["centre"][:, :3] = np.reshape([tree.centre for tree in trees], (-1, 3))
    return sources
