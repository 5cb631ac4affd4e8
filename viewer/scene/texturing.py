"""From a mesh's UVs to the texels of its maps."""

from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import V_DOWN, V_UP, Material, Texture, UvTransform
from viewer.scene.shapes.mesh import Mesh


def uvs_of(mesh: Mesh, material: Material, texture: Texture) -> Attribute | None:
    """The UV set that a map is laid out by. `uvs` stands in for one that the mesh lacks."""
    if texture.uv_set == material.base_uv_set:
        return mesh.uvs
    return mesh.uv_set(texture.uv_set) or mesh.uvs


def upright_transform(mesh: Mesh) -> UvTransform:
    """Where no texture says so: v runs down an image in glTF, and up it in other formats."""
    return V_UP if mesh.triangle_labels.primitives is None else V_DOWN
