"""Base colours, their textures and alpha modes."""

import math
from typing import TypeVar

import msgspec
from msgspec import field

from viewer.formats.models.assembly.textures import Images, Pixels
from viewer.formats.models.gltf.buffers import GltfBuffers, embedded_bytes, file_reference
from viewer.formats.models.gltf.schema import Gltf, GltfRecord, Index, Quad, item
from viewer.scene.shapes.material import Material, Texture, UvTransform, Wrap, srgb_color

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds", "KHR_texture_basisu")

Decoded = TypeVar("Decoded")


class _Transform(GltfRecord):
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Index | None = None


class _UseExtensions(GltfRecord):
    transform: _Transform = field(default_factory=_Transform, name="KHR_texture_transform")


class _TextureUse(GltfRecord):
    index: Index
    tex_coord: Index = 0
    extensions: _UseExtensions = field(default_factory=_UseExtensions)


class _Metallic(GltfRecord):
    factor: Quad | None = field(default=None, name="baseColorFactor")
    texture: _TextureUse | None = field(default=None, name="baseColorTexture")


class _Glossy(GltfRecord):
    factor: Quad | None = field(default=None, name="diffuseFactor")
    texture: _TextureUse | None = field(default=None, name="diffuseTexture")


class _MaterialExtensions(GltfRecord):
    unlit: GltfRecord | None = field(default=None, name="KHR_materials_unlit")
    glossy: _Glossy | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")


class _Material(GltfRecord):
    name: str | None = None
    pbr_metallic_roughness: _Metallic = field(default_factory=_Metallic)
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: _MaterialExtensions = field(default_factory=_MaterialExtensions)


class _Source(GltfRecord):
    source: Index | None = None


class _Texture(_Source):
    sampler: Index | None = None
    extensions: dict[str, _Source] = field(default_factory=dict)


class _Sampler(GltfRecord):
    mag_filter: int = 0
    wrap_s: int = 0
    wrap_t: int = 0


class _Image(GltfRecord):
    name: str | None = None
    uri: str | None = None
    buffer_view: Index | None = None


class GltfMaterials:
    def __init__(self, document: Gltf, buffers: GltfBuffers, images: Images, notices: list[str]) -> None:
        self._document, self._buffers, self._images, self._notices = document, buffers, images, notices
        self._materials: dict[int | None, tuple[Material | None, int]] = {None: (None, 0), -1: (None, 0)}
        self._pixels: dict[int, Pixels | None] = {}

    def get(self, index: int | None) -> tuple[Material | None, int]:
        """A material, and the number of the UV set that its texture uses."""
        if index is not None and index not in self._materials:
            item(self._document.materials, index, "material")
            try:
                self._materials[index] = self._material(index)
            except ValueError as error:
                self._notices.append(f"Material {index} was skipped: {error}.")
                self._materials[index] = None, 0
        return self._materials[index]

    def _material(self, index: int) -> tuple[Material, int]:
        source = _record(self._document.materials, index, "material", _Material)
        base = source.extensions.glossy or source.pbr_metallic_roughness
        texture, uv_set = None, 0
        if use := base.texture:
            override = use.extensions.transform.tex_coord
            uv_set = use.tex_coord if override is None else override
            try:
                texture = self._texture(use)
            except ValueError as error:
                self._notices.append(f"Texture {use.index} was skipped: {error}.")
        mode = source.alpha_mode.upper()
        return Material(
            source.name or f"material {index}",
            base.factor and srgb_color(base.factor),
            texture,
            "mask" if mode == "MASK" else "blend" if mode == "BLEND" else "opaque",
            source.alpha_cutoff,
            unlit=source.extensions.unlit is not None,
            double_sided=source.double_sided,
        ), uv_set

    def _texture(self, use: _TextureUse) -> Texture | None:
        texture = _record(self._document.textures, use.index, "texture", _Texture)
        sampler = _Sampler()
        if texture.sampler is not None:
            sampler = _record(self._document.samplers, texture.sampler, "sampler", _Sampler)
        choices = [texture, *(texture.extensions.get(name) for name in _IMAGE_EXTENSIONS)]
        image = next((each.source for each in choices if each and each.source is not None), None)
        if image is None:
            raise ValueError("it has no image of a known kind")
        if image not in self._pixels:
            self._pixels[image] = self._image(image)
        if (pixels := self._pixels[image]) is None:
            return None
        wrap = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        return Texture(pixels, _image_from_uv(use.extensions.transform), wrap, sampler.mag_filter == _NEAREST)

    def _image(self, index: int) -> Pixels | None:
        image = _record(self._document.images, index, "image", _Image)
        name = image.name or f"image {index}"
        if image.buffer_view is not None:
            return self._images.from_bytes(self._buffers.view(image.buffer_view), name)
        if not image.uri:
            raise ValueError(f"{name} has no data")
        if (embedded := embedded_bytes(image.uri)) is not None:
            return self._images.from_bytes(embedded, name)
        return self._images.from_file(file_reference(image.uri, self._images.companions))


def _record(records: tuple[msgspec.Raw, ...], index: int, kind: str, layout: type[Decoded]) -> Decoded:
    try:
        return msgspec.json.decode(item(records, index, kind), type=layout, strict=False)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None


def _image_from_uv(transform: _Transform) -> UvTransform:
    """Scale, then turn counter-clockwise as seen with v pointing down, then move."""
    (u, v), (wide, high) = transform.offset, transform.scale
    cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
    return (cos * wide, sin * high, u), (-sin * wide, cos * high, v)
