"""The values of the measurements on display, kept up to date without delaying a frame."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from viewer import progress
from viewer.editor.features.background import Background
from viewer.editor.features.solids import is_large
from viewer.editor.state.cached import Cached
from viewer.editor.state.jobs import Jobs
from viewer.picking.measuring.measurements import KINDS, measure
from viewer.picking.measuring.reading import Reading
from viewer.scene.annotations.types import Measurement
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

PENDING = Reading(problem="Measuring…", marks=[])
_PATIENCE = 0.02
_MOST_IN_A_FRAME = 100


class _Known(NamedTuple):
    measurement: Measurement
    reading: Reading
    scene_state: object


class Readings:
    """Fits, paths and great numbers are measured in a job, and keep their last values meanwhile."""

    def __init__(self) -> None:
        self._known: dict[int, _Known] = {}
        """By the identity of the measurement, as hashing thousands of them would take a frame."""
        self._background: Background[dict[int, _Known]] = Background(_PATIENCE)
        self._taken: object = None
        self._lacking: Cached[list[Measurement]] = Cached()
        self._listed: Cached[list[Reading]] = Cached()
        self._arrivals = 0

    def of(self, picker: "Picker", jobs: Jobs, shown: tuple[Measurement, ...]) -> list[Reading]:
        state = picker, picker.scene.journal.revision
        key = state, _Same(shown)
        if lacking := self._lacking.get(key, partial(self._measure_the_quick, picker, state, shown)):
            self._background.is_ready(jobs, (_Same(lacking),), partial(_measured, picker, state, lacking))
        self._take_arrived(state)
        return self._listed.get((key, self._arrivals), partial(self._list, shown))

    def _measure_the_quick(
        self, picker: "Picker", state: object, shown: tuple[Measurement, ...]
    ) -> list[Measurement]:
        """Returns those that are left for a job."""
        known = self._known = {id(each): self._known[id(each)] for each in shown if id(each) in self._known}
        stale = [each for each in shown if id(each) not in known or known[id(each)].scene_state != state]
        if len(stale) > _MOST_IN_A_FRAME:
            return stale
        known |= _measured(picker, state, (each for each in stale if not is_slow(each, picker.scene)))
        return [each for each in stale if is_slow(each, picker.scene)]

    def _take_arrived(self, state: object) -> None:
        if (arrived := self._background.last) is not self._taken:
            self._taken, self._arrivals = arrived, self._arrivals + 1
            # A job that began before the last change must not replace what was measured since.
            current = {number: each for number, each in self._known.items() if each.scene_state == state}
            self._known |= (arrived or {}) | current

    def _list(self, shown: tuple[Measurement, ...]) -> list[Reading]:
        return [known.reading if (known := self._known.get(id(each))) else PENDING for each in shown]


class _Same:
    """Compares by identity."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other._value is self._value


def is_slow(measurement: Measurement, scene: Scene | None = None) -> bool:
    if measurement.operands or KINDS[measurement.kind].is_slow:
        return True
    looks_inside = measurement.kind in ("distance", "thickness")
    return (
        looks_inside
        and scene is not None
        and any(is_large(scene, each.object_id) for each in measurement.anchors)
    )


def _measured(picker: "Picker", state: object, measurements: Iterable[Measurement]) -> dict[int, _Known]:
    found = {}
    for each in measurements:
        progress.report("Measuring", None)
        found[id(each)] = _Known(each, measure(picker, each), state)
    return found
