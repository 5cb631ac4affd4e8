"""How much a frame may draw while the camera moves, learnt from how long the last ones took."""

_FRAME_SECONDS = 0.022
"""Of the 33 ms of a frame at 30 a second; panels and the swap take the rest."""
_FEWEST_ELEMENTS = 8_000
_ENOUGH_ELEMENTS = 25_000
_MOST_SHRINK = 6


class Pacing:
    def __init__(self, software: bool) -> None:
        self.budget = 60_000.0 if software else 4_000_000.0
        """Triangles, lines and points."""
        self.shrink = 1
        """A moving picture has this many times fewer pixels each way."""
        self._slow_frames = self._quick_frames = 0

    def learn(self, seconds: float, elements: int) -> None:
        ratio = _FRAME_SECONDS / max(seconds, 1e-4)
        self._slow_frames = self._slow_frames + 1 if ratio < 0.9 else 0
        spare = ratio > 0.8 * (self.shrink / max(self.shrink - 1, 1)) ** 2
        self._quick_frames = self._quick_frames + 1 if spare else 0
        if ratio > 1.1 and elements > self.budget / 5:
            self.budget *= min(ratio, 1.1) if ratio < 3 else 2
        # One slow frame may be a shader being compiled.
        elif self._slow_frames > 1:
            if min(self.budget, elements) <= _ENOUGH_ELEMENTS and self._slow_frames > 2 and ratio < 0.8:
                self.shrink, self._slow_frames = min(self.shrink + 1, _MOST_SHRINK), 0
            elif elements > _FEWEST_ELEMENTS:
                self.budget = max(min(self.budget, elements) * max(0.95 * ratio, 0.25), _FEWEST_ELEMENTS)
        if self._quick_frames > 8 and self.shrink > 1:
            self.shrink, self._quick_frames = self.shrink - 1, 0
