"""How much a frame may draw while the camera moves, learnt from how long the last ones took."""

_FRAME_SECONDS = 0.019
"""Of the 33 ms of a frame at 30 a second; panels and the swap take the rest."""
_SHRINKS = (1, 1.5, 2, 3, 4, 6)
_FEWEST_ELEMENTS = (50_000, 35_000, 20_000, 12_000, 8_000, 4_000)
"""Rather than draw fewer than this, a frame takes the next shrink: blur is kinder than a broken shape."""


class Pacing:
    def __init__(self, software: bool) -> None:
        self.budget = 60_000.0 if software else 4_000_000.0
        """Triangles, lines and points."""
        self._rung = 0
        self._slow_frames = self._quick_frames = 0

    @property
    def shrink(self) -> float:
        """A moving picture has this many times fewer pixels each way."""
        return _SHRINKS[self._rung]

    def learn(self, seconds: float, elements: int) -> None:
        ratio = _FRAME_SECONDS / max(seconds, 1e-4)
        self._slow_frames = self._slow_frames + 1 if ratio < 0.92 else 0
        self._quick_frames = self._quick_frames + 1 if ratio > 1.4 else 0
        if self._slow_frames > 1:  # one alone may be a shader being compiled
            wanted = min(self.budget, elements) * max(0.95 * ratio, 0.25)
            if min(self.budget, elements) <= _FEWEST_ELEMENTS[self._rung] and ratio < 0.85:
                self._rung, self._slow_frames = (
                    min(self._rung + 1, len(_SHRINKS) - 1),
                    1 if ratio < 0.5 else 0,
                )
            self.budget = max(wanted, min(self.budget, _FEWEST_ELEMENTS[self._rung]))
        elif ratio > 1.1 and (elements > self.budget / 5 or self.budget < _FEWEST_ELEMENTS[0]):
            self.budget *= min(ratio, 1.1) if ratio < 3 else 2
        if self._quick_frames > 8 and self._rung:
            self._rung, self._quick_frames = self._rung - 1, 0
