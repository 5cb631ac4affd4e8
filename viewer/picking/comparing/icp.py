"""Iterative closest points, point to plane (Chen and Medioni 1992), robust to outliers and partial overlap.

Matches past an open border are dropped (Turk and Levoy 1994). The rest have Tukey's biweight, with a cut-off
that follows the fractional RMS distance (Phillips, Liu and Tomasi 2007, "Outlier Robust ICP for Minimizing
Fractional RMSD").
"""

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import box_of, diagonal_of
from viewer.geometry.registration import fit_planes
from viewer.geometry.transforms import transform_points
from viewer.picking.comparing.reference import Reference
from viewer.progress import report

_LEAST_OVERLAP = 0.2
_SHRINK = 0.6
"""The cut-off falls no faster than this a step, or faces that already fit would outvote those that do not."""
_SETTLED = 0.002
"""A step below this share of the cut-off ends the iteration."""
_EXACT = 1e-9
"""The least cut-off, as a share of the scan's size."""
_LOOSE = 0.004
"""A motion is not determined if the surface leans against it by under about 3.5 degrees RMS."""
_FEWEST_MATCHES = 6
_CUTOFF_SAMPLES = 50_000


class Fit(Struct, frozen=True):
    transform: Floats
    cutoff: float = np.inf
    rms: float = np.nan
    overlap: float = 0.0
    loose_motions: int = 0


def refine(reference: Reference, points: Floats, start: Fit, scale: bool, steps: int) -> Fit:
    """With no steps, it only measures `start`. The figures are of the pose before the last step."""
    fit, floor = start, _EXACT * diagonal_of(box_of(points)) + 1e-300
    cutoff = start.cutoff
    for _ in range(max(steps, 1)):
        report("Aligning")
        moved = transform_points(fit.transform, points)
        # Searching far for what will have no weight takes most of the time.
        matches = reference.match(moved, reach=4 * cutoff + reference.size * 0.01)
        is_covered = matches.is_covered
        if np.count_nonzero(is_covered) < _FEWEST_MATCHES:
            is_covered = np.isfinite(matches.distances)
        rows = slice(None) if is_covered.all() else is_covered
        distances = matches.distances[rows]
        if len(distances) < min(_FEWEST_MATCHES, len(points)):
            break
        wanted = max(_cutoff_of(distances), floor)
        if cutoff == np.inf and steps:
            cutoff = 4 * float(np.quantile(distances, 0.9))
        cutoff = max(wanted, _SHRINK * cutoff) if steps else wanted
        weights = np.maximum(1 - (distances / cutoff) ** 2, 0) ** 2
        step = fit_planes(moved[rows], matches.directions[rows], distances, weights, scale)
        inliers = distances[weights > 0]
        rms, loose = float(np.sqrt(np.mean(inliers**2))), int(np.count_nonzero(step.constraints < _LOOSE))
        transform = step.transform @ fit.transform if steps else fit.transform
        fit = Fit(transform, cutoff, rms, len(inliers) / len(points), loose)
        if cutoff == wanted and step.travel < _SETTLED * cutoff:
            break
    return fit


def _cutoff_of(distances: Floats) -> float:
    """Twice the largest inlier. Under Gaussian noise that is near Tukey's usual 4.7 standard deviations."""
    ordered = np.sort(distances[:: len(distances) // _CUTOFF_SAMPLES + 1])
    counts = np.arange(1, len(ordered) + 1)
    fractional = np.sqrt(np.cumsum(ordered**2) / counts) / (counts / len(ordered)) ** 3
    first = int(_LEAST_OVERLAP * len(ordered))
    return 2 * float(ordered[first + fractional[first:].argmin()])
