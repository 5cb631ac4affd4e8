"""The build as a graph, with a node for each reference to an object, across all the model parts."""

from typing import NamedTuple

import numpy as np

from viewer.formats.models.assembly.splitting import split_mesh
from viewer.formats.models.threemf.meshes import mesh_of
from viewer.formats.models.threemf.model import Model, ObjectReference
from viewer.formats.models.threemf.package import Package, part_key
from viewer.formats.models.threemf.pictures import Pictures
from viewer.formats.models.threemf.properties import PropertyGroups
from viewer.formats.models.threemf.slicers import SlicerProject, SlicerVolume, cura_role
from viewer.formats.models.threemf.streaming import read_model
from viewer.geometry.arrays import Ints
from viewer.progress import report
from viewer.scene.shapes.mesh import Mesh


class BuildNode(NamedTuple):
    name: str
    shape: Mesh | None
    children: range = range(0)
    role: str | None = None
    """What it is to a slicer, unless it is material."""
    transform: str = ""


class BuildGraph:
    def __init__(self, package: Package, pictures: Pictures, notices: list[str]) -> None:
        self.nodes: list[BuildNode] = []
        self._waiting: list[tuple[str, ObjectReference, SlicerVolume | None] | BuildNode] = []
        """What each node is made from. It is longer than `nodes` until the components are followed."""
        self._package, self._pictures, self._notices = package, pictures, notices
        self._keys: dict[str, str] = {}
        self._models: dict[str, tuple[Model, PropertyGroups]] = {}
        self._project = SlicerProject(package, notices)

    def model(self, part: str) -> Model:
        """The first that is asked for is the root."""
        if part not in self._keys:
            self._keys[part] = part_key(part)
        if (key := self._keys[part]) not in self._models:
            model = read_model(part, self._package.chunks(part))
            self._notices.extend(model.notices)
            if self._models and model.unit != next(iter(self._models.values()))[0].unit:
                self._notices.append(f"The part {part} names another unit, {model.unit}, and was not scaled.")
            self._models[key] = model, PropertyGroups(model.groups, self._pictures, self._notices)
        return self._models[key][0]

    def add_items(self, part: str, items: list[ObjectReference]) -> range:
        """The nodes of the items. Those of all their components are added too."""
        self._waiting += [(part, item, None) for item in items]
        objects: dict[tuple[str, int], BuildNode] = {}
        for entry in self._waiting:  # The list grows as it is walked.
            if isinstance(entry, BuildNode):
                self.nodes.append(entry)
                continue
            holder, reference, volume = entry
            self.model(part := reference.part or holder)
            if (key := (self._keys[part], reference.id)) not in objects:
                objects[key] = self._object(part, reference.id)
            node = objects[key]._replace(transform=reference.transform)
            if volume and volume.role:
                node = node._replace(name=volume.name or volume.role, role=volume.role)
            self.nodes.append(node)
        return range(len(items))

    def _object(self, part: str, number: int) -> BuildNode:
        report("Reading meshes")
        model, properties = self._models[self._keys[part]]
        if (source := model.objects.get(number)) is None:
            raise ValueError(f"it refers to object {number}, which {part} does not hold")
        name = source.attributes.get("name") or f"object {number}"
        stand_in = None if source.triangles else model.objects.get(source.lattice_mesh)
        mesh = mesh_of(stand_in or source, name, properties)
        first = len(self._waiting)
        is_root = self._keys[part] == next(iter(self._models))
        ids = [each.id for each in source.components]
        volumes = self._project.of_components(number if is_root else -1, ids)
        self._waiting += [
            (part, each, volume) for each, volume in zip(source.components, volumes, strict=True)
        ]
        if mesh and is_root and number in self._project.volumes:
            mesh, others = _without_helpers(mesh, self._project.volumes[number])
            self._waiting += others
        return BuildNode(name, mesh, range(first, len(self._waiting)), cura_role(source.metadata))


def _without_helpers(mesh: Mesh, volumes: list[SlicerVolume]) -> tuple[Mesh | None, list[BuildNode]]:
    """The material of a mesh, and a node for each other volume. All keep the file's numbers."""
    helpers = [volume for volume in volumes if volume.role]
    if not helpers:
        return mesh, []
    owners: Ints = np.zeros(len(mesh.triangles), np.int32)
    for number, volume in enumerate(helpers, 1):
        owners[volume.members.start : volume.members.stop] = number
    present, owners = np.unique(owners, return_inverse=True)
    nothing = np.empty(0, np.int32)
    pieces = dict(
        zip(present.tolist(), split_mesh(mesh, [owners, nothing, nothing], len(present)), strict=True)
    )
    return pieces.get(0), [
        BuildNode(volume.name or str(volume.role), pieces[number], role=volume.role)
        for number, volume in enumerate(helpers, 1)
        if number in pieces
    ]
