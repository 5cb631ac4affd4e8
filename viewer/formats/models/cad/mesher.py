"""Runs the mesher, and reads the GLB data that it gives."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import field

from viewer.formats.common.isolation import run_isolated
from viewer.formats.models.assembly.textures import Images
from viewer.formats.models.cad.mesher_process import CadFormat, to_glb
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.buffers import GltfBuffers
from viewer.formats.models.gltf.container import chunks_of, unpack
from viewer.formats.models.gltf.materials import GltfMaterials
from viewer.formats.models.gltf.meshes import Meshes
from viewer.formats.models.gltf.schema import GltfRecord, Index
from viewer.formats.models.gltf.topology import TRIANGLES
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.scene import Scene


class FaceList(NamedTuple):
    of_triangle: Ints
    corners: Floats
    """Of the triangles (m, 3, 3)."""
    records: list[dict[str, Any] | None]
    """Each face's surface, in cascadio's TM_brep_faces schema."""


class _BrepFaces(GltfRecord):
    face_indices: Index
    faces: msgspec.Raw


class _Extensions(GltfRecord):
    brep: _BrepFaces | None = field(default=None, name="TM_brep_faces")


class _Primitive(GltfRecord):
    extensions: _Extensions = field(default_factory=_Extensions)


class _Part(GltfRecord):
    primitives: tuple[_Primitive, ...] = ()


class _Parts(GltfRecord):
    meshes: tuple[_Part, ...] = ()


class Tessellation:
    """With `merged`, a primitive holds a part's faces of one colour, and lists their surfaces.

    Otherwise each face is a primitive. cascadio's lists are only right where every part is one primitive.
    """

    def __init__(self, text: bytes, kind: CadFormat, merged: bool) -> None:
        seconds = 60 + len(text) / 20_000
        glb = memoryview(run_isolated(to_glb, text, kind, merged, library=kind, seconds=seconds))
        self.merged = merged
        self.document, self.chunk = unpack(glb)
        images = Images(Scene(), Path())  # The mesher writes none.
        buffers = GltfBuffers(self.document, self.chunk, images.companions)
        self._accessors = Accessors(self.document, buffers)
        materials = GltfMaterials(self.document, buffers, images, [], matte=True)
        self.meshes = Meshes(self.document, self._accessors, materials, [])
        self._parts = msgspec.json.decode(chunks_of(glb)[0], type=_Parts).meshes if merged else ()

    def lists_every_face(self) -> bool:
        return all(
            len(mesh.primitives) == 1 and self._brep(index) for index, mesh in enumerate(self.document.meshes)
        )

    def face_list(self, mesh: int) -> FaceList | None:
        """For a mesh's first primitive."""
        if (brep := self._brep(mesh)) is None:
            return None
        primitive = self.document.meshes[mesh].primitives[0]
        assert primitive.indices is not None
        vertices = self._accessors.floats(primitive.attributes["POSITION"], 3)
        triangles = self._accessors.indices(primitive.indices, len(vertices)).reshape(-1, 3)
        records = msgspec.json.decode(brep.faces)
        return FaceList(
            self._accessors.indices(brep.face_indices, len(records)), vertices[triangles], records
        )

    def face_lists(self) -> list[FaceList]:
        """One for each part, however often it is placed."""
        meshes = enumerate(self.document.meshes)
        distinct = {mesh.primitives[0].indices: index for index, mesh in meshes if mesh.primitives}
        return [found for index in distinct.values() if (found := self.face_list(index))]

    def _brep(self, mesh: int) -> _BrepFaces | None:
        if not (self.merged and self._parts[mesh].primitives):
            return None
        primitive, accessors = self.document.meshes[mesh].primitives[0], self.document.accessors
        brep = self._parts[mesh].primitives[0].extensions.brep
        if brep is None or primitive.mode != TRIANGLES or primitive.indices is None:
            return None
        return brep if 3 * accessors[brep.face_indices].count == accessors[primitive.indices].count else None
