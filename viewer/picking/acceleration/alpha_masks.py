"""What the alpha test needs of a mesh, as the records that it reads."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from viewer.kernels.intersect.alpha_test import ALPHA_MASK, CLAMP, CUTOUTS, MIRROR, REPEAT
from viewer.kernels.memory import address_of
from viewer.kernels.records import one_record
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh

_WRAPS = {"repeat": REPEAT, "clamp": CLAMP, "mirror": MIRROR}


class AlphaMasks:
    """It keeps alive every array whose address it holds."""

    def __init__(self, mesh: Mesh) -> None:
        self._kept: list[NDArray[Any]] = []
        cutouts = one_record(
            CUTOUTS,
            materials=self._keep(np.concatenate([self._mask(material) for material in mesh.materials])),
            material_of=self._keep(mesh.triangle_labels.materials, np.int32),
        )
        if uvs := mesh.uvs:
            cutouts[["uvs", "uv_corners"]] = self._keep(uvs.values, np.float64), self._corners(mesh, uvs)
        if colors := mesh.colors:
            alphas = colors.values[:, 3] / (255 if colors.values.dtype == np.uint8 else 1)
            cutouts[["alphas", "alpha_corners"]] = self._keep(alphas, np.float64), self._corners(mesh, colors)
        self.address = self._keep(cutouts)

    def _keep(self, values: Any, dtype: DTypeLike | None = None) -> int:
        if values is None:
            return 0
        self._kept.append(np.ascontiguousarray(values, dtype))
        return address_of(self._kept[-1])

    def _corners(self, mesh: Mesh, attribute: Attribute) -> int:
        return self._keep(mesh.triangles if attribute.indices is None else attribute.indices, np.int32)

    def _mask(self, material: Material) -> NDArray[Any]:
        alpha, texture = material.color[3] if material.color else 1, material.texture
        mask = one_record(ALPHA_MASK, least_alpha=material.least_alpha, alpha=alpha)
        if texture is None or material.least_alpha <= 0 or texture.pixels.size == 0:
            return mask
        if texture.pixels.shape[2:] != (4,):
            raise ValueError(
                f"a texture's pixels must have shape (height, width, 4), not {texture.pixels.shape}"
            )
        mask["pixels"], mask["size"] = self._keep(texture.pixels, np.uint8), texture.pixels.shape[1::-1]
        mask["wrap"], mask["image_from_uv"] = [_WRAPS[each] for each in texture.wrap], texture.image_from_uv
        return mask
