"""The faces of a CAD model, which a mesh's triangles approximate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from viewer.geometry.arrays import Ints
from viewer.scene.shapes.arrays import restore_read_only

if TYPE_CHECKING:
    from viewer.geometry.fitting.surfaces import AnalyticSurface


@dataclass(frozen=True, eq=False)
class CadFaces:
    of_triangle: Ints
    """The face of each triangle (m,). It is the `face` of a hit too."""
    surfaces: "tuple[AnalyticSurface | None, ...]"
    """For each face, in the coordinates of the mesh's vertices. None for a free-form one."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_read_only(self, state)
