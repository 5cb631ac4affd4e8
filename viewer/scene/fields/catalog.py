"""Which fields a scene has."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.attributes import Attribute, Domain, is_data
from viewer.scene.shapes.deformer import WEIGHT_FIELD
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

AXES = ("x", "y", "z")


@dataclass(frozen=True)
class Field:
    name: str
    domain: Domain
    dtype: np.dtype[Any]
    width: int
    """1 for a scalar."""


def width_of(attribute: Attribute) -> int:
    return int(np.prod(attribute.values.shape[1:]))


def data_of(shape: Shape | None, name: str) -> Attribute | None:
    if not (isinstance(shape, Mesh) and is_data(name)):
        return None
    return shape.attributes.get(name) or (shape.influences.field(name) if shape.influences else None)


def is_joint_field(scene: Hierarchy, name: str) -> bool:
    """A joint's weights can be shown like data. They are not listed with it, as a skin has so many."""
    return name.startswith(WEIGHT_FIELD) and name.removeprefix(WEIGHT_FIELD) in _joint_names(scene)


def check_joint_field(scene: Hierarchy, name: str) -> None:
    if not is_joint_field(scene, name):
        known = ", ".join(list(_joint_names(scene))[:40])
        advice = f"choose from {known}" if known else "nothing here has a skin"
        raise ValueError(f'no joint is called "{name.removeprefix(WEIGHT_FIELD)}"; {advice}')


def _joint_names(scene: Hierarchy) -> dict[str, None]:
    return {name: None for mesh in meshes_of(scene) if mesh.influences for name in mesh.influences.names}


def meshes_of(scene: Hierarchy) -> Iterator[Mesh]:
    return (shape for shape in scene.shapes if isinstance(shape, Mesh))


def fields_of(shapes: Iterable[Shape | None]) -> dict[str, Field]:
    """In the files' order. Where meshes disagree on a field, the first describes it."""
    found: dict[str, Field] = {}
    for shape in shapes:
        for name, attribute in shape.attributes.items() if isinstance(shape, Mesh) else ():
            if name not in found and is_data(name):
                found[name] = Field(name, attribute.domain, attribute.values.dtype, width_of(attribute))
    return found


def axis_named(name: str, fields: Mapping[str, Field]) -> int | None:
    """Data of the same name comes before a coordinate."""
    return AXES.index(name.lower()) if name not in fields and name.lower() in AXES else None


def parse_field(text: str, fields: Mapping[str, Field]) -> tuple[str, int | None]:
    """The name and the component in "heat", "velocity[2]" or "velocity.z", in any letter case."""
    if (name := _spelt_as_in_file(text, fields)) is not None:
        return name, None
    if text.lower() in AXES:
        return text.lower(), None
    match = re.fullmatch(r"(.+)(?:\[(\d{1,6})\]|\.([xyzw]))", text, re.IGNORECASE)
    if match and (name := _spelt_as_in_file(match[1], fields)) is not None:
        return name, int(match[2]) if match[2] else "xyzw".index(match[3].lower())
    known = ", ".join([*list(fields)[:40], *AXES])
    raise ValueError(f'no field is called "{text}"; choose from {known}')


def _spelt_as_in_file(text: str, fields: Mapping[str, Field]) -> str | None:
    alike = [name for name in fields if name.casefold() == text.casefold()]
    return text if text in fields else alike[0] if len(alike) == 1 else None
