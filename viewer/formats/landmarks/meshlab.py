"""MeshLab's picked points (.pp) and its templates of names (.pptpl)."""

import re
from xml.etree import ElementTree

from viewer.formats.errors import LineError
from viewer.formats.spots import NamedSpot, named_spots
from viewer.formats.tables.cells import Numbers
from viewer.formats.text import decode, decode_file_name
from viewer.scene.scene import Scene

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(data: bytes, space: str | None) -> list[NamedSpot]:
    try:
        root = ElementTree.fromstring(decode(data).lstrip())
    except ElementTree.ParseError as error:
        raise LineError(f"it is not valid XML: {str(error).partition(':')[0]}", error.position[0]) from None
    if _plain(root.tag) not in ("pickedpoints", "pickpointstemplate"):
        raise ValueError(f"its root is <{root.tag}>, not <PickedPoints>")
    points = [
        {_plain(key): value for key, value in child.items()} for child in root if _plain(child.tag) == "point"
    ]
    numbers, spots = Numbers((point.get(axis, "") for point in points for axis in "xyz"), ";"), []
    for count, point in enumerate(points, 1):
        spot = NamedSpot(point.get("name", str(count)))
        if point.get("active", "1").strip() != "0" and point.keys() & set("xyz"):
            try:
                x, y, z = (numbers.read(point.get(axis, "")) for axis in "xyz")
            except ValueError as error:
                raise ValueError(f'in the point "{spot.name}", {error}') from None
            spot.position = x, y, z
        spots.append(spot)
    return spots


def write(scene: Scene) -> bytes:
    root = ElementTree.Element("PickedPoints")
    about = ElementTree.SubElement(root, "DocumentData")
    ElementTree.SubElement(
        about, "DataFileName", name=decode_file_name(scene.files[0].name) if scene.files else ""
    )
    ElementTree.SubElement(about, "templateName", name="")
    for spot in named_spots(scene):
        if _NOT_IN_XML.search(spot.name):
            raise ValueError(f"XML cannot hold the control character in the name {spot.name!r}")
        x, y, z = map(repr, spot.position or (0, 0, 0))
        ElementTree.SubElement(
            root, "point", x=x, y=y, z=z, name=spot.name, active=f"{bool(spot.position):d}"
        )
    ElementTree.indent(root, " ")
    return f"<!DOCTYPE PickedPoints>\n{ElementTree.tostring(root, 'unicode')}\n".encode()


def _plain(name: str) -> str:
    return name.rpartition("}")[2].lower()
