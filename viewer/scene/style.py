"""How a scene is drawn. Nothing here changes what a pick finds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

if TYPE_CHECKING:
    from viewer.scene.faults.marks import Marks

Surface: TypeAlias = Literal["shaded", "edges", "wireframe"]
Shading: TypeAlias = Literal["file", "flat", "smooth"]
Background: TypeAlias = Literal["dark", "light", "white"]
Channel: TypeAlias = Literal[
    "material",
    "base_color",
    "alpha",
    "metallic",
    "roughness",
    "specular",
    "glossiness",
    "normal_map",
    "occlusion",
    "emissive",
    "uv_checker",
    "normals",
    "sides",
]

CHOICES: dict[str, tuple[str, ...]] = {
    "surface": get_args(Surface),
    "shading": get_args(Shading),
    "background": get_args(Background),
    "channel": get_args(Channel),
}


@dataclass(frozen=True)
class Style:
    surface: Surface = "shaded"
    shading: Shading = "file"
    """With "file", a mesh is smooth where its file gives normals, and flat where not."""
    grid: bool = False
    scale: float = 1.0
    """Framebuffer pixels in one window unit, for the width of outlines, lines and points."""
    creases: bool = True
    """Lines along the sharp and the open edges of parts, on a shaded surface."""
    background: Background = "dark"
    """White is for paper."""
    channel: Channel = "material"
    """The whole material under the studio light, one of its channels unlit, or a view of the mesh itself."""
    marks: "tuple[Marks, ...]" = ()
    """Painted over the surfaces, as the findings of a mesh check are."""

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        if not 0 < self.scale < float("inf"):
            raise ValueError(f"scale must be a positive number, not {self.scale!r}")
