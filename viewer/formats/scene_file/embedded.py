"""Meshes that came from no file, stored inside the scene file with every bit."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any, Literal, get_args

import numpy as np
from msgspec import Meta
from msgspec.structs import asdict, astuple
from numpy.typing import NDArray

from viewer.formats.common.documents import Record
from viewer.scene.shapes.attributes import SURFACE_ATTRIBUTES, Attribute, is_data
from viewer.scene.shapes.material import MAP_FIELDS, Color, Material, Rgb, Texture, UvTransform, Wrap
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, Cells, Labels

_DATA, _DATA_INDICES = "data.", "indices."
"""Before the name of an attribute, these name its arrays."""
NumberType = Literal[
    "bool",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "float64",
]


class Array(Record):
    """Little-endian numbers in row order."""

    type: NumberType
    shape: tuple[Annotated[int, Meta(ge=0)], ...]
    data: bytes


class Image(Record):
    """A texture. `pixels` names one of the mesh's arrays, as does `low_bytes` for an image of 16 bits."""

    pixels: str
    image_from_uv: UvTransform
    wrap: tuple[Wrap, Wrap]
    pixelated: bool
    name: str | None = None
    uv_set: Annotated[int, Meta(ge=0)] = 0
    channel: Annotated[int, Meta(ge=0, le=3)] = 0
    low_bytes: str | None = None


class StoredMaterial(Record):
    """A material."""

    name: str | None = None
    color: Color | None = None
    texture: Image | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    unlit: bool = False
    double_sided: bool | None = None
    hides_vertex_colors: bool = False
    metallic: float = 0.0
    roughness: float = 1.0
    specular: Rgb | None = None
    glossiness: float = 1.0
    emissive: Rgb = (0.0, 0.0, 0.0)
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    metallic_map: Image | None = None
    roughness_map: Image | None = None
    specular_map: Image | None = None
    glossiness_map: Image | None = None
    normal_map: Image | None = None
    occlusion_map: Image | None = None
    emissive_map: Image | None = None

    @property
    def needs_version_2(self) -> bool:
        image = self.texture and Image(*astuple(self.texture)[:4])
        return self != StoredMaterial(
            self.name, self.color, image, self.alpha_mode, self.alpha_cutoff, self.unlit
        )


class EmbeddedMesh(Record):
    """A mesh that was made in Python: `vertices`, `triangles` and whatever other arrays it has."""

    arrays: dict[str, Array]
    linear_colors: bool = False
    materials: tuple[StoredMaterial, ...] = ()
    group_names: tuple[str, ...] = ()
    cell_count: Annotated[int, Meta(ge=0)] | None = None

    @property
    def needs_version_2(self) -> bool:
        has_data = any(name.startswith(_DATA) for name in self.arrays) or self.cell_count is not None
        materials = (each.needs_version_2 for each in self.materials)
        return has_data or bool(self.group_names) or "tangents" in self.arrays or any(materials)


def embed(mesh: Mesh) -> EmbeddedMesh:
    arrays = {name: getattr(mesh, name) for name in ("vertices", "triangles", "lines", "points")}
    arrays["vertex_numbers"] = mesh.vertex_numbers
    for name in SURFACE_ATTRIBUTES:
        if attribute := getattr(mesh, name):
            arrays |= {name: attribute.values, f"{name}.corners": attribute.indices}
    for name in filter(is_data, mesh.attributes):
        arrays |= {
            _DATA + name: mesh.attributes[name].values,
            _DATA_INDICES + name: mesh.attributes[name].indices,
        }
    for kind in ELEMENT_KINDS:
        arrays |= {f"{kind}.{name}": labels for name, labels in vars(mesh.labels(kind)).items()}
    if cells := mesh.cells:
        arrays |= {"cells.tetrahedra": cells.tetrahedra, "cells.numbers": cells.numbers}
    stored_materials, images = [], dict[int, str]()
    for material in mesh.materials:
        stored = {name: getattr(material, name) for name in StoredMaterial.__struct_fields__}
        for name, texture in material.maps.items():
            image = images.setdefault(id(texture.pixels), f"image.{len(images)}")
            arrays[image] = texture.pixels
            if low := None if texture.low_bytes is None else f"{image}.low_bytes":
                arrays[low] = texture.low_bytes
            stored[MAP_FIELDS[name]] = Image(**dict[str, Any](vars(texture), pixels=image, low_bytes=low))
        stored_materials.append(StoredMaterial(**stored))
    packed = {name: _packed(array) for name, array in arrays.items() if array is not None and len(array)}
    return EmbeddedMesh(
        packed,
        mesh.linear_colors,
        tuple(stored_materials),
        mesh.topology.group_names,
        cells.count if cells else None,
    )


