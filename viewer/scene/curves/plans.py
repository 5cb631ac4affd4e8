"""What a curve is apart from its points. A scene keeps its curves among its measurements."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from viewer.scene.annotations.types import Anchor, Measurement, MeasurementKind

USUAL_SEMILANDMARKS = 10
MOST_SEMILANDMARKS = 10_000


class _MayBeCurve(Protocol):
    """A measurement, in a scene or in a file."""

    @property
    def kind(self) -> MeasurementKind: ...

    @property
    def name(self) -> str: ...

    @property
    def semilandmarks(self) -> int: ...


@dataclass(frozen=True)
class CurvePlan:
    name: str
    closed: bool = False
    semilandmarks: int = USUAL_SEMILANDMARKS

    def __post_init__(self) -> None:
        if not 2 <= operator.index(self.semilandmarks) <= MOST_SEMILANDMARKS:
            raise ValueError(
                f'the curve "{self.name}" must have from 2 to {MOST_SEMILANDMARKS:,} semilandmarks'
            )

    @classmethod
    def of(cls, measurement: "_MayBeCurve") -> "CurvePlan | None":
        if measurement.kind not in ("curve", "closed_curve"):
            return None
        count = measurement.semilandmarks or USUAL_SEMILANDMARKS
        return cls(measurement.name or "curve", measurement.kind == "closed_curve", count)

    @property
    def names(self) -> list[str]:
        """Of its semilandmarks."""
        return [f"{self.name} {number}" for number in range(1, self.semilandmarks + 1)]

    def through(self, anchors: Iterable[Anchor]) -> Measurement:
        kind: MeasurementKind = "closed_curve" if self.closed else "curve"
        return Measurement(kind, tuple(anchors), self.name, semilandmarks=int(self.semilandmarks))


def fewest_points(closed: bool) -> int:
    return 3 if closed else 2


def drawn_curves(measurements: Iterable[Measurement]) -> dict[str, Measurement]:
    """By name, those that have points enough."""
    pairs = ((CurvePlan.of(each), each) for each in measurements)
    return {
        plan.name: each for plan, each in pairs if plan and len(each.anchors) >= fewest_points(plan.closed)
    }


def curves_in(measurements: Iterable[Measurement]) -> dict[int, CurvePlan]:
    """By their rows."""
    return {row: plan for row, each in enumerate(measurements) if (plan := CurvePlan.of(each))}
