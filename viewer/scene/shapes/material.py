"""How a surface looks, and where it is cut out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Ints

Color: TypeAlias = tuple[float, float, float, float]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
UvTransform: TypeAlias = tuple[tuple[float, float, float], tuple[float, float, float]]
Rgb: TypeAlias = tuple[float, float, float]
MapName: TypeAlias = Literal[
    "base_color", "metallic", "roughness", "specular", "glossiness", "normal", "occlusion", "emissive"
]

MAP_FIELDS: dict[MapName, str] = {name: f"{name}_map" for name in get_args(MapName)}
"""The field of a Material that holds each map."""
MAP_FIELDS["base_color"] = "texture"
COLOR_MAPS: tuple[MapName, ...] = ("base_color", "specular", "emissive")
"""Their images are sRGB, and all others are linear."""
SCALAR_MAPS: tuple[MapName, ...] = ("metallic", "roughness", "glossiness", "occlusion")

V_DOWN: UvTransform = ((1, 0, 0), (0, 1, 0))
V_UP: UvTransform = ((1, 0, 0), (0, -1, 1))


@dataclass(frozen=True, eq=False)
class Texture:
    pixels: NDArray[np.uint8]
    """RGBA (height, width, 4), top row first. Textures of one image share this array."""
    image_from_uv: UvTransform = V_DOWN
    """Takes the file's (u, v, 1) to the image, where (0, 0) is the top left and (1, 1) the bottom right."""
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    pixelated: bool = False
    name: str | None = None
    """Of its image."""
    uv_set: int = 0
    """As in glTF's `TEXCOORD_n`. The set of a material's base colour is the mesh's `uvs`."""
    channel: int = 0
    """Where a map of one number keeps it: 0 for red, to 3 for alpha."""
    low_bytes: NDArray[np.uint8] | None = None
    """Of an image with 16 bits a channel. `pixels` then has the high bytes, which are what is drawn."""

    def __post_init__(self) -> None:
        for name in ("pixels", "low_bytes"):
            if (image := getattr(self, name)) is None:
                continue
            is_rgba = isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.shape[2:] == (4,)
            if not (is_rgba and image.size and image.shape == self.pixels.shape):
                raise ValueError(f"{name} must be a uint8 array (height, width, 4) of RGBA")
            image.flags.writeable = False  # Not through a view, as textures share an image by identity.

    @property
    def bits(self) -> int:
        """Of each channel."""
        return 8 if self.low_bytes is None else 16

    def stored(self, columns: Ints, rows: Ints) -> Ints:
        """The RGBA of texels (n, 4), as whole numbers of `bits` bits."""
        rgba = self.pixels[rows, columns].astype(np.int32)
        return rgba if self.low_bytes is None else rgba << 8 | self.low_bytes[rows, columns]

    @property
    def is_cut_out(self) -> bool:
        """Whether its alpha draws an outline, as of a leaf, rather than shades of translucency."""
        alpha = self.pixels[..., 3]
        return bool(np.mean((alpha > 16) & (alpha < 240)) <= 0.25)

    @property
    def holds_normals(self) -> bool:
        """Whether it is the pale blue of a normal map, and not the grey of heights."""
        step = max(min(self.pixels.shape[:2]) // 64, 1)
        red, green, blue = self.pixels[::step, ::step, :3].mean(axis=(0, 1))
        return bool(blue > max(red, green) + 16)


@dataclass(frozen=True)
class Material:
    """glTF 2.0's material. Each factor multiplies its map."""

    name: str | None = None
    color: Color | None = None
    """sRGB and alpha, from 0 to 1. None leaves the colour to the vertices, the texture or the viewer."""
    texture: Texture | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    """Only a mask cuts out. A blended surface is hit however clear it is, like glass."""
    unlit: bool = False
    double_sided: bool | None = None
    """False: drawing and pixel picks skip backs. True: backs look like fronts. None, where the file does not
    say: both sides are drawn, and backs are tinted. Rays always meet both sides."""
    hides_vertex_colors: bool = False
    """Whether its texture is drawn in place of vertex colours, as for a scan, and not multiplied by them."""
    metallic: float = 0.0
    roughness: float = 1.0
    specular: Rgb | None = None
    """Linear reflectance head-on. If given, it and `glossiness` stand in for `metallic` and `roughness`."""
    glossiness: float = 1.0
    emissive: Rgb = (0.0, 0.0, 0.0)
    """Linear light, which may be more than 1."""
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    metallic_map: Texture | None = None
    roughness_map: Texture | None = None
    specular_map: Texture | None = None
    glossiness_map: Texture | None = None
    normal_map: Texture | None = None
    """In tangent space, with red to the right of the image and green to its top."""
    occlusion_map: Texture | None = None
    emissive_map: Texture | None = None

    @cached_property
    def maps(self) -> dict[MapName, Texture]:
        return {name: texture for name, key in MAP_FIELDS.items() if (texture := getattr(self, key))}

    @property
    def base_uv_set(self) -> int:
        return self.texture.uv_set if self.texture else 0

    @property
    def least_alpha(self) -> float:
        """Nothing is drawn or hit where colour alpha x vertex alpha x nearest texel alpha is less."""
        return self.alpha_cutoff if self.alpha_mode == "mask" else 0.0


def srgb_color(linear: Sequence[float]) -> Color:
    """Red, green and blue in linear light, and alpha, as a colour."""
    red, green, blue, alpha = map(float, linear)
    return _encoded(red), _encoded(green), _encoded(blue), min(max(alpha, 0.0), 1.0)


def _encoded(light: float) -> float:
    if light <= 0.0031308:
        return 12.92 * light if light > 0 else 0.0
    return 1.0 if light >= 1 else 1 + 1.055 * (light ** (1 / 2.4) - 1)


def linear_rgb(srgb: Sequence[float]) -> Rgb:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in srgb[:3])
    return red, green, blue
