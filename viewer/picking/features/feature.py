"""A face, an edge or a corner of a model, with its dimensions."""

import math
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Triple, as_triple, read_only
from viewer.geometry.fitting.surfaces import SurfaceKind
from viewer.geometry.runs import distinct
from viewer.geometry.transforms import transform_points

FeatureKind: TypeAlias = SurfaceKind | Literal["freeform", "line", "circle", "arc", "curve", "corner"]
_NO_ROWS = read_only(np.empty(0, np.int32))


@dataclass(frozen=True, eq=False, kw_only=True)
class Feature:
    """In the world's coordinates and unit. A field that does not apply is None."""

    kind: FeatureKind
    object_id: int = -1
    point: Triple
    """The centre of a sphere, torus, circle or arc; a cone's apex; the middle of a cylinder's axis, or of a
    line; and otherwise the centroid."""
    axis: Triple | None = None
    """A unit vector: a plane's outward normal, a line's direction, or the axis. A cone widens along it."""
    radius: float | None = None
    """Of a cone, at its wide end. Of a torus, from its axis to the middle of its tube."""
    minor_radius: float | None = None
    """Of a torus's tube, or at a cone's narrow end."""
    length: float | None = None
    """Along an edge, or along the axis of a cylinder or cone."""
    cone_degrees: float | None = None
    """The whole angle at the apex."""
    sweep_degrees: float | None = None
    """How far it reaches around its axis."""
    concave: bool | None = None
    """True for a hole and False for a shaft. None in a cloud with no normals."""
    extent: tuple[float, ...] | None = None
    """The sides of the rectangle around a plane, or of the box around another surface. Longest first."""
    area: float | None = None
    """Of its triangles."""
    cad_area: float | None = field(default=None, repr=False)
    """Of the CAD faces that its triangles stand for."""
    centroid: Triple | None = None
    rms: float | None = None
    """Of the distances from the fitted points. 0 for the stated surface of a CAD face."""
    exact: bool = False
    """Whether it is stated by the file, or passes through the vertices to within their rounding."""
    elements: Ints = field(default_factory=lambda: _NO_ROWS, repr=False)
    """Sorted rows of the mesh's triangles, or of a cloud's points."""
    path: Floats | None = field(default=None, repr=False)
    """The points (n, 3) along an edge."""
    face_numbers: Ints | None = field(default=None, repr=False)
    """The file's number for each row of the whole mesh, where that is not the row itself."""

    @cached_property
    def faces(self) -> tuple[int, ...]:
        """The file's numbers for its faces, or for its points in a cloud."""
        numbers = self.elements if self.face_numbers is None else distinct(self.face_numbers[self.elements])
        return tuple(numbers.tolist())

    @property
    def diameter(self) -> float | None:
        return None if self.radius is None else 2 * self.radius

    def to_dict(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        return values | {"diameter": self.diameter, "faces": self.faces}

    def placed(self, object_id: int, similarity: Floats) -> "Feature":
        """Moved, turned and scaled evenly."""
        linear = similarity[:3, :3]
        scale = math.hypot(*linear[:, 0].tolist())
        changes: dict[str, Any] = {}
        for name in ("radius", "minor_radius", "length", "rms", "area", "cad_area"):
            if (value := getattr(self, name)) is not None:
                changes[name] = value * scale ** (2 if name.endswith("area") else 1)
        for name in ("point", "centroid"):
            if (value := getattr(self, name)) is not None:
                changes[name] = tuple((transform_points(similarity, value) + 0.0).tolist())
        if self.axis is not None:
            turned = linear @ self.axis
            changes["axis"] = as_triple(turned / (math.hypot(*turned) or 1.0) + 0.0, "axis")
        if self.extent is not None:
            changes["extent"] = tuple(side * scale for side in self.extent)
        if self.path is not None:
            changes["path"] = transform_points(similarity, self.path)
        return replace(self, object_id=object_id, **changes)
