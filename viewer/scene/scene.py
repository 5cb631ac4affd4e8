"""Objects, with the state that picker and renderer both read and the work done on them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Size, Triple
from viewer.geometry.transforms import IDENTITY, as_transforms
from viewer.scene.annotations import Landmark, Measurement
from viewer.scene.camera import Camera, first_view
from viewer.scene.hierarchy import Hierarchy
from viewer.scene.hierarchy import Shape as Shape
from viewer.scene.scene_object import SceneObject
from viewer.scene.section import MAX_SECTIONS, Section
from viewer.scene.source import Snapshot, Source, Stored
from viewer.scene.world_bounds import WorldBounds

Y_UP: Triple = (0.0, 1.0, 0.0)
Z_UP: Triple = (0.0, 0.0, 1.0)


class Scene(Hierarchy):
    def __init__(self) -> None:
        super().__init__()
        self.unit: str | None = None
        self.up: Triple = Y_UP
        self.space: str | None = None
        """Either "RAS" or "LPS", where a medical model's header names its frame."""
        self.camera: Camera | None = None
        """The view that the scene opens with; None frames it."""
        self.cameras: dict[str, Camera] = {}
        """Further views that the file holds."""
        self.landmarks: tuple[Landmark, ...] = ()
        self.measurements: tuple[Measurement, ...] = ()
        self.notices: list[str] = []
        """What was skipped or missing when it was read."""
        self.files: list[Path] = []
        """Every file that it was read from, the opened one first."""
        self.source: Source | None = None
        self.stored: Stored | None = None
        self._sections: tuple[Section, ...] = ()
        self._cull_backfaces = False
        self._bounds = WorldBounds()

    def __repr__(self) -> str:
        return f"Scene({len(self)} objects)"

    def __iter__(self) -> Iterator[SceneObject]:
        return (SceneObject(self, number) for number in range(len(self)))

    def __getitem__(self, key: int | str) -> SceneObject:
        """An object by its number, its path or its name."""
        if not isinstance(key, str):
            return SceneObject(self, range(len(self))[key])
        if (number := self.number_at(key)) is not None:
            return SceneObject(self, number)
        if key in self.names:
            return SceneObject(self, self.names.index(key))
        raise KeyError(f"no object is called {key!r}")

    def add(
        self,
        shape: Shape | None = None,
        name: str | None = None,
        transform: ArrayLike | None = None,
        *,
        parent: SceneObject | None = None,
        color: ArrayLike | None = None,
        visible: bool = True,
    ) -> SceneObject:
        """Add one object, or a group if there is no shape. Objects may share a shape."""
        matrix = IDENTITY if transform is None else as_transforms(transform)
        if matrix.ndim != 2:
            raise ValueError(f"transform must be a 4x4 matrix, not of shape {matrix.shape}")
        if parent is not None and parent.scene is not self:
            raise ValueError("parent must be an object of this scene")
        number, above = len(self), -1 if parent is None else parent.id
        self._add_one(shape, f"object {number}" if name is None else str(name), matrix, above, color, visible)
        return SceneObject(self, number)

    @property
    def sections(self) -> tuple[Section, ...]:
        return self._sections

    @sections.setter
    def sections(self, sections: Iterable[Section]) -> None:
        planes = tuple(sections)
        if not all(isinstance(plane, Section) for plane in planes):
            raise TypeError("sections must each be a Section(point, normal)")
        if len(planes) > MAX_SECTIONS:
            raise ValueError(f"a scene holds at most {MAX_SECTIONS} sections")
        self._sections = planes
        self.journal.record()

    @property
    def cull_backfaces(self) -> bool:
        return self._cull_backfaces

    @cull_backfaces.setter
    def cull_backfaces(self, cull: bool) -> None:
        self._cull_backfaces = bool(cull)
        self.journal.record()

    @property
    def bounds(self) -> Floats:
        """The box (2, 3) around what is shown; NaN if nothing is."""
        return self._bounds.updated(self).whole

    @property
    def boxes(self) -> Floats:
        """Each object's world box (n, 2, 3); NaN for a group or a hidden object."""
        return self._bounds.updated(self).boxes

    def mark_as_read(self) -> None:
        """Note that the objects so far are those of `files[0]`. What changes from here on is an edit."""
        self.files = list(dict.fromkeys(file.absolute() for file in self.files))
        self.source = self.source or Source(Snapshot(self), model=self.files[0])

    def opening_camera(self, size: Size) -> Camera:
        return self.camera or first_view(self.bounds, self.up, size)
