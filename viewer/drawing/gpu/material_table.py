"""The materials in use: for each key, its texture on the GPU and the uniforms that a draw call sets."""

from collections.abc import Iterable, Iterator
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from viewer.drawing.batching.submeshes import MaterialKey
from viewer.drawing.gpu.programs import Programs

_SRGB8_ALPHA8 = 0x8C43


class MaterialTable:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._uniforms: dict[MaterialKey, dict[str, Any]] = {}
        self._images: dict[int, moderngl.Texture] = {}
        """By the identity of their pixels, which the keys keep alive."""

    def upload(self, keys: Iterable[MaterialKey]) -> Iterator[None]:
        """Yields after each image, so that the caller may pause."""
        for key in keys:
            if key in self._uniforms:
                continue
            uniforms: dict[str, Any] = {"alpha": key.alpha, "least_alpha": key.least_alpha}
            self._uniforms[key] = uniforms
            if texture := key.texture:
                if id(texture.pixels) not in self._images:
                    self._images[id(texture.pixels)] = self._upload_image(texture.pixels)
                    yield
                uniforms["image"] = self._images[id(texture.pixels)]
                uniforms["repeats"] = tuple(wrap == "repeat" for wrap in texture.wrap)
                uniforms["mirrors"] = tuple(wrap == "mirror" for wrap in texture.wrap)

    def keep_only(self, keys: Iterable[MaterialKey]) -> None:
        self._uniforms = {key: self._uniforms[key] for key in keys}
        used = {id(key.texture.pixels) for key in self._uniforms if key.texture}
        for unused in self._images.keys() - used:
            self._images.pop(unused).release()

    def bind(self, key: MaterialKey) -> dict[str, Any]:
        """The uniforms. Materials that share an image may sample it differently, so that is set each time."""
        uniforms, software = self._uniforms[key], self._programs.software
        if texture := key.texture:
            image = uniforms["image"]
            image.repeat_x, image.repeat_y = uniforms["repeats"]
            smaller = moderngl.LINEAR_MIPMAP_NEAREST if software else moderngl.LINEAR_MIPMAP_LINEAR
            image.filter = smaller, moderngl.NEAREST if texture.pixelated else moderngl.LINEAR
            if not software and not texture.pixelated:
                image.anisotropy = 8.0
        return uniforms

    def release(self) -> None:
        self.keep_only(())

    def _upload_image(self, pixels: NDArray[np.uint8]) -> moderngl.Texture:
        ctx = self._programs.ctx
        step = -(-max(pixels.shape[:2]) // ctx.info["GL_MAX_TEXTURE_SIZE"])
        pixels = np.ascontiguousarray(pixels[::step, ::step])
        image = ctx.texture((pixels.shape[1], pixels.shape[0]), 4, pixels, internal_format=_SRGB8_ALPHA8)
        image.build_mipmaps()
        return image
