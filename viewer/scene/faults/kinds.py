"""The kinds of fault, under the names that JSON, Python and the command line share."""

from typing import NamedTuple


class FaultKind(NamedTuple):
    label: str
    meaning: str
    color: tuple[float, float, float]
    """sRGB. It is far from the orange of a selection and the pale blue of a hover."""


FAULT_KINDS = {
    "open": FaultKind("Open", "Has an edge that no other face shares", (1.0, 0.16, 0.2)),
    "flipped": FaultKind(
        "Flipped", "Faces into its solid, or against most of its open surface", (0.25, 0.33, 1.0)
    ),
    "duplicate": FaultKind("Duplicate", "Repeats an earlier face, in either winding", (0.1, 0.8, 0.25)),
    "non_manifold": FaultKind("Non-manifold", "Has an edge that three or more faces share", (1.0, 0.2, 0.9)),
    "degenerate": FaultKind("Degenerate", "Has no area, or a corner that is not a number", (1.0, 0.92, 0.1)),
    "flipped_uv": FaultKind("Flipped UV", "Shows its texture mirrored", (0.0, 0.72, 0.72)),
    "collapsed_uv": FaultKind(
        "Collapsed UV", "Has an area, but its UVs lie on a line or a point", (0.58, 0.3, 0.85)
    ),
}
