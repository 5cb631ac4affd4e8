"""How much a frame may draw, learnt from how long the last ones took."""

import math

from viewer.drawing.batching.draw_calls import SLICE_ELEMENTS

_FRAME_SECONDS = 0.019
"""Of the 33 ms of a frame at 30 a second; panels and the swap take the rest."""
_SHRINKS = (1, 1.5, 2, 3, 4, 6)
_FEWEST_ELEMENTS = (50_000, 35_000, 20_000, 12_000, 8_000, 4_000)
"""Rather than draw fewer than this, a frame takes the next shrink: blur is kinder than a broken shape."""
_SLICE_SHARE = 0.45
"""Of the budget. Nearly two slices can come between pauses, and a card is to finish them within a frame."""
_MOST_EXTRAPOLATION = 4
"""Elements that are hidden or out of view are quick, and say little about the others."""


class Pacing:
    def __init__(self, software: bool) -> None:
        self._software = software
        self.budget = 60_000.0 if software else 4_000_000.0
        """The triangles, lines and points of a frame while the camera moves."""
        self._ceiling = math.inf
        """The budget that the last slow frames called for."""
        self._rung = 0
        self._slow_frames = self._quick_frames = self._slow_slices = 0

    @property
    def shrink(self) -> float:
        """A moving picture has this many times fewer pixels each way."""
        return _SHRINKS[self._rung]

    @property
    def slice_elements(self) -> int:
        """How much of a picture at rest is drawn before input is looked at again."""
        return SLICE_ELEMENTS if self._software else max(int(_SLICE_SHARE * self.budget), SLICE_ELEMENTS)

    def learn(self, seconds: float, elements: int, simplified: bool = False) -> None:
        """From a frame while the camera moves. `simplified` says that the budget made it use LODs."""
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
            self.budget = self._ceiling = max(wanted, min(self.budget, _FEWEST_ELEMENTS[self._rung]))
        elif ratio > 1.1 and (elements > self.budget / 5 or self.budget < _FEWEST_ELEMENTS[0]):
            self.budget *= min(ratio, 1.1) if ratio < 3 else 2
        elif ratio > 2 and simplified:
            # The next finer level may be many times as large. Only trying it tells whether it fits.
            self.budget = max(self.budget, min(2 * self.budget, self._ceiling))
        if self._quick_frames > 8 and self._rung:
            self._rung, self._quick_frames = self._rung - 1, 0

    def learn_at_rest(self, seconds: float, elements: int) -> None:
        """From one slice of a full-detail picture, so that the budget is right before the camera moves."""
        fitting = elements * min(_FRAME_SECONDS / max(seconds, 1e-4), _MOST_EXTRAPOLATION)
        if elements >= self.slice_elements / 2:
            self._slow_slices = self._slow_slices + 1 if seconds > _FRAME_SECONDS else 0
        if self._slow_slices > 1:
            self.budget = self._ceiling = max(fitting, self.budget / 4, _FEWEST_ELEMENTS[-1])
            self._slow_slices = 0
        else:
            self.budget = max(self.budget, fitting)
