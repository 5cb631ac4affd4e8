"""The depths between which a camera draws and picks."""

import numpy as np

from viewer.geometry.bounds import diagonal_of
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene

LEAST_DEPTH = 2.0**-21
"""Of an object's size. Any closer, the rounding to float32 decides whether its surface is drawn."""


def depth_range(scene: Scene, camera: Camera) -> tuple[float, float]:
    """Near and far. The near plane comes only as close as the smallest object about the eye can be drawn."""
    near, far = camera.depth_range(scene.bounds)
    least = LEAST_DEPTH * diagonal_of(scene.bounds)
    if camera.ortho_height is not None or not near < least:
        return near, far
    lows, highs = scene.boxes.transpose(1, 0, 2)
    gaps = np.maximum(lows - camera.eye, camera.eye - highs).max(axis=1)
    close = gaps <= 4 * max(least, camera.distance)
    sizes = np.linalg.norm(highs[close] - lows[close], axis=1)
    return max(near, LEAST_DEPTH * float(sizes.min())) if len(sizes) else near, far
