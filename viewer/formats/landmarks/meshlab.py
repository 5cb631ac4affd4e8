"""MeshLab's picked points (.pp) and its templates of names (.pptpl)."""

import re
from xml.etree import ElementTree

from viewer.formats.anchors.stored import StoredLandmark, stored_landmarks
from viewer.formats.common.markup import parse_tree
from viewer.formats.common.text import decode_file_name
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues
from viewer.formats.tables.cells import Numbers, decimal_text
from viewer.scene.scene import Scene

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(data: bytes, model: ModelFacts) -> LandmarkContents:
    root = parse_tree(data)
    if _plain(root.tag) not in ("pickedpoints", "pickpointstemplate"):
        raise ValueError(f"its root is <{root.tag}>, not <PickedPoints>")
    points = [
        {_plain(key): value for key, value in child.items()} for child in root if _plain(child.tag) == "point"
    ]
    numbers, entries = Numbers((point.get(axis, "") for point in points for axis in "xyz"), ";"), []
    for count, point in enumerate(points, 1):
        entry = StoredLandmark(point.get("name", str(count)))
        if point.get("active", "1").strip() != "0" and point.keys() & set("xyz"):
            try:
                x, y, z = (numbers.read(point.get(axis, "")) for axis in "xyz")
            except ValueError as error:
                raise ValueError(f'in the point "{entry.name}", {error}') from None
            entry.position = x, y, z
        entries.append(entry)
    return LandmarkContents(entries)


def write(scene: Scene, values: PointValues) -> bytes:
    root = ElementTree.Element("PickedPoints")
    about = ElementTree.SubElement(root, "DocumentData")
    ElementTree.SubElement(
        about, "DataFileName", name=decode_file_name(scene.files[0].name) if scene.files else ""
    )
    ElementTree.SubElement(about, "templateName", name="")
    for entry in stored_landmarks(scene):
        if _NOT_IN_XML.search(entry.name):
            raise ValueError(f"XML cannot hold the control character in the name {entry.name!r}")
        # R's Morpho strips the letters from a number, and with them an exponent.
        x, y, z = map(decimal_text, entry.position or (0, 0, 0))
        ElementTree.SubElement(
            root, "point", x=x, y=y, z=z, name=entry.name, active=f"{bool(entry.position):d}"
        )
    ElementTree.indent(root, " ")
    return f"<!DOCTYPE PickedPoints>\n{ElementTree.tostring(root, 'unicode')}\n".encode()


def _plain(name: str) -> str:
    return name.rpartition(":")[2].lower()
