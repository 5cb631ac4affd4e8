"""Looking at what a reader gave."""

import io

import numpy as np
from PIL import Image

from viewer.geometry.transforms import transform_points


def world_vertices(item):
    return transform_points(item.world_from_object, item.shape.vertices)


def at_corners(mesh, attribute):
    """An attribute's value at each corner of each triangle."""
    return attribute.values[mesh.triangles if attribute.indices is None else attribute.indices]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()
