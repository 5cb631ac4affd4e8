"""Each mesh's BLAS, built when first needed and shared by its instances and by all pickers."""

from collections.abc import Sequence
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from viewer import progress
from viewer.geometry.arrays import Floats
from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.build import BlasSet, build_blases
from viewer.kernels.bvh.refit import RefitTemplate
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind

_Entry: TypeAlias = tuple[bytes, BlasSet]
"""A mesh's Blas record, and the arrays whose addresses it holds."""

_BUILT = {kind: WeakKeyDictionary[Mesh, _Entry]() for kind in ELEMENT_KINDS}
_DEFORMATIONS = {kind: WeakKeyDictionary[Mesh, "_Deformation"]() for kind in ELEMENT_KINDS}


def blases_of(meshes: Sequence[Mesh], kind: ElementKind = "triangle") -> NDArray[Any]:
    """A Blas record over `mesh.elements(kind)` for each mesh, good for as long as the mesh lives."""
    built = _BUILT[kind]
    found = [built.get(mesh) for mesh in meshes]
    if missing := [row for row, known in enumerate(found) if known is None]:
        bases = dict.fromkeys(meshes[row].base or meshes[row] for row in missing)
        unbuilt = [mesh for mesh in bases if mesh not in built]
        # If another thread was quicker, its BLAS may be in use.
        for mesh, entry in zip(unbuilt, _build(unbuilt, kind), strict=True):
            built.setdefault(mesh, entry)
        for row in missing:
            mesh = meshes[row]
            found[row] = built.setdefault(mesh, _derived(mesh, mesh.base, kind)) if mesh.base else built[mesh]
    return np.frombuffer(bytearray().join(known[0] for known in found if known), BLAS)


def _build(meshes: list[Mesh], kind: ElementKind) -> list[_Entry]:
    if not meshes:
        return []
    sets = [(mesh.vertices, mesh.elements(kind)) for mesh in meshes]
    made = build_blases(sets, report=lambda done: progress.report("Preparing to pick", done))
    return [(record, made) for record in made.blases.view(f"V{BLAS.itemsize}").tolist()]


def _derived(mesh: Mesh, base: Mesh, kind: ElementKind) -> _Entry:
    if mesh.vertices is base.vertices:
        return _BUILT[kind][base]
    if base not in _DEFORMATIONS[kind]:
        _DEFORMATIONS[kind][base] = _Deformation(_BUILT[kind][base])
    return _DEFORMATIONS[kind][base].entry_for(mesh, kind)


class _Deformation:
    """What the meshes that come from one base are refitted from."""

    def __init__(self, entry: _Entry) -> None:
        self._template = _template_of(entry)
        self._last: tuple[Floats, _Entry] | None = None

    def entry_for(self, mesh: Mesh, kind: ElementKind) -> _Entry:
        if (last := self._last) and last[0] is mesh.vertices:
            return last[1]
        if self._template.lacks_elements_of(mesh.vertices):
            self._template = RefitTemplate.with_every_element(mesh.vertices, mesh.elements(kind))
        if refitted := self._template.refit(mesh.vertices):
            entry = refitted.blases.tobytes(), refitted
        else:
            (entry,) = _build([mesh], kind)
            self._template = _template_of(entry)
        self._last = mesh.vertices, entry
        return entry


def _template_of(entry: _Entry) -> RefitTemplate:
    return RefitTemplate(entry[1], np.frombuffer(entry[0], BLAS))
