"""Faces whose UVs are mirrored, or have no area."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.kernels.connectivity.areas import signed_uv_areas
from viewer.scene.faults.faces import FaceRuns
from viewer.scene.faults.orientation import TIE
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh

_PRECISION = 2.0**-22
"""Two roundings to single precision, through which most UVs have passed."""


def uv_faults(mesh: Mesh, faces: FaceRuns, areas: Floats, flipped: Bools) -> tuple[Bools, Bools]:
    """For each triangle: whether its face's UVs are flipped, and whether they are collapsed.

    A `flipped` face is judged from the side that it should show. `areas` is 0 for those to leave out.
    """
    if (uvs := mesh.uvs) is None:
        return np.zeros(len(areas), bool), np.zeros(len(areas), bool)
    uv_areas = signed_uv_areas(uvs.values, mesh.triangles if uvs.indices is None else uvs.indices, _PRECISION)
    has_area = faces.any(areas > 0)
    collapsed = faces.all((uv_areas == 0) | (areas == 0)) & has_area
    uv_areas[flipped] *= -1
    uv_areas = faces.sum(uv_areas)
    return (uv_areas * _proper_signs(mesh, uv_areas, areas) < 0) & has_area & ~collapsed, collapsed


def _proper_signs(mesh: Mesh, uv_areas: Floats, areas: Floats) -> Ints:
    """The sign of the UV area that shows an image the right way round.

    Formats differ in the way that v runs, so where there is no image, most of the surface is right.
    """
    by_material = np.array([*map(_proper_sign, mesh.materials), 0], np.int8)
    materials = mesh.triangle_labels.materials
    signs = np.full(len(areas), by_material[0]) if materials is None else by_material[materials]
    if (untextured := signs == 0).any():
        forward, backward = (areas[untextured & each].sum() for each in (uv_areas > 0, uv_areas < 0))
        signs[untextured] = -1 if backward - forward > TIE * (forward + backward) else 1
    return signs


def _proper_sign(material: Material) -> int:
    for texture in material.maps.values():
        if texture.uv_set == material.base_uv_set:
            (a, b, _), (c, d, _) = texture.image_from_uv
            return -int(np.sign(a * d - b * c))  # An image's y runs down.
    return 0
