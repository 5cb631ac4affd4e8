"""Which of two surfaces in one place is drawn and picked.

1. A cap comes before a face, a translucent face before an opaque one, and a front before a back.
2. The object of the lower `size_class` wins, so that a decal shows on its wall in any order of the file.
3. Then the lower object number.
4. Within an object, the later of its materials, and then the lower triangle.
"""

from typing import Any

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh

COPLANAR_GAP = 2.0**-20
"""Of an object's size: surfaces no farther apart are in one place. It covers the rounding to float32."""


def is_translucent(mesh: Mesh, material: Material) -> bool:
    """Whether it is drawn in the translucent passes, whatever its object's opacity."""
    if material.alpha_mode != "blend":
        return False
    varies = mesh.colors is not None or (material.texture is not None and mesh.uvs is not None)
    return varies or (material.color is not None and material.color[3] < 1)


def longest_axes(world_from_object: Floats) -> Any:
    """The length of the longest axis of each transform (..., 4, 4)."""
    linear = world_from_object[..., :3, :3]
    return np.sqrt(np.einsum("...ij,...ij->...j", linear, linear).max(axis=-1))


def size_class(diagonals: Any, world_from_object: Floats) -> Any:
    """For shapes whose own boxes have these diagonals. Four classes span a factor of two."""
    with np.errstate(divide="ignore"):
        return np.floor(4 * np.log2(diagonals * longest_axes(world_from_object)) + 0.5)
