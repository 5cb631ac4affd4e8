"""What a scene file holds. Reading, writing and the JSON Schema all come from these types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType, field

from viewer.formats.anchors.stored import (
    Index,
    Row,
    StoredLandmark,
    StoredMeasurement,
    StoredPart,
    StoredSurface,
)
from viewer.formats.common.documents import Record
from viewer.formats.scene_file.embedded import EmbeddedMesh
from viewer.geometry.arrays import Triple
from viewer.scene.units import parse_unit

Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Matrix = Annotated[tuple[Row, Row, Row, Row], Meta(description="Rows; the translation is the last column.")]


ColorValue = (
    Annotated[str, Meta(pattern="^#([0-9a-fA-F]{2}){3,4}$")]
    | Annotated[tuple[Share, ...], Meta(min_length=3, max_length=4)]
)


class PaintOptions(Record):
    """A colour that hides textures and vertex colours, an opacity, or both."""

    solid: ColorValue | None = None
    opacity: Share | None = None


Paint = ColorValue | PaintOptions
ShapeName = Literal["sphere", "box", "torus", "cylinder", "cone", "plane"]

SHAPE_KEYS: dict[str | None, tuple[str, ...]] = {
    None: (),
    "sphere": ("radius",),
    "box": ("size",),
    "torus": ("radius", "tube"),
    "cylinder": ("radius", "height"),
    "cone": ("radius", "height"),
    "plane": ("size",),
}


class Rotation(Record):
    """A right-handed turn."""

    axis: Triple
    degrees: float

    def __post_init__(self) -> None:
        if not any(self.axis):
            raise ValueError("`axis` must not be zero")


class PartEdit(Record):
    """Replaces what the file says of one of its objects, named by its path within that file."""

    part: str
    matrix: Matrix | None = None
    visible: bool | None = None
    color: Paint | UnsetType | None = UNSET


class Entry(Record):
    """An object: a file, a shape, an embedded mesh or a group. It is scaled, then rotated, then moved."""

    name: str | None = None
    parent: str | Index | None = None
    file: str | None = None
    inline: bool = False
    shape: ShapeName | None = None
    radius: Positive | None = None
    tube: Positive | None = None
    height: Positive | None = None
    size: tuple[Positive, ...] | None = None
    mesh: Index | None = None
    position: Triple | None = None
    rotation: Rotation | None = None
    scale: Triple | float | None = None
    matrix: Matrix | None = None
    color: Paint | UnsetType | None = UNSET
    visible: bool = True
    edits: tuple[PartEdit, ...] = ()
    children: tuple["Entry", ...] = ()

    def __post_init__(self) -> None:
        if (self.file is not None) + (self.shape is not None) + (self.mesh is not None) > 1:
            raise ValueError("only one of `file`, `shape` and `mesh` may be given")
        if self.matrix and (self.position or self.rotation or self.scale is not None):
            raise ValueError("`matrix` cannot stand beside `position`, `rotation` or `scale`")
        if self.radius or self.tube or self.height or self.size is not None:
            self._check_dimensions()
        if (self.edits or self.inline) and self.file is None:
            raise ValueError("`edits` and `inline` need a `file`")
        if self.inline:
            self._refuse(("name", "position", "rotation", "scale", "matrix"), "an inline file")
            if self.children or not self.visible:
                raise ValueError("an inline file has no object of its own to hide or to give children")

    def _check_dimensions(self) -> None:
        foreign = (key for key in ("radius", "tube", "height", "size") if key not in SHAPE_KEYS[self.shape])
        self._refuse(tuple(foreign), f"a {self.shape}" if self.shape else "an object without a `shape`")
        count = 3 if self.shape == "box" else 2
        if self.size is not None and len(self.size) != count:
            raise ValueError(f"the `size` of a {self.shape} is {count} numbers")

    def _refuse(self, keys: tuple[str, ...], what: str) -> None:
        for key in keys:
            if getattr(self, key) is not None:
                raise ValueError(f"`{key}` does not apply to {what}")


class ObjectChange(Record):
    """A change to one object after all are placed. Paths are those from before any change."""

    object: str
    name: str | None = None
    parent: str | UnsetType | None = UNSET
    pickable: bool | None = None
    mesh: Index | UnsetType | None = UNSET
    radius: Positive | None = None
    removed: bool = False

    def __post_init__(self) -> None:
        if self.mesh is not UNSET and self.radius is not None:
            raise ValueError("only one of `mesh` and `radius` may be given")


class StoredCamera(Record):
    """The camera that the scene opens with."""

    eye: Triple
    target: Triple = (0.0, 0.0, 0.0)
    up: Triple | None = None
    fov: float | None = None
    ortho_height: float | None = None
    shift: tuple[float, float] | None = None
    pixel_aspect: float | None = None
    skew: float | None = None
    aspect: float | None = None


class Plane(Record):
    """A section. It removes the side that its normal points to."""

    point: Triple
    normal: Triple
    cap: bool = True


class StoredColoring(Record):
    """The field that colours the scene."""

    field: str
    colormap: str | None = None
    limits: tuple[float, float] | None = None
    component: Index | None = None
    log: bool = False
    hidden: tuple[tuple[float | None, float | None], ...] = ()


class StoredComparison(Record):
    """Two objects, by path. The deviation of the first from the second is computed anew on opening."""

    scan: str
    reference: str
    tolerance: Positive | None = None
    reach: Positive | None = None


class HiddenElements(Record):
    """An object's hidden triangles, lines and points: one bit for each, compressed with zlib."""

    object: str
    mask: bytes
    topology: str
    centre: Triple
    surface: Index | None = None


