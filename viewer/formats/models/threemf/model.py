"""One model part's XML into plain records."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field

from viewer.formats.common.limits import check_depth, check_objects
from viewer.formats.common.markup import new_parser
from viewer.formats.models.threemf.rows import TRIANGLE, VERTEX, ElementRows

Attributes: TypeAlias = dict[str, str]

_CORE = (
    "http://schemas.microsoft.com/3dmanufacturing/core/2015/02",
    "http://schemas.microsoft.com/3dmanufacturing/2013/01",
    "",
)
_MATERIALS = "http://schemas.microsoft.com/3dmanufacturing/material/2015/02"
_PRODUCTION = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06"
# Slices and triangle sets only say more about a mesh that is there in full.
_UNDERSTOOD = {
    *(*_CORE, _MATERIALS, _PRODUCTION),
    "http://schemas.microsoft.com/3dmanufacturing/slice/2015/07",
    "http://schemas.microsoft.com/3dmanufacturing/trianglesets/2021/07",
}
_LATTICES = {
    "http://schemas.microsoft.com/3dmanufacturing/beamlattice/2017/02",
    "http://schemas.microsoft.com/3dmanufacturing/beamlattice/balls/2020/07",
}
_GROUPS = (
    "basematerials",
    "colorgroup",
    "texture2d",
    "texture2dgroup",
    "compositematerials",
    "multiproperties",
)
_ENTRIES = ("base", "color", "tex2coord", "composite", "multi")
_LONGEST_VALUE = 100
_SKIPPED = {"beamlattice": "Beam lattices", "booleanshape": "Boolean shapes", "levelset": "Level sets"}
_SKIPPED |= {"displacementmesh": "Displacement meshes"}


class ObjectReference(NamedTuple):
    """A build item or a component."""

    part: str | None
    """None for the part that holds it."""
    id: int
    transform: str


class Object(Struct):
    attributes: Attributes
    vertices: ElementRows = field(default_factory=partial(ElementRows, VERTEX))
    triangles: ElementRows = field(default_factory=partial(ElementRows, TRIANGLE))
    components: list[ObjectReference] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    lattice_mesh: int = -1
    """The id of an object that shows its beam lattice as triangles."""


class Group(NamedTuple):
    """Materials, colours or texture coordinates, or a texture."""

    kind: str
    attributes: Attributes
    entries: list[Attributes]


class Model:
    """Fills up as its `parser` is fed."""

    def __init__(self) -> None:
        self.unit: str | None = None
        self.needs_lattices = False
        self.objects: dict[int, Object] = {}
        self.groups: dict[int, Group] = {}
        self.items: list[ObjectReference] = []
        self.notices: dict[str, None] = {}
        self.open_list: tuple[int, ElementRows] | None = None
        """Where in the parser's input the latest list of vertices or triangles began, and its rows."""
        self.parser = new_parser(" ")
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self._namespaces: dict[str, str] = {}
        self.parser.StartNamespaceDeclHandler = self._namespaces.__setitem__
        self._object, self._group = Object({}), Group("", {}, [])
        self._depth = self._references = 0
        handlers: dict[str, Callable[[Attributes], None]] = {
            "model": self._start_model,
            "object": self._start_object,
            "vertices": lambda _: self._start_list(self._object.vertices),
            "triangles": lambda _: self._start_list(self._object.triangles),
            "vertex": lambda attributes: self._object.vertices.append(attributes),
            "triangle": lambda attributes: self._object.triangles.append(attributes),
            "component": lambda attributes: self._object.components.append(self._reference(attributes)),
            "metadata": self._start_metadata,
            "item": lambda attributes: self.items.append(self._reference(attributes)),
            **{kind: partial(self._start_group, kind) for kind in _GROUPS},
            **dict.fromkeys(_ENTRIES, lambda attributes: self._group.entries.append(attributes)),
        }
        self._handlers = {
            f"{namespace} {tag}".lstrip(): handler
            for namespace in (*_CORE, _MATERIALS)
            for tag, handler in handlers.items()
        } | {f"{namespace} beamlattice": self._start_lattice for namespace in _LATTICES}

    def _start(self, tag: str, attributes: Attributes) -> None:
        self._depth += 1
        check_depth(self._depth)
        if handler := self._handlers.get(tag):
            handler(attributes)
        elif kind := _SKIPPED.get(tag.rpartition(" ")[2]):
            self.notices[f"{kind} were skipped."] = None

    def _end(self, _: str) -> None:
        self._depth -= 1

    def _start_metadata(self, attributes: Attributes) -> None:
        """Only that of objects is kept. Text is listened to just here, since it would slow the long lists."""
        name, metadata = attributes.get("name", ""), self._object.metadata

        def take(text: str) -> None:
            metadata[name] = (metadata.get(name, "") + text)[:_LONGEST_VALUE]

        def end(tag: str) -> None:
            self.parser.CharacterDataHandler, self.parser.EndElementHandler = None, self._end
            self._end(tag)

        self.parser.CharacterDataHandler, self.parser.EndElementHandler = take, end

    def _start_lattice(self, attributes: Attributes) -> None:
        if attributes.get("representationmesh"):
            self._object.lattice_mesh = whole_number(attributes, "representationmesh")
        if self._object.triangles or self._object.lattice_mesh < 0:
            self.notices["Beam lattices were skipped."] = None

    def _start_model(self, attributes: Attributes) -> None:
        self.unit = attributes.get("unit", "millimeter")
        required = [
            self._namespaces.get(name) or name for name in attributes.get("requiredextensions", "").split()
        ]
        self.needs_lattices = not _LATTICES.isdisjoint(required)
        if unknown := [namespace for namespace in required if namespace not in _UNDERSTOOD | _LATTICES]:
            raise ValueError(f"it requires an extension that is not supported: {', '.join(unknown)}")

    def _start_object(self, attributes: Attributes) -> None:
        if (number := whole_number(attributes, "id")) in self.objects:
            raise ValueError(f"two objects have the id {number}")
        self._object = self.objects[number] = Object(attributes)
        check_objects(len(self.objects))

    def _start_group(self, kind: str, attributes: Attributes) -> None:
        self._group = self.groups[whole_number(attributes, "id")] = Group(kind, attributes, [])

    def _start_list(self, rows: ElementRows) -> None:
        self.open_list = self.parser.CurrentByteIndex, rows

    def _reference(self, attributes: Attributes) -> ObjectReference:
        self._references += 1
        check_objects(self._references)
        part, transform = attributes.get(f"{_PRODUCTION} path"), attributes.get("transform", "")
        return ObjectReference(part, whole_number(attributes, "objectid"), transform)


def whole_number(attributes: Attributes, name: str) -> int:
    text = attributes.get(name, "").strip()
    if not (text.isdecimal() and len(text) <= 10):
        raise ValueError(f"the attribute {name} must be a whole number, not {text[:40]!r}")
    return int(text)
