"""A 3MF file into a scene: an object for each build item and each component."""

from pathlib import Path

import numpy as np

from viewer.formats.common.notices import notice
from viewer.formats.models.assembly.hierarchy import check_placed, expand
from viewer.formats.models.assembly.textures import Images
from viewer.formats.models.threemf.build import BuildGraph, BuildNode
from viewer.formats.models.threemf.model import Model, ObjectReference
from viewer.formats.models.threemf.package import Package
from viewer.formats.models.threemf.pictures import Pictures
from viewer.geometry.arrays import Floats
from viewer.scene.scene import Z_UP, Scene

_UNITS = {"micron": "µm", "millimeter": "mm", "centimeter": "cm", "inch": "in", "foot": "ft", "meter": "m"}
_IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    scene = Scene()
    with path.open("rb") as file:
        package = Package(file)
        build = BuildGraph(package, Pictures(package, Images(scene, path)), scene.notices)
        root = package.root_model()
        model = build.model(root)
        roots = build.add_items(root, model.items or _unused_objects(model, scene.notices))
    order, parents = expand(
        [node.children for node in build.nodes], roots, [node.name for node in build.nodes]
    )
    placed = [build.nodes[number] for number in order.tolist()]
    scene.add_many(
        [node.shape for node in placed],
        [node.name for node in placed],
        _transforms(build.nodes)[order],
        parents=parents,
        visible=[node.role is None for node in placed],
    )
    if model.needs_lattices and not scene.shapes:
        raise ValueError("it holds only a beam lattice, and that extension is not supported")
    check_placed(scene)
    scene.notices += notice(
        "The slicer's volumes that are no material are hidden, and cut nothing away",
        [f"{node.name} ({node.role})" for node in placed if node.role],
    )
    scene.up, scene.unit = Z_UP, _UNITS.get(str(model.unit).strip().lower(), model.unit)
    return scene


def _unused_objects(model: Model, notices: list[str]) -> list[ObjectReference]:
    """Stands in for an empty build."""
    components = {each.id for source in model.objects.values() for each in source.components if not each.part}
    if model.objects:
        notices.append("The build is empty, so every object is shown where it is defined.")
    return [ObjectReference(None, number, "") for number in model.objects if number not in components]


def _transforms(nodes: list[BuildNode]) -> Floats:
    """The file's matrices are for row vectors, and leave out their last column."""
    rows = np.empty((len(nodes), 12))
    for row, node in zip(rows, nodes, strict=True):
        words = node.transform.split()
        try:
            row[:] = np.reshape([float(word.replace(",", ".")) for word in words], 12) if words else _IDENTITY
        except ValueError:
            raise ValueError(f"a transform must be 12 numbers, not {node.transform[:200]!r}") from None
    transforms = np.tile(np.eye(4), (len(rows), 1, 1))
    transforms[:, :3] = rows.reshape(-1, 4, 3).transpose(0, 2, 1)
    return transforms