def mesh_of(embedded: EmbeddedMesh) -> Mesh:
    arrays = {name: _unpacked(name, array) for name, array in embedded.arrays.items()}
    parts: dict[str, Any] = {
        name: Attribute(arrays[name], arrays.get(f"{name}.corners"))
        for name in SURFACE_ATTRIBUTES
        if name in arrays
    }
    data = [name.removeprefix(_DATA) for name in arrays if name.startswith(_DATA)]
    parts["attributes"] = {
        name: Attribute(arrays[_DATA + name], arrays.get(_DATA_INDICES + name)) for name in data
    }
    for kind in ELEMENT_KINDS:
        parts[f"{kind}_labels"] = Labels(*(arrays.get(f"{kind}.{key.name}") for key in fields(Labels)))
    if embedded.cell_count is not None:
        tetrahedra, numbers = (
            arrays.get("cells.tetrahedra", np.empty((0, 4), np.int32)),
            arrays.get("cells.numbers", np.empty(0, np.int32)),
        )
        parts["cells"] = Cells(tetrahedra, numbers, embedded.cell_count)
    return Mesh(
        arrays.get("vertices", ()),
        arrays.get("triangles", ()),
        lines=arrays.get("lines"),
        points=arrays.get("points"),
        linear_colors=embedded.linear_colors,
        materials=tuple(_material(stored, arrays) for stored in embedded.materials),
        vertex_numbers=arrays.get("vertex_numbers"),
        group_names=embedded.group_names,
        **parts,
    )


def mesh_at(meshes: Sequence[Mesh], index: int) -> Mesh:
    if index >= len(meshes):
        raise ValueError(f"`mesh` is {index}, but `meshes` holds {len(meshes)}")
    return meshes[index]


def _packed(given: NDArray[Any]) -> Array:
    array = np.asarray(given)
    kind: Any = array.dtype.name if array.dtype.name in get_args(NumberType) else "float64"
    return Array(kind, array.shape, array.astype(np.dtype(kind).newbyteorder("<"), copy=False).tobytes())


def _unpacked(name: str, array: Array) -> NDArray[Any]:
    kind = np.dtype(array.type).newbyteorder("<")
    if not array.shape or math.prod(array.shape) * kind.itemsize != len(array.data):
        raise ValueError(f"the embedded array `{name}` does not have as many bytes as its shape needs")
    return np.frombuffer(array.data, kind).reshape(array.shape)


def _material(stored: StoredMaterial, arrays: dict[str, NDArray[Any]]) -> Material:
    values = asdict(stored)
    for key in MAP_FIELDS.values():
        if (image := values[key]) is None:
            continue
        pixels = arrays.get(image.pixels)
        if pixels is None or pixels.dtype != np.uint8 or pixels.shape[2:] != (4,) or not pixels.size:
            raise ValueError(f"the embedded array `{image.pixels}` must hold RGBA bytes")
        low_bytes = arrays.get(image.low_bytes)
        values[key] = Texture(**dict[str, Any](asdict(image), pixels=pixels, low_bytes=low_bytes))
    return Material(**values)
