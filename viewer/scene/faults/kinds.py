"""The kinds of fault, under the names that JSON, Python and the command line share."""

from typing import NamedTuple


class FaultKind(NamedTuple):
    label: str
    meaning: str


FAULT_KINDS = {
    "open": FaultKind("Open", "Has an edge that no other face shares"),
    "flipped": FaultKind("Flipped", "Faces into its solid, or against most of its open surface"),
    "duplicate": FaultKind("Duplicate", "Repeats an earlier face, in either winding"),
    "non_manifold": FaultKind("Non-manifold", "Has an edge that three or more faces share"),
    "degenerate": FaultKind("Degenerate", "Has no area, or a corner that is not a number"),
    "flipped_uv": FaultKind("Flipped UV", "Shows its texture mirrored"),
    "collapsed_uv": FaultKind("Collapsed UV", "Has an area, but its UVs lie on a line or a point"),
}
