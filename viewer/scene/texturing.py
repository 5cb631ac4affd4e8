"""From a mesh's UVs to the texels of its maps."""

from collections.abc import Iterable

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import (
    MAP_FIELDS,
    SCALAR_MAPS,
    V_DOWN,
    V_UP,
    MapName,
    Material,
    Texture,
    UvTransform,
    Wrap,
)
from viewer.scene.shapes.mesh import Mesh


def uvs_of(mesh: Mesh, material: Material, texture: Texture) -> Attribute | None:
    """The UV set that a map is laid out by. `uvs` stands in for one that the mesh lacks."""
    if texture.uv_set == material.base_uv_set:
        return mesh.uvs
    return mesh.uv_set(texture.uv_set) or mesh.uvs


def upright_transform(mesh: Mesh) -> UvTransform:
    """Where no texture says so: v runs down an image in glTF, and up it in other formats."""
    return V_UP if mesh.triangle_labels.primitives is None else V_DOWN


def to_image(texture: Texture, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """From (0, 0) at the image's top left to (1, 1) at its bottom right, and on into its repeats."""
    (a, b, c), (d, e, f) = texture.image_from_uv
    return a * u + b * v + c, d * u + e * v + f


def texel_at(texture: Texture, u: Floats, v: Floats) -> tuple[Ints, Ints]:
    """The column and the row of the nearest texel, as OpenGL wraps them."""
    (x, y), (height, width) = to_image(texture, u, v), texture.pixels.shape[:2]
    return _wrapped_index(x, width, texture.wrap[0]), _wrapped_index(y, height, texture.wrap[1])


def wrapped(place: float, wrap: Wrap) -> float:
    """A coordinate of `to_image`, brought into the image."""
    if wrap == "clamp":
        return min(max(place, 0.0), 1.0)
    return place % 1 if wrap == "repeat" else 1 - abs(place % 2 - 1)


def map_values(name: MapName, texture: Texture, rgba: Ints) -> Floats:
    """What stored texels (n, 4) mean in a map, before the material's factor: (n,), (n, 3) or (n, 4)."""
    shares = rgba / (2**texture.bits - 1)
    if name in SCALAR_MAPS:
        return shares[:, texture.channel]
    if name == "normal":
        return 2 * shares[:, :3] - 1
    return shares if name == "base_color" else shares[:, :3]


def map_names(shapes: Iterable[object]) -> list[MapName]:
    """Of the maps that any of these has."""
    meshes = (shape for shape in shapes if isinstance(shape, Mesh) and shape.materials)
    found = {name for mesh in meshes for material in mesh.materials for name in material.maps}
    return [name for name in MAP_FIELDS if name in found]


def _wrapped_index(place: Floats, size: int, wrap: Wrap) -> Ints:
    place = place * size
    index = np.floor(np.where(np.abs(place) < 2.0**60, place, 0)).astype(np.int64)
    if wrap == "clamp":
        return index.clip(0, size - 1)
    if wrap == "repeat":
        return index % size
    index %= 2 * size
    return np.minimum(index, 2 * size - 1 - index)
