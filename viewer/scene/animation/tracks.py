"""Keyframes, sampled as appendix C of the glTF 2.0 specification defines."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.quaternions import normalized, slerp

Interpolation: TypeAlias = Literal["STEP", "LINEAR", "CUBICSPLINE"]
AnimatedProperty: TypeAlias = Literal["translation", "rotation", "scale", "weights"]


class Track(NamedTuple):
    node: int
    """The object's number in its file."""
    times: Floats
    """(k,), in order."""
    values: Floats
    """(k, w). A cubic spline has (k, 3, w): each key's in-tangent, value and out-tangent."""


class TrackSet:
    """Tracks of one property, interpolation and width, end to end so that they are sampled all at once."""

    def __init__(self, animated: AnimatedProperty, interpolation: Interpolation, tracks: Sequence[Track]):
        self.animated, self._interpolation = animated, interpolation
        self.nodes = np.array([track.node for track in tracks])
        counts = np.array([len(track.times) for track in tracks])
        self._lasts = np.cumsum(counts) - 1
        self._firsts = self._lasts - counts + 1
        self._values = np.concatenate([track.values for track in tracks])
        # Complex numbers sort by their real part first, so one search finds each track's own key.
        times = np.concatenate([track.times for track in tracks], dtype=np.float64)
        self._keys = np.repeat(np.arange(len(tracks)), counts) + 1j * times

    @property
    def end(self) -> float:
        """The time of the last key."""
        return float(self._keys.imag[self._lasts].max())

    def sample(self, seconds: float) -> Floats:
        """(n, w). Before its first key and after its last, a track holds that key's value."""
        # A file's 0.1 is a float32 slightly above the caller's, and a step at that key is meant to be taken.
        reached = max(seconds, float(np.float32(min(seconds, self.end))))
        found = np.searchsorted(self._keys, np.arange(len(self.nodes)) + 1j * reached, "right") - 1
        before, after = np.maximum(found, self._firsts), np.minimum(found + 1, self._lasts)
        start, times = self._keys.imag[before], self._keys.imag
        span = times[after] - start
        t = np.divide(seconds - start, span, out=np.zeros(len(span)), where=span > 0).clip(0, 1)[:, None]
        a, b = (self._values[keys].astype(np.float64) for keys in (before, after))
        is_rotation = self.animated == "rotation"
        if self._interpolation == "STEP":
            values = a
        elif self._interpolation == "LINEAR":
            values = slerp(normalized(a), normalized(b), t) if is_rotation else a + t * (b - a)
        else:
            values = _hermite(a[:, 1], span[:, None] * a[:, 2], b[:, 1], span[:, None] * b[:, 0], t)
        return normalized(values) if is_rotation else values


def _hermite(start: Floats, start_tangent: Floats, end: Floats, end_tangent: Floats, t: Floats) -> Floats:
    square, cube = t * t, t * t * t
    return (
        (2 * cube - 3 * square + 1) * start
        + (cube - 2 * square + t) * start_tangent
        + (3 * square - 2 * cube) * end
        + (cube - square) * end_tangent
    )
