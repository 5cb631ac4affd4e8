"""The images in a 3MF package."""

from dataclasses import replace

import numpy as np

from viewer.formats.common.budget import Budget
from viewer.formats.models.assembly.textures import Images, Pixels
from viewer.formats.models.threemf.package import Package, part_key
from viewer.geometry.arrays import Floats
from viewer.scene.shapes.material import Material


class Pictures:
    def __init__(self, package: Package, images: Images) -> None:
        self._package, self.images, self._budget = package, images, Budget()
        self._pixels: dict[str, Pixels | None] = {}

    def get(self, name: str) -> Pixels | None:
        if part_key(name) not in self._pixels:
            self._pixels[part_key(name)] = self.images.from_bytes(self._package.read(name), name)
        return self._pixels[part_key(name)]

    def laid_over(self, material: Material | None, color: Floats) -> Material | None:
        """The material, with `color` showing through the clear parts of its texture."""
        if material is None or material.texture is None:
            return material
        from PIL import Image

        self._budget.spend(material.texture.pixels.nbytes)
        image = Image.fromarray(material.texture.pixels)
        ground = Image.new(
            "RGBA", image.size, tuple(np.rint(255 * np.nan_to_num(color)).astype(int).tolist())
        )
        pixels = np.asarray(Image.alpha_composite(ground, image))
        return replace(material, texture=replace(material.texture, pixels=pixels, low_bytes=None))
