"""What a submesh needs of its material: the shader's defines, its images and its uniforms."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.drawing.materials.checker import checker_for
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import COLOR_MAPS, SCALAR_MAPS, V_DOWN, Material, Texture
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ElementKind
from viewer.scene.style import Style
from viewer.scene.texturing import uvs_of
from viewer.scene.visibility.coplanar import is_translucent

_BLACK = (0.0, 0.0, 0.0)
_ALPHA = 3


class SampledImage(NamedTuple):
    """One sampler of the shader. Maps that are packed into one image share it."""

    texture: Texture
    srgb: bool


class MaterialKey(NamedTuple):
    """Submeshes with equal material keys can share a draw call."""

    kind: ElementKind | Literal["sphere"]
    defines: tuple[str, ...] = ()
    images: tuple[SampledImage, ...] = ()
    uniforms: tuple[tuple[str, Any], ...] = (("alpha", 1.0),)
    translucent: bool = False
    byte_colors: bool = False
    double_sided: bool | None = None
    unshared: bool = False
    """Whether no two elements share a vertex, whatever their attributes need."""

    @property
    def detailed(self) -> bool:
        """Whether its colour varies, by a texture or by vertex colours."""
        return bool(self.images) or "COLORS" in self.defines


class DrawnMaps:
    """The maps that are drawn of one material, and the vertex attributes that they need."""

    def __init__(self, mesh: Mesh, kind: ElementKind, material: Material, style: Style) -> None:
        self.images: list[SampledImage] = []
        self.defines: list[str] = []
        self.uvs: dict[str, Attribute] = {}
        self.names: set[str] = set()
        self._placings: list[tuple[Attribute, Any]] = []
        maps = dict(material.maps)
        if style.channel == "uv_checker" or material.unlit:
            maps = {"base_color": material.texture} if material.texture else {}
        if kind != "triangle":
            maps.pop("normal", None)
        for name, texture in maps.items():
            if name not in _unused_maps(material):
                self._add(name, texture, uvs_of(mesh, material, texture), kind)
        if style.channel == "uv_checker":
            self._add("checker", checker_for(mesh), mesh.uvs, kind)

    def to_image_space(self, attributes: dict[str, NDArray[Any]]) -> None:
        """Each texture's transform is applied here, in float64."""
        for name, (_, image_from_uv) in zip(self.uvs, self._placings, strict=True):
            if image_from_uv != V_DOWN:
                matrix = np.array(image_from_uv, np.float64)
                with np.errstate(invalid="ignore", over="ignore"):
                    placed = np.einsum("ij,nj->ni", matrix[:, :2], attributes[name]) + matrix[:, 2]
                    attributes[name] = placed.astype(np.float32)

    def _add(self, name: str, texture: Texture, uvs: Attribute | None, kind: ElementKind) -> None:
        if uvs is None or (kind != "triangle" and uvs.indices is not None):
            return
        if (placing := (uvs, tuple(map(tuple, texture.image_from_uv)))) not in self._placings:
            self.uvs[f"uv{len(self._placings)}"] = uvs
            self._placings.append(placing)
        # Alpha is linear in an sRGB image too, so glossiness shares the specular map's sampler.
        srgb = name in (*COLOR_MAPS, "checker") or (name in SCALAR_MAPS and texture.channel == _ALPHA)
        samplers = [*map(_sampler, self.images)]
        if (sampler := _sampler(image := SampledImage(texture, srgb))) not in samplers:
            self.images.append(image)
            samplers.append(sampler)
        slot, uv = samplers.index(sampler), self._placings.index(placing)
        channel = f"[{texture.channel}]" if name in SCALAR_MAPS else ""
        self.names.add(name)
        self.defines.append(f"{name.upper()}_UV image_uv[{uv}]")
        self.defines.append(
            f"{name.upper()}_MAP sampled(image{slot}, mirrors{slot}, image_uv[{uv}]){channel}"
        )


def finish_of(material: Material) -> tuple[float, float]:
    """Metalness and roughness; or with a specular colour, nothing and glossiness."""
    return (0.0, material.glossiness) if material.specular else (material.metallic, material.roughness)


def is_physical(material: Material) -> bool:
    """Whether it is more than a matte colour, which a cheaper shader lights."""
    is_matte = material.metallic == 0 and material.roughness == 1 and material.specular is None
    has_maps = len(material.maps) > (material.texture is not None)
    return not material.unlit and (not is_matte or has_maps or any(material.emissive))


def material_key(
    attributes: Mapping[str, NDArray[Any]],
    mesh: Mesh,
    kind: ElementKind,
    material: Material,
    maps: DrawnMaps | None,
    unshared: bool,
    wires: tuple[str, ...],
) -> MaterialKey:
    colors, names = attributes.get("color"), maps.names if maps else ()
    detailed = "base_color" in names or colors is not None
    alpha = 1.0 if material.color is None or material.alpha_mode == "opaque" else material.color[3]
    least_alpha = material.least_alpha and (material.least_alpha / alpha if alpha > 0 else 2.0)
    blends, physical = material.alpha_mode == "blend", is_physical(material)
    wanted = {
        "LINEAR_COLORS": colors is not None and mesh.linear_colors,
        "CUT_OUT": least_alpha > (0 if detailed else 1),
        "BLENDS": blends and detailed,
        "UNLIT": material.unlit or (kind != "triangle" and "normal" not in attributes),
        "PHYSICAL": physical,
        "SPECULAR_GLOSSINESS": physical and material.specular is not None,
    }
    defines = [f"{name.upper()}S" for name in attributes if not name.startswith("uv")]
    defines += [*filter(wanted.get, wanted), *wires]
    uniforms: dict[str, Any] = {"alpha": alpha if blends else 1.0}
    if wanted["CUT_OUT"]:
        uniforms |= {"least_alpha": least_alpha, "mask_alpha": alpha}
    if maps and maps.images:
        defines += [f"UV_COUNT {len(maps.uvs)}", *maps.defines]
    if physical:
        is_dark = material.emissive_map is not None and "emissive" not in names
        uniforms |= {
            "specular_factor": tuple(material.specular or _BLACK),
            "emissive_factor": _BLACK if is_dark else tuple(material.emissive),
            "normal_scale": material.normal_scale,
            "occlusion_strength": material.occlusion_strength,
        }
        if "finish_byte" not in attributes:
            uniforms["finish"] = finish_of(material)
    return MaterialKey(
        kind,
        tuple(defines),
        tuple(maps.images) if maps else (),
        tuple(uniforms.items()),
        is_translucent(mesh, material),
        colors is not None and colors.dtype == np.uint8,
        material.double_sided,
        unshared,
    )


def _unused_maps(material: Material) -> tuple[str, str]:
    return ("metallic", "roughness") if material.specular else ("specular", "glossiness")


def _sampler(image: SampledImage) -> object:
    return id(image.texture.pixels), image.srgb, tuple(image.texture.wrap), image.texture.pixelated
