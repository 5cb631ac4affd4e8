"""A COLLADA file into a scene: an object for each node."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.common.markup import parse_tree
from viewer.formats.common.units import unit_name
from viewer.formats.models.assembly.hierarchy import check_placed, expand
from viewer.formats.models.assembly.textures import Images
from viewer.formats.models.assembly.viewpoints import add_cameras
from viewer.formats.models.collada.document import ColladaDocument
from viewer.formats.models.collada.materials import ColladaMaterials
from viewer.formats.models.collada.nodes import ColladaNodes
from viewer.formats.models.collada.numbers import floats_in
from viewer.formats.models.collada.shapes import Shapes
from viewer.scene.scene import Y_UP, Z_UP, Scene

_UPS = {"X_UP": (1.0, 0.0, 0.0), "Z_UP": Z_UP}


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    root = parse_tree(path.read_bytes())
    if root.tag != "COLLADA":
        raise ValueError(f"it is not COLLADA: its root element is <{root.tag}>")
    scene = Scene()
    document = ColladaDocument(root, scene.notices)
    document.budget.allow_for(4 * path.stat().st_size)
    nodes = ColladaNodes(document)
    tree, parents = expand(nodes.children, nodes.roots, nodes.names)
    order = tree.tolist()
    names, transforms = [nodes.names[node] for node in order], np.reshape(nodes.transforms, (-1, 4, 4))[tree]

    skeleton = Scene()
    if root.find("library_controllers/controller") is not None:
        skeleton.add_many([None] * len(order), names, transforms, parents=parents)
        check_placed(skeleton)
    worlds = {
        nodes.elements[node]: world for node, world in zip(order, skeleton.world_from_object, strict=False)
    }
    shapes = Shapes(document, ColladaMaterials(document, Images(scene, path)), worlds)
    meshes = [
        None if instance is None else shapes.get(instance, element)
        for instance, element in zip(nodes.shapes, nodes.elements, strict=True)
    ]
    scene.add_many([meshes[node] for node in order], names, transforms, parents=parents)
    check_placed(scene)

    unit = root.find("asset/unit")
    scene.unit = unit_name(_first(None if unit is None else unit.get("meter")) or 1.0)
    scene.up = _UPS.get(root.findtext("asset/up_axis", "").strip().upper(), Y_UP)
    if root.find("library_animations/animation") is not None:
        scene.notices.append("Animations are not played: the model is in its stored pose.")
    lenses = [_lens(document, element) for element in nodes.elements]
    add_cameras(scene, {number: lens for number, node in enumerate(order) if (lens := lenses[node])})
    return scene


def _lens(document: ColladaDocument, node: Element) -> dict[str, float] | None:
    instance = node.find("instance_camera")
    if instance is None or (camera := document.find("camera", instance.get("url"))) is None:
        return None
    xfov, yfov, xmag, ymag, aspect = (
        _first(camera.findtext(f"optics/technique_common/*/{name}"))
        for name in ("xfov", "yfov", "xmag", "ymag", "aspect_ratio")
    )
    if xmag or ymag:
        return {"ortho_height": 2 * (ymag or xmag / (aspect or 1))}
    return {"fov": yfov or 2 * math.degrees(np.arctan(np.tan(math.radians(xfov) / 2) / (aspect or 1)))}


def _first(text: str | None) -> float:
    """0 where there is no number."""
    return float(next(iter(floats_in(text)), 0))
