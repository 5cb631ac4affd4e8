"""A part of a map with its UV layout over it, as pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Size
from viewer.geometry.runs import ranges
from viewer.scene.shapes.material import SCALAR_MAPS, MapName, Texture

_MOST_SAMPLES = 2_000_000
"""Along all edges together. Past it they are dotted, as they crowd anyway."""
_MOST_TAPS = 4
"""Of a pixel, along each axis."""
_CHECK_PIXELS = 8


class InsetPicture(NamedTuple):
    pixels: NDArray[np.uint8]
    box: Floats
    """What it shows: the top left and the bottom right (2, 2), where the image runs from 0 to 1."""


def inset_picture(
    name: MapName, texture: Texture, shows_alpha: bool, layout: Floats | None, box: Floats, size: Size
) -> InsetPicture:
    colors = _resampled(name, texture, shows_alpha, box, size)
    if layout is not None:
        edges = _edge_mask(layout, box, size)
        # Edges fade where they crowd, and are dark or pale as the image under them needs.
        strength = np.interp(edges.mean(), (0.1, 0.4), (0.55, 0.18))
        under = colors[edges]
        colors[edges] = under + strength * (
            np.where(under @ (0.3, 0.55, 0.15) > 130, 0, 255)[:, None] - under
        )
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    pixels[..., :3] = np.rint(colors)
    return InsetPicture(pixels, box)


def _resampled(name: MapName, texture: Texture, shows_alpha: bool, box: Floats, size: Size) -> Floats:
    """The mean of the nearest texels at several places in each pixel, so that enlarged texels stay square."""
    height, width = texture.pixels.shape[:2]
    samples = int(np.clip((box[1, 0] - box[0, 0]) * width / size[0], 2, _MOST_TAPS))
    columns, rows = (
        (np.linspace(low, high, 2 * samples * count + 1)[1::2] * texels).astype(np.intp).clip(0, texels - 1)
        for low, high, count, texels in zip(*box, size, (width, height), strict=True)
    )
    texels = np.zeros((size[1], size[0], 4), np.float32)
    for down, across in np.ndindex(samples, samples):
        texels += texture.pixels.take(rows[down::samples], axis=0).take(columns[across::samples], axis=1)
    texels /= samples**2
    colors = texels[..., [texture.channel] * 3 if name in SCALAR_MAPS else [0, 1, 2]]
    if not shows_alpha:
        return colors
    checks = np.where((np.indices(colors.shape[:2]) // _CHECK_PIXELS).sum(axis=0) % 2, 110, 150)[..., None]
    return checks + (colors - checks) * (texels[..., 3:] / 255)


def _edge_mask(layout: Floats, box: Floats, size: Size) -> NDArray[np.bool_]:
    low, high, frame = layout.min(axis=1), layout.max(axis=1), box.astype(np.float32)[..., None]
    scale, extent = (size / (box[1] - box[0]))[:, None], np.array(size)[:, None]
    seen = ((high >= frame[0]) & (low <= frame[1])).all(axis=0)
    is_dot = ((high - low) * scale.astype(np.float32) < 1.5).all(axis=0)
    mask = np.zeros(size[::-1], bool)

    def plot(points: Floats) -> None:
        columns, rows = points.astype(np.int32).clip(0, extent - 1)
        mask[rows, columns] = True

    plot((layout[:, 0].compress(seen & is_dot, axis=1) - frame[0]) * scale.astype(np.float32))
    corners = (layout.compress(seen & ~is_dot, axis=2) - box[0, :, None, None]) * scale[..., None]
    starts, steps = corners.reshape(2, -1), (np.roll(corners, -1, axis=1) - corners).reshape(2, -1)
    starts, steps = _clipped(starts, steps, extent)
    lengths = np.abs(steps).max(axis=0, initial=0)
    counts = (lengths * min(_MOST_SAMPLES / (lengths.sum() + 1), 1)).astype(np.int64) + 1
    along = ranges(np.zeros_like(counts), counts) + 0.5
    plot(starts.repeat(counts, axis=1) + along * (steps / counts).repeat(counts, axis=1))
    return mask


def _clipped(starts: Floats, steps: Floats, extent: Floats) -> tuple[Floats, Floats]:
    """The parts of lines (2, n) that lie in the picture (Liang and Barsky 1984)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        near, far = -starts / steps, (extent - starts) / steps
    enter = np.fmin(near, far).max(axis=0, initial=0)
    leave = np.fmax(near, far).min(axis=0, initial=1)
    kept = enter < leave
    return starts[:, kept] + enter[kept] * steps[:, kept], (leave[kept] - enter[kept]) * steps[:, kept]
