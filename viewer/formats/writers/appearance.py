"""As much of a mesh's materials as a format without any can hold: face colours, and in PLY, textures."""

import hashlib
import io
import re
from pathlib import Path

import numpy as np

from viewer.formats.common.atomic import write_atomically
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import groups_of
from viewer.scene.shapes.attributes import COLOR, UV, Attribute, by_face, element_count
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.texturing import to_image

UNCOLORED = (0.75, 0.75, 0.75, 1.0)
_WHITE = (1.0, 1.0, 1.0, 1.0)


def with_material_colors(mesh: Mesh) -> Mesh:
    """Each face in its material's colour, unless the mesh has colours. A textured face is white."""
    if mesh.colors or not any(each.color and not each.texture for each in mesh.materials):
        return mesh
    shares = [_WHITE if each.texture else each.color or UNCOLORED for each in mesh.materials]
    colors = np.rint(255 * np.clip([*shares, UNCOLORED], 0, 1))
    return _with(mesh, {COLOR: by_face(colors.astype(np.uint8), _material_rows(mesh) % len(colors))})


def with_textures_beside(mesh: Mesh, path: Path) -> tuple[Mesh, list[str]]:
    """Writes each base colour's image, and gives the mesh and the comments as MeshLab reads them."""
    if mesh.uvs is None or not any(each.texture for each in mesh.materials):
        return mesh, []
    uvs = mesh.uvs.values[mesh.triangles if mesh.uvs.indices is None else mesh.uvs.indices].astype(np.float64)
    numbers = np.full(element_count(mesh.topology), -1, np.int32)
    slots, names = dict[object, int](), list[str]()
    for index, rows in groups_of(_material_rows(mesh)):
        if index < 0 or (texture := (material := mesh.materials[index]).texture) is None:
            continue
        if (key := (id(texture.pixels), material.color)) not in slots:
            slots[key] = len(names)
            names.append(_write_image(material, path))
        x, y = to_image(texture, uvs[rows, :, 0], uvs[rows, :, 1])
        uvs[rows], numbers[rows] = np.stack([x, 1 - y], axis=-1), slots[key]
    corners = np.arange(mesh.triangles.size, dtype=np.int32).reshape(-1, 3)
    added = {
        UV: Attribute(uvs.reshape(-1, 2), corners),
        "texnumber": Attribute(numbers, np.arange(len(numbers), dtype=np.int32)),
    }
    return _with(mesh, added), [f"TextureFile {name}" for name in names]


def _write_image(material: Material, beside: Path) -> str:
    """Its name holds a digest of its bytes, so that it never takes the place of another image."""
    from PIL import Image

    assert material.texture
    pixels = material.texture.pixels
    if material.color and min(material.color) < 1:
        pixels = np.rint(pixels * np.array(material.color, np.float32)).astype(np.uint8)
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG", compress_level=1)
    stem = re.sub(r"[^\w.-]", "_", beside.stem, flags=re.ASCII)
    name = f"{stem}-{hashlib.sha256(data.getbuffer()).hexdigest()[:12]}.png"
    with write_atomically(beside.with_name(name)) as file:
        file.write(data.getbuffer())
    return name


def _material_rows(mesh: Mesh) -> Ints:
    rows = mesh.triangle_labels.materials
    return np.zeros(len(mesh.triangles), np.int32) if rows is None else rows


def _with(mesh: Mesh, added: dict[str, Attribute]) -> Mesh:
    return Mesh.unchecked(mesh.vertices, mesh.topology, dict(mesh.attributes) | added, mesh.materials)
