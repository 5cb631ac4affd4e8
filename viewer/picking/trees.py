"""Each mesh's trees, built when first needed and shared by its instances and by all pickers."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from viewer import progress
from viewer.kernels.building import Forest, build_trees
from viewer.kernels.sources import SOURCE
from viewer.scene.mesh import ELEMENT_KINDS, ElementKind, Mesh

_BUILT = {kind: WeakKeyDictionary[Mesh, tuple[bytes, Forest]]() for kind in ELEMENT_KINDS}
"""A mesh's SOURCE record, and the arrays whose addresses it holds."""


def sources_of(meshes: Sequence[Mesh], kind: ElementKind = "triangle") -> NDArray[Any]:
    """A SOURCE record over `mesh.elements(kind)` for each mesh, good for as long as the mesh lives."""
    built = _BUILT[kind]
    found = [built.get(mesh) for mesh in meshes]
    if missing := [row for row, known in enumerate(found) if known is None]:
        sets = [(meshes[row].vertices, meshes[row].elements(kind)) for row in missing]
        forest = build_trees(sets, report=lambda done: progress.report("Preparing to pick", done))
        for row, record in zip(missing, forest.sources.view(f"V{SOURCE.itemsize}").tolist(), strict=True):
            # If another thread was quicker, its tree may be in use.
            found[row] = built.setdefault(meshes[row], (record, forest))
    return np.frombuffer(bytearray().join(known[0] for known in found if known), SOURCE)
