"""Objects, with the state that picker and renderer both read and the work done on them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Bools, Floats, Ints, Size, Triple, read_only
from viewer.geometry.transforms import IDENTITY, as_transforms
from viewer.scene import events
from viewer.scene.animation.posing import PosedHierarchy
from viewer.scene.annotations.anchoring import anchors_after_reshaping, mapped_annotations
from viewer.scene.annotations.reshaping import work_carried_over
from viewer.scene.annotations.types import Landmark, Measurement
from viewer.scene.camera import Camera, CameraMount, first_view
from viewer.scene.comparison import DEVIATION, ComparedPair, underived
from viewer.scene.fields.cache import FieldCache
from viewer.scene.fields.catalog import Field, check_joint_field, parse_field
from viewer.scene.fields.coloring import LABELS, Coloring, Range
from viewer.scene.fields.colormaps import map_table
from viewer.scene.fields.legend import Legend
from viewer.scene.journal import NO_OBJECTS
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.section import Section
from viewer.scene.selection import Selection
from viewer.scene.settings import Setting, as_sections, as_up, one_of, tuple_of
from viewer.scene.shapes.attributes import element_count
from viewer.scene.shapes.comparing import same_topology
from viewer.scene.shapes.deformer import WEIGHT_FIELD
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape, check_shape
from viewer.scene.source import Snapshot, Source, Stored
from viewer.scene.units import parse_unit
from viewer.scene.visibility.splats import as_point_size
from viewer.scene.world_bounds import WorldBounds

Y_UP: Triple = (0.0, 1.0, 0.0)
Z_UP: Triple = (0.0, 0.0, 1.0)


class Scene(PosedHierarchy):
    unit = Setting[str | None](None, events.UnitChanged)
    """The unit of world coordinates. Assigning it says what they mean, and converts nothing."""
    readout_unit = Setting[str | None](None, events.UnitChanged, lambda unit: unit and parse_unit(unit))
    """The unit in which the window and pictures show lengths; None is `unit`."""
    up = Setting[Triple](Y_UP, events.UpChanged, as_up)
    camera = Setting[Camera | None](None, events.CameraChanged, one_of(Camera | None, "camera", "a Camera"))
    """The view that the scene opens with; None frames it."""
    sections = Setting[tuple[Section, ...]]((), events.SectionsChanged, as_sections)
    cull_backfaces = Setting[bool](False, events.CullingChanged, bool)
    show_backfaces = Setting[bool](False, events.CullingChanged, bool)
    """Whether the backs of single-sided materials are drawn and picked too, as the channel "sides" needs."""
    point_size = Setting[float](1.0, events.PointSizeChanged, as_point_size)
    """A factor on the size that suits each cloud's density, for drawing and picking alike."""
    landmarks = Setting[tuple[Landmark, ...]]((), events.LandmarksChanged, tuple_of(Landmark, "landmarks"))
    measurements = Setting[tuple[Measurement, ...]](
        (), events.MeasurementsChanged, tuple_of(Measurement, "measurements")
    )
    selection = Setting[Selection](
        Selection(), events.SelectionChanged, one_of(Selection, "selection", "a Selection")
    )
    comparison = Setting[ComparedPair | None](None, events.ComparisonChanged)

    __slots__ = (
        "_bounds",
        "_field_cache",
        "_settings",
        "camera_mounts",
        "cameras",
        "files",
        "notices",
        "renumberings",
        "source",
        "space",
        "stored",
    )

    def __init__(self) -> None:
        super().__init__()
        self.space: str | None = None
        """Either "RAS" or "LPS", where a medical model's header names its frame."""
        self.cameras: dict[str, Camera] = {}
        """Further views that the file holds, as it stores them."""
        self.camera_mounts: dict[str, CameraMount] = {}
        self.notices: list[str] = []
        """What was skipped or missing when it was read."""
        self.files: list[Path] = []
        """Every file that it was read from, the opened one first."""
        self.source: Source | None = None
        self.stored: Stored | None = None
        self.renumberings: tuple[Ints, ...] = ()
        """For each reload that changed numbers: each earlier object's new one, or -1."""
        self._settings: dict[str, Any] = {}
        self._bounds = WorldBounds()
        self._field_cache = FieldCache()

    def __repr__(self) -> str:
        return f"Scene({len(self)} objects)"

    def _repr_png_(self) -> bytes | None:
        from viewer.scene.picture import png_of

        return png_of(self)

    def __iter__(self) -> Iterator[SceneObject]:
        return (SceneObject(self, number) for number in np.flatnonzero(self.exists).tolist())

    def __reversed__(self) -> Iterator[SceneObject]:
        return reversed(list(self))

    def __contains__(self, key: object) -> bool:
        """An object of this scene, or whatever `scene[key]` finds."""
        if isinstance(key, SceneObject):
            return key.scene is self and key.exists
        try:
            return self._number_of(key) >= 0
        except (LookupError, TypeError):
            return False

    def __getitem__(self, key: int | str) -> SceneObject:
        """An object by its number, its path or its name."""
        return SceneObject(self, self._number_of(key))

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
        if not isinstance(name, str | int | np.integer | None):
            raise TypeError(f"name must be text, not {type(name).__name__}; the transform comes after it")
        matrix = IDENTITY if transform is None else as_transforms(transform)
        if matrix.ndim != 2:
            raise ValueError(f"transform must be a 4x4 matrix, not of shape {matrix.shape}")
        above = -1 if parent is None else SceneObject.number_in(self, parent, "parent")
        return SceneObject(self, self._add_one(shape, name, matrix, above, color, visible))

    def remove(self, part: SceneObject | int | str) -> None:
        """Remove an object with its children. The others keep their numbers."""
        self.remove_many([self._number_of(part)])

    def remove_many(self, objects: ArrayLike) -> None:
        """What was anchored to them is detached, and stays where it was."""
        with self.journal.lock:
            gone = self.with_descendants(self._numbers(objects))
            self._release(dict.fromkeys(gone.tolist()))
            if len(self.selection):
                self.selection = self.selection.without_objects(gone)
            for number in self.element_masks.keys() & set(gone.tolist()):
                self.set_hidden_elements(number, None)
            if (pair := self.comparison) and np.isin([pair.scan, pair.reference], gone).any():
                self.comparison = None
            super().remove_many(objects)

    def set_shape(self, number: int, shape: Shape | None) -> None:
        """Anchors, and selected and hidden faces, stay or follow where that is sure, and else let go."""
        check_shape(shape)
        with self.journal.lock, work_carried_over(self, int(self._numbers(number)[0]), shape):
            number, selection = int(self._numbers(number)[0]), self.selection
            self._release({number: shape})
            selected = selection.mode != "object" and number in selection.objects
            if selected and not same_topology(self.shape_of(number), shape):
                self.selection = selection.without_objects([number])
            if number in self.element_masks and not same_topology(self.shape_of(number), shape):
                self.set_hidden_elements(number, None)
            super().set_shape(number, shape)

    def pose(
        self,
        animation: str | int | Sequence[str | int] | None,
        seconds: float = 0.0,
        of: SceneObject | int | str | None = None,
    ) -> None:
        """Show an animation at a time, or several together. None goes back to the stored pose.

        It poses every file that has the animation, or with `of` the one that this object is in or above.
        """
        part = self[of] if isinstance(of, int | np.integer | str) else of
        if isinstance(animation, str | int | np.integer):
            animation = [animation]
        names = [] if animation is None else animation
        self.set_pose(names, seconds, None if part is None else SceneObject.number_in(self, part, "`of`"))

    def drop_deviation(self) -> None:
        """Take the field of a comparison off the meshes."""
        with self.journal.lock:
            slots = [slot for slot, shape in enumerate(self.shapes) if underived(shape) is not shape]
            for number in np.flatnonzero(np.isin(self.shape_ids, slots)).tolist():
                super().set_shape(number, underived(self.shape_of(number)))

    def set_transforms(self, objects: ArrayLike, parent_from_object: ArrayLike) -> None:
        with self.journal.lock:
            super().set_transforms(objects, parent_from_object)
            self._outdate_deviation(objects)

    def set_parent(self, number: int, parent: int) -> None:
        with self.journal.lock:
            super().set_parent(number, parent)
            self._outdate_deviation(number)

    def _outdate_deviation(self, moved: ArrayLike) -> None:
        """No click may read a deviation that was true of another place."""
        if pair := self.comparison:
            compared = self.with_descendants([pair.scan, pair.reference])
            if np.isin(self.with_descendants(self._numbers(moved)), compared).any():
                self.drop_deviation()

    @property
    def fields(self) -> Mapping[str, Field]:
        """The data on the meshes, by name."""
        with self.journal.lock:
            return MappingProxyType(self._field_cache.fields(self))

    @property
    def coloring(self) -> Coloring | None:
        return self._settings.get("coloring")

    @coloring.setter
    def coloring(self, coloring: Coloring | None) -> None:
        if not isinstance(coloring, Coloring | None):
            raise TypeError("coloring must be a Coloring or None; color_by takes a field's name")
        if coloring and coloring.colormap not in (None, LABELS):
            map_table(coloring.colormap)
        with self.journal.lock:
            differs = (coloring and coloring.hiding) != (self.coloring and self.coloring.hiding)
            before = self.partly_hidden if differs else NO_OBJECTS
            self._settings["coloring"] = coloring
            if differs:
                self.journal.record(events.ElementsHidden(np.union1d(before, self.partly_hidden)))
            self.journal.record(events.ColoringChanged())

    def color_by(
        self,
        field: str | None,
        colormap: str | None = None,
        limits: Range | None = None,
        *,
        log: bool = False,
        hidden: Iterable[Range] = (),
    ) -> None:
        """Colour by data, such as "heat" or "velocity[2]", by "x", "y" or "z", or by "weight:" and a joint.

        None ends that.
        """
        if field is None:
            self.coloring = None
            return
        if not isinstance(field, str):
            raise TypeError("color_by takes a field's name; Mesh.with_data gives values one")
        if field.startswith(WEIGHT_FIELD) and field not in self.fields:
            check_joint_field(self, field)
            self.coloring = Coloring(field, colormap, limits, None, log, tuple(hidden))
            return
        name, component = parse_field(field, self.fields)
        if component is not None and component >= (width := self.fields[name].width):
            raise ValueError(f'"{name}" has no component {component}; the last is {width - 1}')
        self.coloring = Coloring(name, colormap, limits, component, log, tuple(hidden))

    @property
    def legend(self) -> Legend | None:
        """The colouring with its defaults settled. The same object for as long as nothing in it changes."""
        return self.legend_of(coloring) if (coloring := self.coloring) else None

    def legend_of(self, coloring: Coloring) -> Legend | None:
        """None while no mesh has the field."""
        with self.journal.lock:
            pair = self.comparison if coloring.field == DEVIATION else None
            return self._field_cache.legend(self, coloring, lambda: self.bounds, pair)

    @property
    def element_masks(self) -> Mapping[int, Bools]:
        """What `set_hidden_elements` was given, by object."""
        return MappingProxyType(self._settings.get("element_masks", {}))

    def set_hidden_elements(self, number: int, mask: ArrayLike | None) -> None:
        """`mask` has an entry for each of the object's triangles, then each line, then each point."""
        with self.journal.lock:
            numbers, masks = self._numbers(number), dict(self.element_masks)
            number, mesh = int(numbers[0]), self.shape_of(numbers[0])
            masks.pop(number, None)
            if mask is not None:
                count = element_count(mesh.topology) if isinstance(mesh, Mesh) else 0
                if np.shape(mask) != (count,):
                    raise ValueError(f"mask must have one entry for each of the object's {count} elements")
                if np.any(mask):
                    masks[number] = read_only(np.array(mask, bool))
            self._settings["element_masks"] = masks
            self.journal.record(events.ElementsHidden(numbers))

    def hidden_elements(self, number: int) -> Bools | None:
        """Those hidden by mask or by value, or None. The same array for as long as they stay the same."""
        with self.journal.lock:
            chosen, coloring = self.element_masks.get(number), self.coloring
            if coloring is None or not coloring.hidden or (legend := self.legend) is None:
                return chosen
            return self._field_cache.hidden(self, number, legend, chosen)

    @property
    def partly_hidden(self) -> Ints:
        """The objects that may have `hidden_elements`."""
        with self.journal.lock:
            chosen, coloring = np.array(sorted(self.element_masks), np.int64), self.coloring
            if coloring is None or not coloring.hidden:
                return chosen
            return np.union1d(chosen, self._field_cache.objects_with(self, coloring))

    def copy(self) -> "Scene":
        """A scene that changes apart from this one. Shapes, which cannot change, are shared."""
        twin = Scene()
        with self.journal.lock:
            twin._take(self)
        return twin

    __copy__ = copy

    def replace_with(self, other: "Scene", heirs: Ints) -> None:
        """Become a copy of `other`, as after a reload. `heirs` gives each object's number there, or -1."""
        with self.journal.lock:
            self._take(other)
            self._naming.take_paths(other._naming)
            if (heirs != np.arange(len(heirs))).any():
                self.renumberings += (heirs.astype(np.int32),)
            self.journal.record(events.Reloaded())

    @property
    def bounds(self) -> Floats:
        """The least box (2, 3) around what is shown; NaN if nothing is."""
        return self._bounds.updated(self).whole

    @property
    def bulk(self) -> Floats:
        """`bounds` without stray points, which a view should not have to frame."""
        return self._bounds.updated(self).bulk(self)

    def bounds_of(self, objects: ArrayLike) -> Floats:
        """The least box around these objects and their descendants, as far as they are shown."""
        with self.journal.lock:
            return self._bounds.updated(self).tight_box(self, self.with_descendants(self._numbers(objects)))

    @property
    def boxes(self) -> Floats:
        """A box around each object (n, 2, 3), too large if it is turned; NaN for a group or if hidden."""
        return read_only(self._bounds.updated(self).boxes[: self.row_count])

    def mark_as_read(self) -> None:
        """Note that the objects so far are those of `files[0]`. What changes from here on is an edit."""
        self.files = list(dict.fromkeys(file.absolute() for file in self.files))
        self.source = self.source or Source(Snapshot(self), model=self.files[0])

    def file_camera(self, name: str) -> Camera:
        """One of `cameras`, where the pose or a move has put its object."""
        mount = self.camera_mounts.get(name)
        number = mount and self.number_at(mount.path)
        if mount is None or number is None:
            return self.cameras[name]
        return mount.placed(self.cameras[name], self.world_from_object[number])

    def opening_camera(self, size: Size) -> Camera:
        return self.camera or first_view(self.bulk, self.up, size)

    def _take(self, other: "Scene") -> None:
        self._take_objects(other)
        self._settings, self.cameras = other._settings.copy(), other.cameras.copy()
        self.camera_mounts = other.camera_mounts.copy()
        self.notices, self.files = other.notices.copy(), other.files.copy()
        self.space, self.source, self.stored = other.space, other.source, other.stored

    def _release(self, new_shapes: dict[int, Shape | None]) -> None:
        """Ready the anchors of objects that are about to get these shapes."""
        if not (self.landmarks or self.measurements):
            return
        landmarks, measurements = mapped_annotations(
            self.landmarks, self.measurements, anchors_after_reshaping(self, new_shapes)
        )
        if landmarks != self.landmarks:
            self.landmarks = landmarks
        if measurements != self.measurements:
            self.measurements = measurements
