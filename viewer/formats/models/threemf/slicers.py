"""The volumes of a slicer's project. Negative volumes, modifiers and support hints are no material."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from viewer.formats.common.markup import parse_tree
from viewer.formats.models.threemf.package import Package

_PRUSA_CONFIG, _BAMBU_CONFIG = "Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"
_ROLES = {
    **dict.fromkeys(("NegativeVolume", "negative_part"), "negative volume"),
    **dict.fromkeys(("ParameterModifier", "modifier_part", "infill_mesh", "cutting_mesh"), "modifier"),
    **dict.fromkeys(("SupportBlocker", "support_blocker", "anti_overhang_mesh"), "support blocker"),
    **dict.fromkeys(("SupportEnforcer", "support_enforcer"), "support enforcer"),
}


class SlicerVolume(NamedTuple):
    name: str
    role: str | None
    """None for material."""
    members: range
    """The object's triangles in PrusaSlicer. In Bambu Studio and OrcaSlicer, the id of its component."""


class SlicerProject:
    """Both tables are by the id of an object in the root model."""

    def __init__(self, package: Package, notices: list[str]) -> None:
        self.volumes: dict[int, list[SlicerVolume]] = {}
        self.components: dict[int, list[SlicerVolume]] = {}
        try:
            for number, source in _objects(package, _PRUSA_CONFIG):
                self.volumes[number] = [_prusa_volume(each) for each in source.iter("volume")]
            for number, source in _objects(package, _BAMBU_CONFIG):
                self.components[number] = [_bambu_part(each) for each in source.iter("part")]
        except ValueError as error:
            notices.append(f"The slicer's settings were skipped, so every volume is shown: {error}.")

    def of_components(self, number: int, ids: list[int]) -> list[SlicerVolume | None]:
        """Components that share a mesh share an id too, so their order comes first."""
        listed = self.components.get(number, [])
        if [each.members.start for each in listed] == ids:
            return list(listed)
        by_id = {each.members.start: each for each in listed}
        return [by_id.get(each) for each in ids]


def cura_role(metadata: dict[str, str]) -> str | None:
    """From an object's own metadata."""
    switched_on = (key.removeprefix("cura:") for key, value in metadata.items() if value.strip() == "True")
    return next(filter(None, map(_ROLES.get, switched_on)), None)


def _objects(package: Package, part: str) -> list[tuple[int, Element]]:
    sources = parse_tree(package.read(part)).findall("object") if part in package else []
    return [(int(source.get("id", "")), source) for source in sources]


def _metadata(element: Element) -> dict[str | None, str]:
    return {each.get("key"): each.get("value", "") for each in element.findall("metadata")}


def _prusa_volume(volume: Element) -> SlicerVolume:
    said = _metadata(volume)
    # Old versions knew only modifiers, and had a switch for them.
    kind = said.get("volume_type") or ("ParameterModifier" if said.get("modifier") == "1" else "")
    triangles = range(max(int(volume.get("firstid", "")), 0), max(int(volume.get("lastid", "")) + 1, 0))
    return SlicerVolume(said.get("name", ""), _ROLES.get(kind), triangles)


def _bambu_part(part: Element) -> SlicerVolume:
    number = int(part.get("id", ""))
    name = _metadata(part).get("name", "")
    return SlicerVolume(name, _ROLES.get(part.get("subtype", "")), range(number, number + 1))
