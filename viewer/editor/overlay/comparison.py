"""The results of aligning and comparing, as text."""

import math
from typing import TYPE_CHECKING

from viewer.editor.overlay.readout import Scale
from viewer.picking.comparing.deviation import Comparison

if TYPE_CHECKING:
    from viewer.picking.comparing.alignment import Alignment


def alignment_rows(alignment: "Alignment", scale: Scale) -> list[tuple[str, str]]:
    rows = [("RMS", scale.length(alignment.rms)), ("Overlap", f"{alignment.overlap:.1%}")]
    return [*rows, ("Scale", f"{alignment.scale:.6g}")] if abs(alignment.scale - 1) > 1e-9 else rows


def doubt_about(alignment: "Alignment") -> str | None:
    count = alignment.loose_motions
    if alignment.poor:
        return "The fit is poor: the pose is wrong, or the shapes differ. Pairs of points can set the pose."
    if not count:
        return None
    return f"Not determined: the scan can slide or turn in {count} way{'s' * (count > 1)} and fit as well."


def deviation_text(value: float, worst: float, scale: Scale) -> str:
    """With the decimals that give `worst` four digits, so that a column of figures can be compared."""
    size = abs(worst) * scale.factor
    if not 1e-6 < size < 1e6:
        return scale.length(value)
    decimals = max(3 - math.floor(math.log10(size)), 0)
    return f"{value * scale.factor:z.{decimals}f} {scale.unit or ''}".rstrip()


def comparison_rows(comparison: Comparison, scale: Scale) -> list[tuple[str, str]]:
    lengths = {
        "Mean": comparison.mean,
        "RMS": comparison.rms,
        "Min": comparison.minimum,
        "Max": comparison.maximum,
    }
    rows = [(label, deviation_text(value, comparison.worst, scale)) for label, value in lengths.items()]
    rows = rows if comparison.count else []
    if comparison.within is not None:
        # One point that fails must not round up to 100%.
        rows.append(("In tolerance", f"{min(comparison.within, 0.9999) if comparison.within < 1 else 1:.2%}"))
    rows.append(("Points", f"{comparison.count:,}"))
    return [*rows, ("No reference", f"{comparison.unmatched:,}")] if comparison.unmatched else rows
