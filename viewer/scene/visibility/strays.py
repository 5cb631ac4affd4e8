"""The bulk of a model without its strays, for framing a view and for choosing the digits of a readout."""

from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.bounds import EMPTY, box_of, diagonal_of, is_empty, transform_boxes
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

_STRAY_SHARE = 0.02
"""At most this share of the vertices, or one of them, is left out on each side."""
_FEWEST, _SAMPLES = 8, 4096
_CLOUD_SHRINKING, _SURFACE_SHRINKING = 4.0, 50.0
"""How much smaller the box must get. A few far vertices of a surface are often a floor or a spike."""
_MOST_EXAMINED = 32

_BULKS = WeakKeyDictionary[Mesh, Floats]()


def bulk_of(shape: Shape) -> Floats:
    """Its box without strays, in its own coordinates. That is `shape.bounds` itself if it has none."""
    if not isinstance(shape, Mesh):
        return shape.bounds
    if shape not in _BULKS:
        _BULKS[shape] = _bulk(shape)
    return _BULKS[shape]


def world_bulk_of(scene: Hierarchy, number: int) -> Floats:
    """A box around `bulk_of` an object; NaN if it has no shape."""
    shape = scene.shape_of(number)
    return (
        EMPTY
        if shape is None
        else transform_boxes(scene.world_from_object[[number]], bulk_of(shape)[None])[0]
    )


def bulk_of_scene(scene: Hierarchy, boxes: Floats, whole: Floats) -> Floats:
    """`whole` without the strays within objects, and without far objects of only a few points."""
    if is_empty(whole):
        return whole
    boxes, examined = boxes.copy(), set[int]()
    diagonals = np.nan_to_num(np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1))
    # Strays make an object large, so only the largest are looked at.
    while len(examined) < _MOST_EXAMINED and (number := int(diagonals.argmax())) not in examined:
        examined.add(number)
        shape = scene.shape_of(number)
        if shape is not None and diagonals[number] > 0 and bulk_of(shape) is not shape.bounds:
            boxes[number] = world_bulk_of(scene, number)
            diagonals[number] = diagonal_of(boxes[number])
    bulk = box_of(boxes.reshape(-1, 3))
    if len(specks := _specks(scene, boxes)):
        rest = box_of(np.delete(boxes, specks, axis=0).reshape(-1, 3))
        bulk = rest if 0 < _CLOUD_SHRINKING * diagonal_of(rest) < diagonal_of(bulk) else bulk
    return read_only(bulk) if 2 * diagonal_of(bulk) < diagonal_of(whole) else whole


def _specks(scene: Hierarchy, boxes: Floats) -> Ints:
    """The objects that are a single point, if there are only a few."""
    specks = np.flatnonzero((boxes[:, 0] == boxes[:, 1]).all(axis=1))
    return specks if len(specks) < _FEWEST else specks[:0]


def _bulk(mesh: Mesh) -> Floats:
    vertices = mesh.vertices if mesh.used_vertices is None else mesh.vertices[mesh.used_vertices]
    sample = vertices[:: max(len(vertices) // _SAMPLES, 1)]
    sample = np.sort(sample[np.isfinite(sample).all(axis=1)].astype(np.float64), axis=0)
    if len(sample) < _FEWEST:
        return mesh.bounds
    trimmed = max(int(_STRAY_SHARE * len(sample)), 1)
    core = sample[[trimmed, -1 - trimmed]]
    shrinking = _SURFACE_SHRINKING if len(mesh.triangles) or len(mesh.lines) else _CLOUD_SHRINKING
    if not 0 < shrinking * (size := diagonal_of(core)) < diagonal_of(mesh.bounds):
        return mesh.bounds
    is_near = np.ones(len(vertices), bool)
    for axis in range(3):
        is_near &= (vertices[:, axis] >= core[0, axis] - size / 2) & (
            vertices[:, axis] <= core[1, axis] + size / 2
        )
    return read_only(box_of(vertices.compress(is_near, axis=0)))
