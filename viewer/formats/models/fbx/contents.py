"""What an FBX file holds, as plain data that can leave the process that read it."""

from typing import NamedTuple

from msgspec import Struct, field

from viewer.formats.models.assembly.polygon_mesh import Polygons
from viewer.geometry.arrays import Floats
from viewer.scene.shapes.material import MapName, Material, UvTransform, Wrap


class FbxImage(NamedTuple):
    references: tuple[str, ...]
    """The spellings of its path, the likeliest first."""
    content: bytes
    """Empty unless it is embedded."""
    image_from_uv: UvTransform
    wrap: tuple[Wrap, Wrap]


class FbxNode(NamedTuple):
    name: str
    parent: int
    transform: Floats
    visible: bool
    geometry: int | None = None
    materials: tuple[int, ...] = ()
    lens: dict[str, float] | None = None


class Contents(Struct):
    metres: float
    up_axis: int
    """+x, -x, +y, -y, +z or -z; a greater number if unknown."""
    nodes: list[FbxNode] = field(default_factory=list)
    """Parents come first."""
    geometries: list[Polygons] = field(default_factory=list)
    materials: list[tuple[Material, dict[MapName, FbxImage]]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
