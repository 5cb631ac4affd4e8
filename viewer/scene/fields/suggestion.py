"""The field that a file with no colours of its own opens with."""

import re

from viewer.scene.fields.catalog import Field, meshes_of
from viewer.scene.fields.coloring import Coloring
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_RESULT = re.compile(
    r"stress|mises|strain|temp|heat|pressure|^p$|^t$|^u$|displac|veloc|deviation|distance|error|quality"
    r"|thick|curv|scalar|value|label|class|segment|intensity|reflect"
)
_BOOKKEEPING = re.compile(
    r"^(vtk|gmsh|_|texcoord|color_|joints|weights|tangent|f_rest|rot_|scale_)|flag|index|ids?$|normal|time"
    r"|^(alpha|opacity|[stuvw]|n[xyz])$"
)
_MOST_TRIED = 24
"""Each costs a pass over its values."""


def likely_coloring(scene: Scene) -> Coloring | None:
    """Results come before other fields, and then the file's order. A field that is constant says nothing."""
    if not scene.fields or any(map(_has_colors, meshes_of(scene))):
        return None
    for field in sorted(filter(_is_worth_showing, scene.fields.values()), key=_rank)[:_MOST_TRIED]:
        legend = scene.legend_of(coloring := Coloring(field.name))
        if legend and legend.summary.minimum < legend.summary.maximum:
            return coloring
    return None


def _has_colors(mesh: Mesh) -> bool:
    return mesh.colors is not None or bool(mesh.materials)


def _is_worth_showing(field: Field) -> bool:
    name = field.name.casefold()
    return field.domain != "corner" and (not _BOOKKEEPING.search(name) or bool(_RESULT.search(name)))


def _rank(field: Field) -> tuple[bool, bool]:
    return not _RESULT.search(field.name.casefold()), field.width > 3
