"""Materials: metallic-roughness, specular-glossiness and unlit, with their maps."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import field

from viewer.formats.models.assembly.textures import Images, ImageSource, Pixels, file_name
from viewer.formats.models.gltf.buffers import GltfBuffers, embedded_bytes, file_reference
from viewer.formats.models.gltf.schema import Gltf, GltfRecord, Index, Quad, item
from viewer.scene.shapes.material import MAP_FIELDS, MapName, Material, Texture, UvTransform, Wrap, srgb_color

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_CHANNELS: dict[MapName, int] = {"occlusion": 0, "roughness": 1, "metallic": 2, "glossiness": 3}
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
    index: int = -1
    """Some writers leave it out, or write -1, for a map that is not there."""
    tex_coord: Index = 0
    scale: float = 1.0
    """Of a normal map."""
    strength: float = 1.0
    """Of an occlusion map."""
    extensions: _UseExtensions = field(default_factory=_UseExtensions)


class _Metallic(GltfRecord):
    base_color_factor: Quad | None = None
    base_color_texture: _TextureUse | None = None
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    metallic_roughness_texture: _TextureUse | None = None


class _Glossy(GltfRecord):
    diffuse_factor: Quad | None = None
    diffuse_texture: _TextureUse | None = None
    specular_factor: tuple[float, ...] = (1.0, 1.0, 1.0)
    glossiness_factor: float = 1.0
    specular_glossiness_texture: _TextureUse | None = None


class _EmissiveStrength(GltfRecord):
    emissive_strength: float = 1.0


class _MaterialExtensions(GltfRecord):
    unlit: GltfRecord | None = field(default=None, name="KHR_materials_unlit")
    glossy: _Glossy | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")
    emission: _EmissiveStrength = field(
        default_factory=_EmissiveStrength, name="KHR_materials_emissive_strength"
    )


class _Material(GltfRecord):
    name: str | None = None
    pbr_metallic_roughness: _Metallic = field(default_factory=_Metallic)
    normal_texture: _TextureUse | None = None
    occlusion_texture: _TextureUse | None = None
    emissive_texture: _TextureUse | None = None
    emissive_factor: tuple[float, ...] = (0.0, 0.0, 0.0)
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: _MaterialExtensions = field(default_factory=_MaterialExtensions)

    def uses(self) -> dict[MapName, _TextureUse]:
        """An unlit material has only its base colour."""
        metal, glossy = self.pbr_metallic_roughness, self.extensions.glossy
        uses: dict[MapName, _TextureUse | None] = {
            "base_color": glossy.diffuse_texture if glossy else metal.base_color_texture
        }
        if self.extensions.unlit is None:
            if glossy:
                uses["specular"] = uses["glossiness"] = glossy.specular_glossiness_texture
            else:
                uses["metallic"] = uses["roughness"] = metal.metallic_roughness_texture
            uses["normal"], uses["occlusion"] = self.normal_texture, self.occlusion_texture
            uses["emissive"] = self.emissive_texture
        return {name: use for name, use in uses.items() if use and use.index >= 0}


class _Source(GltfRecord):
    source: Index | None = None


class _Texture(_Source):
    name: str | None = None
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
    def __init__(
        self, document: Gltf, buffers: GltfBuffers, images: Images, notices: list[str], matte: bool = False
    ) -> None:
        """`matte` is for a converter's output, whose colours were never meant as glTF's default metal."""
        self._matte = matte
        self._document, self._buffers, self._images, self._notices = document, buffers, images, notices
        self._materials: dict[int | None, Material | None] = {None: None, -1: None}
        self._pixels: dict[int, Pixels | None] = {}
        self._names: dict[int, str | None] = {}

    def read_ahead(self, indices: Iterable[int | None]) -> None:
        """Decodes the images of these materials together, base colours first. `get` tells of any fault."""
        wanted: list[tuple[bool, int]] = []
        for index in set(indices) - {None} if self._document.textures else ():
            with suppress(ValueError):
                for name, use in self._source(index).uses().items():
                    wanted.append((name != "base_color", _image_of(self._texture_record(use))))
        sources = {}
        for image in dict.fromkeys(image for _, image in sorted(wanted)):
            with suppress(ValueError):
                sources[image] = self._image_source(image)
        self._decode(sources)

    def get(self, index: int | None) -> tuple[Material | None, int]:
        """A material, and the number of the UV set that its base colour uses."""
        if index is not None and index not in self._materials:
            item(self._document.materials, index, "material")
            try:
                self._materials[index] = self._material(index)
            except ValueError as error:
                self._notices.append(f"Material {index} was skipped: {error}.")
                self._materials[index] = None
        material = self._materials[index]
        return material, material.base_uv_set if material else 0

    def _source(self, index: Any) -> _Material:
        return _record(self._document.materials, index, "material", _Material)

    def _material(self, index: int) -> Material:
        source = self._source(index)
        metal, glossy, uses = source.pbr_metallic_roughness, source.extensions.glossy, source.uses()
        color = glossy.diffuse_factor if glossy else metal.base_color_factor
        mode = source.alpha_mode.upper()
        given = _lighting_factors(source) if source.extensions.unlit is None and not self._matte else {}
        for name, use in uses.items():
            given[MAP_FIELDS[name]] = self._map(name, use)
        if "emissive" in uses and given["emissive_map"] is None:
            given.pop("emissive", None)  # Without its map, the whole surface would glow.
        return Material(
            source.name or f"material {index}",
            color and srgb_color(color),
            alpha_mode="mask" if mode == "MASK" else "blend" if mode == "BLEND" else "opaque",
            alpha_cutoff=source.alpha_cutoff,
            unlit=source.extensions.unlit is not None,
            double_sided=source.double_sided,
            **given,
        )

    def _map(self, name: MapName, use: _TextureUse) -> Texture | None:
        try:
            return self._texture(use, _CHANNELS.get(name, 0))
        except ValueError as error:
            if (notice := f"Texture {use.index} was skipped: {error}.") not in self._notices:
                self._notices.append(notice)
            return None

    def _texture_record(self, use: _TextureUse) -> _Texture:
        return _record(self._document.textures, use.index, "texture", _Texture)

    def _texture(self, use: _TextureUse, channel: int) -> Texture | None:
        texture, sampler, transform = self._texture_record(use), _Sampler(), use.extensions.transform
        if texture.sampler is not None:
            sampler = _record(self._document.samplers, texture.sampler, "sampler", _Sampler)
        if (image := _image_of(texture)) not in self._pixels:
            self._decode({image: self._image_source(image)})
        if (pixels := self._pixels[image]) is None:
            return None
        return self._images.texture(
            pixels,
            _image_from_uv(transform),
            (_WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")),
            sampler.mag_filter == _NEAREST,
            self._names[image] or texture.name or f"image {image}",
            use.tex_coord if transform.tex_coord is None else transform.tex_coord,
            channel,
        )

    def _decode(self, sources: dict[int, ImageSource | None]) -> None:
        found = {image: source for image, source in sources.items() if source}
        self._pixels |= dict.fromkeys(sources)
        self._pixels |= zip(found, self._images.decode(list(found.values())), strict=True)

    def _image_source(self, index: int) -> ImageSource | None:
        image = _record(self._document.images, index, "image", _Image)
        name, self._names[index] = image.name or f"image {index}", image.name
        if image.buffer_view is not None:
            return ImageSource(name, self._buffers.view(image.buffer_view))
        if not image.uri:
            raise ValueError(f"{name} has no data")
        if (embedded := embedded_bytes(image.uri)) is not None:
            return ImageSource(name, embedded)
        reference = file_reference(image.uri, self._images.companions)
        self._names[index] = image.name or file_name(reference)
        return self._images.find(reference)


def _image_of(texture: _Texture) -> int:
    for choice in (texture, *(texture.extensions.get(name) for name in _IMAGE_EXTENSIONS)):
        if choice and choice.source is not None:
            return choice.source
    raise ValueError("it has no image of a known kind")


def _lighting_factors(source: _Material) -> dict[str, Any]:
    """Those that differ from a Material's defaults."""
    factors: dict[str, Any]
    if glossy := source.extensions.glossy:
        specular = tuple(map(_share, _rgb(glossy.specular_factor)))
        factors = {"specular": specular, "glossiness": _share(glossy.glossiness_factor)}
    else:
        metal = source.pbr_metallic_roughness
        factors = {"metallic": _share(metal.metallic_factor), "roughness": _share(metal.roughness_factor)}
    if any(source.emissive_factor):
        strength = max(source.extensions.emission.emissive_strength, 0.0)
        factors["emissive"] = tuple(strength * max(each, 0.0) for each in _rgb(source.emissive_factor))
    if source.normal_texture:
        factors["normal_scale"] = source.normal_texture.scale
    if source.occlusion_texture:
        factors["occlusion_strength"] = _share(source.occlusion_texture.strength)
    return factors


def _rgb(factor: tuple[float, ...]) -> tuple[float, ...]:
    """Some writers add an alpha."""
    return (*factor, 0.0, 0.0, 0.0)[:3]


def _share(value: float) -> float:
    return 0.0 if value < 0 else 1.0 if value > 1 else value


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
