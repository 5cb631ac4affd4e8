"""How a scene is drawn. Nothing here changes what a pick finds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Style:
    surface: Literal["shaded", "edges", "wireframe"] = "shaded"
    shading: Literal["file", "flat", "smooth"] = "file"
    """With "file", a mesh is smooth where its file gives normals, and flat where not."""
    grid: bool = False
    scale: float = 1.0
    """Framebuffer pixels in one window unit, for the width of outlines, lines and points."""
    creases: bool = True
    """Lines along the sharp and the open edges of parts, on a shaded surface."""
    white_background: bool = False
    """As for paper, in place of the dark one."""
