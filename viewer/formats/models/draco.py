"""A bare Draco file: one mesh or point cloud."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.isolation import run_isolated
from viewer.formats.models.assembly.faces import new_scene, unit_colors, with_only_object
from viewer.formats.models.draco_process import DracoAttribute, DracoKind, decode_draco, seconds_for
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.shapes.attributes import value_attributes
from viewer.scene.shapes.mesh import Mesh

_WIDTHS = {
    DracoKind.POSITION: (3,),
    DracoKind.NORMAL: (3,),
    DracoKind.COLOR: (3, 4),
    DracoKind.TEXCOORD: (2,),
}


def read(path: Path) -> Scene:
    data = path.read_bytes()
    if not data.startswith(b"DRACO"):
        raise ValueError('it does not start with "DRACO", so it is not a Draco model')
    faces, attributes = run_isolated(decode_draco, data, library="Draco", seconds=seconds_for(len(data)))
    shown: dict[int, NDArray[Any]] = {}
    values: dict[str, NDArray[Any]] = {}
    for each in attributes:
        if each.kind not in shown and each.rows.shape[1] in _WIDTHS.get(each.kind, ()):
            shown[each.kind] = each.rows
        else:
            name = each.name if each.name and each.name not in values else _name_by_number(each)
            values[name] = each.rows[:, 0] if each.rows.shape[1] == 1 else each.rows
    if DracoKind.POSITION not in shown:
        raise ValueError("it holds no vertices")
    mesh = Mesh(
        shown[DracoKind.POSITION],
        faces if faces is not None and len(faces) else None,
        normals=shown.get(DracoKind.NORMAL),
        uvs=shown.get(DracoKind.TEXCOORD),
        colors=_colors(shown.get(DracoKind.COLOR)),
        attributes=value_attributes(values),
        copy=False,
    )
    return with_only_object(new_scene(Y_UP), mesh, path)


def _name_by_number(attribute: DracoAttribute) -> str:
    return f"{attribute.kind.name.lower()} {attribute.unique_id}"


def _colors(rows: NDArray[Any] | None) -> NDArray[Any] | None:
    if rows is None or rows.dtype == np.uint8:
        return rows
    return unit_colors(rows) if rows.dtype.kind == "f" else np.clip(rows / np.iinfo(rows.dtype).max, 0, 1)
