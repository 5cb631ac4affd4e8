"""How release 0.1.0 read a STEP file, as far as the scenes that it saved depend on that."""

import re
from pathlib import Path
from typing import NamedTuple

from viewer.formats.common.text import decode
from viewer.formats.models.cad import step_entities
from viewer.formats.models.cad.mesher import Tessellation
from viewer.formats.models.cad.parts import NO_NAME
from viewer.formats.models.gltf.reading import scene_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_SERIAL_NAME = re.compile(r"(NAUO)?\d*|=>.*")
_BARE_FACTOR = re.compile(rb"LENGTH_MEASURE_WITH_UNIT\s*\(\s*[-+]?\d")


class FormerPart(NamedTuple):
    number: int
    is_only_body: bool
    """Whether it was a child of the object that it now is."""


def was_read_in_millimetres(path: Path) -> bool:
    """A unit whose factor is a bare number was not understood."""
    return _BARE_FACTOR.search(path.read_bytes()) is not None


def former_parts(path: Path, model: Scene) -> dict[str, FormerPart]:
    """By their former paths. The names have changed, but not the order of any object's children."""
    text = step_entities.without_external_files(decode(path.read_bytes()).encode())
    meshed = Tessellation(text, "STEP", merged=False)
    for node in meshed.document.nodes:
        if node.mesh is not None and _SERIAL_NAME.fullmatch(node.name or ""):
            node.name = None
    former, found, pairs = scene_of(meshed.document, meshed.chunk, path), {}, [(-1, -1)]
    for old, new in pairs:
        children, heirs = list(former.children_of(old)), list(model.children_of(new))
        bodies = [child for child in children if _is_nameless_body(former, child)]
        if len(bodies) == 1 and len(children) == len(heirs) + 1 and new >= 0:
            found[former.paths[bodies[0]]] = FormerPart(new, True)
            children.remove(bodies[0])
        if len(children) == len(heirs):
            pairs += zip(children, heirs, strict=True)
            found |= {
                former.paths[child]: FormerPart(heir, False)
                for child, heir in zip(children, heirs, strict=True)
            }
    return found


def _is_nameless_body(scene: Scene, number: int) -> bool:
    shape, name = scene.shape_of(number), scene.names[number]
    is_nameless = NO_NAME.fullmatch(name) or re.fullmatch(r"(node|mesh) \d+", name)
    return bool(is_nameless) and isinstance(shape, Mesh) and len(shape.triangles) > 0
