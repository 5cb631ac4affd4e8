"""The creases of some objects as batches of lines. This needs no OpenGL, and is safe in any thread."""

from typing import NamedTuple

import numpy as np

from viewer.drawing.batching.batches import BatchSet, batches_of
from viewer.drawing.creases.finding import find_creases, known_creases
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.arrays import NO_INDICES
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import VACANT, Shape
from viewer.scene.shapes.topology import Topology
from viewer.scene.style import Style


class CreaseBatches(NamedTuple):
    batch_set: BatchSet
    """Its `shapes` are the surfaces that the lines belong to, and None for the objects that it leaves out."""
    lengths: Floats
    """Of each object's lines, in its shape's unit ball."""


def batch_creases(surfaces: BatchSet, objects: Ints) -> CreaseBatches:
    """`objects` must be in rising order."""
    places: dict[Shape, int] = {}
    shape_ids = np.array(
        [places.setdefault(shape, len(places)) for shape in surfaces.shapes[objects]], np.int64
    )
    find_creases(shape for shape in places if isinstance(shape, Mesh))
    lines = [_lines_of(shape) for shape in places]
    batches, _ = batches_of(objects, shape_ids, lines, Style())
    covered, lengths = np.empty(len(surfaces.shapes), object), np.zeros(len(surfaces.shapes))
    covered[objects] = surfaces.shapes[objects]
    lengths[objects] = np.array([_length_of(each) for each in lines])[shape_ids] / surfaces.frames[objects, 3]
    return CreaseBatches(BatchSet(batches, covered, surfaces.frames), lengths)


def _lines_of(shape: Shape) -> Mesh:
    """With the surface's own vertices and bounds, so that the object's row of the instance table fits."""
    if not isinstance(shape, Mesh) or (segments := known_creases(shape)) is None or not len(segments):
        return VACANT
    topology = Topology(NO_INDICES[(3,)], segments, NO_INDICES[()])
    return Mesh.unchecked(shape.vertices, topology, {}, bounds=shape.bounds)


def _length_of(lines: Mesh) -> float:
    ends = lines.vertices[lines.lines].astype(np.float64)
    return float(np.hypot.reduce(ends[:, 1] - ends[:, 0], axis=1).sum())
