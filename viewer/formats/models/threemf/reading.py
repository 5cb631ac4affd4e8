"""A 3MF file into a scene: an object for each build item and each component."""

from pathlib import Path

import numpy as np

from viewer.formats.models.assembly.hierarchy import check_placed, expand
from viewer.formats.models.assembly.textures import Images
from viewer.formats.models.threemf.meshes import mesh_of
from viewer.formats.models.threemf.model import Model, Reference
from viewer.formats.models.threemf.package import Package, part_key
from viewer.formats.models.threemf.pictures import Pictures
from viewer.formats.models.threemf.properties import Properties
from viewer.formats.models.threemf.streaming import read_model
from viewer.geometry.arrays import Floats
from viewer.progress import report
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.mesh import Mesh

_UNITS = {"micron": "µm", "millimeter": "mm", "centimeter": "cm", "inch": "in", "foot": "ft", "meter": "m"}
_IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    scene = Scene()
    with path.open("rb") as file:
        package = Package(file)
        build = _Build(package, Pictures(package, Images(scene, path)), scene.notices)
        root = package.root_model()
        model = build.model(root)
        roots = build.add(root, model.items or _unused_objects(model, scene.notices))
        build.follow_components()
    order, parents = expand(build.children, roots, build.names)
    nodes = order.tolist()
    shapes, names = [build.shapes[node] for node in nodes], [build.names[node] for node in nodes]
    scene.add_many(shapes, names, _transforms(build.references)[order], parents=parents)
    check_placed(scene)
    scene.up, scene.unit = Z_UP, _UNITS.get(str(model.unit).strip().lower(), model.unit)
    return scene


class _Build:
    """A graph with a node for each reference to an object, across all the model parts."""

    def __init__(self, package: Package, pictures: Pictures, notices: list[str]) -> None:
        self.references: list[Reference] = []
        self.names: list[str] = []
        self.shapes: list[Mesh | None] = []
        self.children: list[range] = []
        self._package, self._pictures, self._notices = package, pictures, notices
        self._keys: dict[str, str] = {}
        self._models: dict[str, tuple[Model, Properties]] = {}

    def model(self, part: str) -> Model:
        if part not in self._keys:
            self._keys[part] = part_key(part)
        if (key := self._keys[part]) not in self._models:
            model = read_model(part, self._package.chunks(part))
            self._notices.extend(model.notices)
            if self._models and model.unit != next(iter(self._models.values()))[0].unit:
                self._notices.append(f"The part {part} names another unit, {model.unit}, and was not scaled.")
            self._models[key] = model, Properties(model.groups, self._pictures, self._notices)
        return self._models[key][0]

    def add(self, part: str, references: list[Reference]) -> range:
        start = len(self.references)
        self.references += [Reference(each.part or part, each.id, each.transform) for each in references]
        return range(start, len(self.references))

    def follow_components(self) -> None:
        objects: dict[tuple[str, int], tuple[str, Mesh | None, range]] = {}
        for part, number, _ in self.references:  # The list grows as it is walked.
            assert part is not None
            source = self.model(part).objects.get(number)
            if source is None:
                raise ValueError(f"it refers to object {number}, which {part} does not hold")
            if (key := (self._keys[part], number)) not in objects:
                report("Reading meshes")
                name = source.attributes.get("name") or f"object {number}"
                mesh = mesh_of(source, name, self._models[key[0]][1])
                objects[key] = name, mesh, self.add(part, source.components)
            name, mesh, children = objects[key]
            self.names.append(name)
            self.shapes.append(mesh)
            self.children.append(children)


def _unused_objects(model: Model, notices: list[str]) -> list[Reference]:
    """Stands in for an empty build."""
    components = {each.id for source in model.objects.values() for each in source.components if not each.part}
    if model.objects:
        notices.append("The build is empty, so every object is shown where it is defined.")
    return [Reference(None, number, "") for number in model.objects if number not in components]


def _transforms(references: list[Reference]) -> Floats:
    """The file's matrices are for row vectors, and leave out their last column."""
    rows = np.empty((len(references), 12))
    for row, reference in zip(rows, references, strict=True):
        words = reference.transform.split()
        try:
            row[:] = np.reshape([float(word.replace(",", ".")) for word in words], 12) if words else _IDENTITY
        except ValueError:
            raise ValueError(f"a transform must be 12 numbers, not {reference.transform[:200]!r}") from None
    transforms = np.tile(np.eye(4), (len(rows), 1, 1))
    transforms[:, :3] = rows.reshape(-1, 4, 3).transpose(0, 2, 1)
    return transforms
