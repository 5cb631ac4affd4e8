"""The materials in use: for each key, its images on the GPU and the uniforms that a draw call sets."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import moderngl
import numpy as np

from viewer.drawing.gpu.direct_gl import add_mipmap
from viewer.drawing.gpu.programs import Programs
from viewer.drawing.materials.keys import MaterialKey, SampledImage
from viewer.drawing.materials.mipmaps import mipmaps

_RGBA8, _SRGB8_ALPHA8 = 0x8058, 0x8C43

ImageId: TypeAlias = tuple[int, bool, int]
"""The identity of its pixels, which the keys keep alive; whether they are sRGB; and which copy it is."""


class MaterialTable:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._uniforms: dict[MaterialKey, dict[str, Any]] = {}
        self._images: dict[ImageId, moderngl.Texture] = {}

    def upload(self, keys: Iterable[MaterialKey]) -> Iterator[None]:
        """Yields after each image, so that the caller may pause."""
        for key in keys:
            if key in self._uniforms:
                continue
            uniforms = dict(key.uniforms)
            for slot, (image, identity) in enumerate(zip(key.images, _identities(key), strict=True)):
                if identity not in self._images:
                    self._images[identity] = self._upload_image(image)
                    yield
                uniforms[f"image{slot}"] = self._images[identity]
                uniforms[f"mirrors{slot}"] = tuple(wrap == "mirror" for wrap in image.texture.wrap)
            if key.images:
                uniforms["repeats0"] = tuple(wrap == "repeat" for wrap in key.images[0].texture.wrap)
            self._uniforms[key] = uniforms

    def keep_only(self, keys: Iterable[MaterialKey]) -> None:
        self._uniforms = {key: self._uniforms[key] for key in keys}
        used = {identity for key in self._uniforms for identity in _identities(key)}
        for unused in self._images.keys() - used:
            self._images.pop(unused).release()

    def bind(self, key: MaterialKey) -> dict[str, Any]:
        """The uniforms. Materials that share an image may sample it differently, so that is set each time."""
        uniforms, software = self._uniforms[key], self._programs.software
        for slot, (texture, _) in enumerate(key.images):
            image = uniforms[f"image{slot}"]
            image.repeat_x, image.repeat_y = (wrap == "repeat" for wrap in texture.wrap)
            smaller = moderngl.LINEAR_MIPMAP_NEAREST if software else moderngl.LINEAR_MIPMAP_LINEAR
            image.filter = smaller, moderngl.NEAREST if texture.pixelated else moderngl.LINEAR
            if not software:
                image.anisotropy = 1.0 if texture.pixelated else 8.0
        return uniforms

    def release(self) -> None:
        self.keep_only(())

    def _upload_image(self, image: SampledImage) -> moderngl.Texture:
        ctx, pixels = self._programs.ctx, image.texture.pixels
        step = -(-max(pixels.shape[:2]) // ctx.info["GL_MAX_TEXTURE_SIZE"])
        pixels = np.ascontiguousarray(pixels[::step, ::step])
        stored = _SRGB8_ALPHA8 if image.srgb else _RGBA8
        uploaded = ctx.texture((pixels.shape[1], pixels.shape[0]), 4, pixels, internal_format=stored)
        if self._programs.software:  # At every start, Mesa would compile for 0.1 s to make them.
            for level, smaller in enumerate(mipmaps(pixels, image.srgb), 1):
                add_mipmap(uploaded, level, stored, (smaller.shape[1], len(smaller)), smaller.ctypes.data)
        else:
            uploaded.build_mipmaps()
        return uploaded


def _identities(key: MaterialKey) -> list[ImageId]:
    """An image that one material samples in two ways needs a copy, as the way is a texture's own state."""
    images = [(id(texture.pixels), srgb) for texture, srgb in key.images]
    return [(*image, images[:slot].count(image)) for slot, image in enumerate(images)]