class StoredPose(Record):
    """Animations that are shown at a time: in all files that have them, or in the file of one object."""

    animations: Annotated[tuple[str, ...], Meta(min_length=1)]
    time: float = 0.0
    object: str | None = None


class StoredMorphs(Record):
    """The weights of an object's morph targets, by name."""

    object: str
    weights: dict[str, float]


class FileFacts(Record):
    """Of one `file`: the unit that it is really in, and what it held at saving."""

    unit: str | None = None
    stated_unit: str | None = None
    size: float | None = None
    parts: tuple[StoredPart, ...] = ()

    def __post_init__(self) -> None:
        if self.unit is not None:
            parse_unit(self.unit)


class SceneDocument(Record, kw_only=True):
    """A pickview scene."""

    schema: str | None = field(default=None, name="$schema")
    version: Literal[1, 2]
    unit: str | UnsetType | None = UNSET
    readout_unit: str | None = None
    up: Triple | None = None
    camera: StoredCamera | None = None
    cull_backfaces: bool = False
    coloring: StoredColoring | None = None
    comparison: StoredComparison | None = None
    point_size: Positive | None = None
    sections: tuple[Plane, ...] = ()
    objects: tuple[Entry, ...]
    changes: tuple[ObjectChange, ...] = ()
    poses: tuple[StoredPose, ...] = ()
    morphs: tuple[StoredMorphs, ...] = ()
    landmarks: tuple[StoredLandmark, ...] = ()
    measurements: tuple[StoredMeasurement, ...] = ()
    hidden: tuple[HiddenElements, ...] = ()
    files: dict[str, FileFacts] = {}  # noqa: RUF012 (msgspec copies it)
    parts: tuple[StoredPart, ...] = ()
    surfaces: tuple[StoredSurface, ...] = ()
    meshes: tuple[EmbeddedMesh, ...] = ()

    def __post_init__(self) -> None:
        if self.files and self.version == 1:
            raise ValueError('`files` needs `"version": 2`')

    @property
    def needs_version_2(self) -> bool:
        view = self.readout_unit or self.coloring or self.comparison or self.point_size
        lens = (getattr(self.camera, key, None) for key in ("shift", "pixel_aspect", "skew", "aspect"))
        work: tuple[Any, ...] = (*self.landmarks, *self.measurements, *self.meshes)
        return (
            bool(view or self.changes or self.hidden or self.files or self.parts or self.surfaces)
            or bool(self.poses or self.morphs)
            or any(isinstance(entry.parent, int) for entry in self.objects)
            or any(each is not None for each in lens)
            or not all(plane.cap for plane in self.sections)
            or any(each.needs_version_2 for each in work)
        )


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(SceneDocument)}
