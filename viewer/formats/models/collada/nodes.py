"""The visual scene's nodes, as a graph in which an instanced node has several parents."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.common.limits import check_objects
from viewer.formats.models.collada.document import ColladaDocument
from viewer.formats.models.collada.numbers import exactly
from viewer.geometry.arrays import Floats, unit
from viewer.geometry.transforms import IDENTITY, look_basis, rotation, scaling, translation
from viewer.progress import report

_SHAPES = ("instance_geometry", "instance_controller")


class ColladaNodes:
    """A node with several shapes has a child for each."""

    def __init__(self, document: ColladaDocument) -> None:
        self.elements: list[Element] = []
        self.names: list[str] = []
        self.transforms: list[Floats] = []
        self.shapes: list[Element | None] = []
        """The instance of a geometry or a controller."""
        self.children: list[list[int]] = []
        self._document = document
        self._numbers: dict[Element, int] = {}
        self.roots = [self._number(element) for element in self._below(_visual_scene(document))]
        for number, element in enumerate(self.elements):  # The list grows as it is walked.
            if number % 4096 == 0:
                report("Placing objects")
            self._describe(element)

    def _number(self, element: Element) -> int:
        if element not in self._numbers:
            self._numbers[element] = len(self.elements)
            self.elements.append(element)
            check_objects(len(self.elements))
        return self._numbers[element]

    def _below(self, element: Element) -> list[Element]:
        below = []
        for child in element:
            if child.tag == "node":
                below.append(child)
            elif child.tag == "instance_node":
                if (target := self._document.find("node", child.get("url"))) is None:
                    self._document.notices.append(f"The node {child.get('url')} is not in this file.")
                else:
                    below.append(target)
        return below

    def _describe(self, element: Element) -> None:
        name = element.get("name") or element.get("id")
        if element.tag in _SHAPES:
            shapes, transform = [element], IDENTITY
            geometry = self._document.find("geometry", url := element.get("url", ""))
            name = name or (None if geometry is None else geometry.get("name")) or url.removeprefix("#")
        else:
            shapes, transform = [child for child in element if child.tag in _SHAPES], _transform(element)
        below = (shapes if len(shapes) > 1 else []) + self._below(element)
        self.names.append(name or f"node {len(self.names)}")
        self.transforms.append(transform)
        self.shapes.append(shapes[0] if len(shapes) == 1 else None)
        self.children.append([self._number(child) for child in below])


def _visual_scene(document: ColladaDocument) -> Element:
    chosen, scenes = document.root.find("scene/instance_visual_scene"), document.root.iter("visual_scene")
    scene = None if chosen is None else document.find("visual_scene", chosen.get("url"))
    scene = next(scenes, None) if scene is None else scene
    if scene is None:  # A library of parts.
        scene = Element("visual_scene")
        for geometry in document.root.iter("geometry"):
            scene.append(node := Element("node", name=geometry.get("name") or geometry.get("id", "")))
            node.append(Element("instance_geometry", url=geometry.get("id", "")))
    return scene


def _transform(node: Element) -> Floats:
    transform = IDENTITY
    for step in node:
        if step.tag == "matrix":
            transform = transform @ np.vstack([exactly(16, step).reshape(4, 4)[:3], IDENTITY[3]])
        elif step.tag == "translate":
            transform = transform @ translation(exactly(3, step))
        elif step.tag == "scale":
            transform = transform @ scaling(exactly(3, step))
        elif step.tag == "rotate":
            *axis, degrees = exactly(4, step).tolist()
            if degrees and any(axis):
                transform = transform @ rotation(axis, degrees)
        elif step.tag == "lookat":
            eye, target, up = exactly(9, step).reshape(3, 3)
            placed = translation(eye)
            placed[:3, :3] = look_basis(target - eye, up).T * (1, 1, -1)
            transform = transform @ placed
        elif step.tag == "skew":
            transform = transform @ _skew(exactly(7, step))
    return transform


def _skew(numbers: Floats) -> Floats:
    """Shifts points along the second vector, so that the first turns towards it by the angle."""
    turned, along = unit(numbers[1:].reshape(2, 3))
    across = unit(turned - (turned @ along) * along)
    angle = math.atan2(turned @ along, turned @ across)
    matrix = np.eye(4)
    matrix[:3, :3] += (math.tan(angle + math.radians(numbers[0])) - math.tan(angle)) * np.outer(along, across)
    return matrix
