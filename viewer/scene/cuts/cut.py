"""What one section plane cuts from all the objects that are shown."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.transforms import transform_points
from viewer.scene.cuts.cells import signed_areas, values_in_cells
from viewer.scene.cuts.outlines import Polylines
from viewer.scene.fields.labels import is_discrete
from viewer.scene.section import Section
from viewer.scene.shapes.attributes import Attribute, is_data
from viewer.scene.shapes.mesh import Mesh


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    """Caps and outlines in the plane's own frame, as far as the other planes leave them."""

    section: Section
    world_from_plane: Floats
    """Rigid. Its z axis is the section's normal, which the caps face."""
    points: Floats
    """(n, 2)."""
    triangles: Ints
    """The caps (m, 3): anticlockwise, and sorted by object."""
    objects: Ints
    """Each triangle's object."""
    tetrahedra: Ints
    """Each triangle's row in its volume mesh's tetrahedra, or -1."""
    polylines: Polylines
    """Around each cap, and along each open surface. Their regions are objects."""
    volume_meshes: dict[int, tuple[Mesh, Floats]]
    """By object: the mesh, and the transform into it from the plane."""

    def __repr__(self) -> str:
        return f"Cut(area={self.area}, perimeter={self.perimeter})"

    @cached_property
    def area(self) -> float:
        """Of the caps, summed over the objects."""
        return float(signed_areas(self.points[self.triangles]).sum())

    @cached_property
    def perimeter(self) -> float:
        """The length of all outlines, those of holes and open surfaces included."""
        return float(np.linalg.norm(self.outline[:, 1] - self.outline[:, 0], axis=1).sum())

    @cached_property
    def by_object(self) -> dict[int, tuple[float, float]]:
        """The area and the perimeter of each object that is cut."""
        numbers, owners = np.unique(self.outline_objects, return_inverse=True)
        lengths = np.linalg.norm(self.outline[:, 1] - self.outline[:, 0], axis=1)
        areas = np.bincount(
            self.objects, signed_areas(self.points[self.triangles]), numbers.max(initial=0) + 1
        )
        measures = zip(areas[numbers].tolist(), np.bincount(owners, lengths).tolist(), strict=True)
        return dict(zip(numbers.tolist(), measures, strict=True))

    @cached_property
    def mesh(self) -> Mesh:
        """The caps at z = 0."""
        return Mesh(_with_zero(self.points), self.triangles, copy=False)

    @cached_property
    def outline(self) -> Floats:
        """The polylines' segments (l, 2, 2). Each ends at a corner, never within a straight edge."""
        return self.polylines.segments().ends

    @cached_property
    def outline_objects(self) -> Ints:
        return self.polylines.regions.repeat(self.polylines.sizes - 1)

    @cached_property
    def world_outline(self) -> Floats:
        """(l, 2, 3)."""
        return transform_points(self.world_from_plane, _with_zero(self.outline))

    def cell_at(self, triangle: int) -> int | None:
        """The file's number for the cell that a cap's triangle lies in, on a volume mesh."""
        if self.tetrahedra[triangle] < 0:
            return None
        cells = self.volume_meshes[self.objects[triangle]][0].cells
        assert cells is not None
        return int(cells.numbers[self.tetrahedra[triangle]])

    def data_at(self, triangle: int, world_point: ArrayLike) -> dict[str, Any]:
        """A volume mesh's values at a point of a cap's triangle, as a hit gives them."""
        if self.tetrahedra[triangle] < 0:
            return {}
        number, rows = int(self.objects[triangle]), np.array([triangle])
        point = (np.asarray(world_point) - self.world_from_plane[:3, 3]) @ self.world_from_plane[:3, :2]
        found = {}
        for name, attribute in self.volume_meshes[number][0].attributes.items():
            if is_data(name) and attribute.domain != "corner":
                value = self.values_at(number, attribute, rows, point[None, None], name)[0, 0]
                found[name] = np.where(np.isfinite(value), value, np.array(None)).tolist()  # JSON has no NaN.
        return found

    def corner_values(self, name: str) -> Floats:
        """A field of the volume meshes at the caps' corners, (m, 3) or (m, 3, k). NaN where there is none."""
        return self.corner_values_of(
            {n: mesh.attributes.get(name) for n, (mesh, _) in self.volume_meshes.items()}
        )

    def corner_values_of(self, attributes: dict[int, Attribute | None]) -> Floats:
        """`corner_values` for any attribute of each volume mesh, given by object."""
        given = {n: each for n, each in attributes.items() if each is not None and each.domain != "corner"}
        width = next((each.values.shape[1:] for each in given.values()), ())
        found = np.full((len(self.triangles), 3, *width), np.nan)
        for number, attribute in given.items():
            if attribute.values.shape[1:] == width:
                rows = np.flatnonzero((self.objects == number) & (self.tetrahedra >= 0))
                found[rows] = self.values_at(number, attribute, rows, self.points[self.triangles[rows]])
        return found

    def values_at(
        self, number: int, attribute: Attribute, rows: Ints, points: Floats, name: str = ""
    ) -> NDArray[Any]:
        """At points (m, p, 2) of the triangles `rows`. The `name` tells whether floats are labels."""
        mesh, object_from_plane = self.volume_meshes[number]
        assert mesh.cells is not None
        if attribute.domain == "face":
            return attribute.values[mesh.cells.numbers[self.tetrahedra[rows, None]]]
        local = transform_points(object_from_plane, _with_zero(points))
        return values_in_cells(
            mesh, attribute.values, self.tetrahedra[rows], local, is_discrete(name, attribute)
        )


def _with_zero(points: Floats) -> Floats:
    return np.concatenate([points, np.zeros_like(points[..., :1])], axis=-1)
