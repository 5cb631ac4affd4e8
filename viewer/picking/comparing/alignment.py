"""Laying a scan on its reference."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, as_vectors, read_only
from viewer.geometry.registration import fit_pairs
from viewer.geometry.transforms import IDENTITY, transform_points
from viewer.picking.comparing.icp import Fit, principal_starts, refine
from viewer.picking.comparing.models import PlacedModel, both_models, moved_transform
from viewer.picking.comparing.reference import Reference
from viewer.scene.scene_object import SceneObject

_STAGES = ((2_000, 80), (20_000, 12), (200_000, 3))
"""Points and most steps. The last stage leaves an error of about a hundredth of the noise."""
_TRIAL_POINTS, _TRIAL_STEPS = 300, 12
_NEAR = 0.02
"""Poses are scored by their mean distance, with each distance capped at this share of the scan's size."""


@dataclass(frozen=True, eq=False)
class Alignment:
    transform: Floats
    """The 4x4 matrix that took the scan's world points to where they are now."""
    rms: float
    """Of the distances within the overlap."""
    overlap: float
    """The share of the scan that lies on the reference."""
    loose_motions: int
    """How many ways the scan can slide or turn and fit as well: 3 on a plane, 2 on a cylinder."""
    residuals: Floats
    """The distance that is left within each pair."""

    @property
    def determined(self) -> bool:
        return self.loose_motions == 0

    @property
    def scale(self) -> float:
        return float(np.cbrt(np.linalg.det(self.transform[:3, :3])))

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("rms", "overlap", "scale", "determined")}
        return {"transform": self.transform.tolist(), **figures, "residuals": self.residuals.tolist()}


def align(
    scan: SceneObject,
    reference: SceneObject,
    pairs: ArrayLike | None = None,
    *,
    scale: bool = False,
    best_fit: bool = True,
) -> Alignment:
    """Move `scan` onto `reference`. `pairs` (n, 2, 3) holds world points: one on the scan, and its match."""
    alignment = find_alignment(*both_models(scan, reference), pairs, scale=scale, best_fit=best_fit)
    scan.transform = moved_transform(scan.scene, scan.id, alignment.transform)
    return alignment


def find_alignment(
    scan: PlacedModel, model: PlacedModel, pairs: ArrayLike | None, *, scale: bool, best_fit: bool
) -> Alignment:
    ends = np.empty((0, 2, 3)) if pairs is None else _as_pairs(pairs)
    if not (best_fit or len(ends)):
        raise ValueError("with best_fit off, pairs must be given")
    fit = Fit(fit_pairs(ends[:, 0], ends[:, 1], scale) if len(ends) else IDENTITY)
    reference, points = Reference(model), scan.samples(_STAGES[-1][0])
    if len(points) < 3:
        raise ValueError("the scan has fewer than three finite points")
    if best_fit:
        fit = refine(reference, points[: _STAGES[0][0]], fit, scale, _STAGES[0][1])
        if not len(ends):
            fit = _best_of_all_starts(reference, model, points[: _STAGES[0][0]], fit, scale)
        for (before, _), (count, steps) in pairwise(_STAGES):
            if len(points) > before:
                fit = refine(reference, points[:count], fit, scale, steps)
    else:
        fit = replace(refine(reference, points[: _STAGES[1][0]], fit, scale, 0), loose_motions=0)
    residuals = np.linalg.norm(transform_points(fit.transform, ends[:, 0]) - ends[:, 1], axis=1)
    return Alignment(read_only(fit.transform.copy()), fit.rms, fit.overlap, fit.loose_motions, residuals)


def _best_of_all_starts(
    reference: Reference, model: PlacedModel, points: Floats, near: Fit, scale: bool
) -> Fit:
    """The fit from where the scan stands is kept unless another is clearly better: parts can be symmetric."""

    def score(fit: Fit, count: int | None = None) -> float:
        moved = transform_points(fit.transform, points[:count])
        cap = _NEAR * float(np.linalg.norm(np.ptp(np.percentile(moved, [2, 98], axis=0), axis=0))) + 1e-300
        return float(np.minimum(reference.match(moved, cap).distances / cap, 1).mean())

    target = model.samples(len(points))
    if (to_beat := score(near)) < 0.1 or len(target) < 3:
        return near
    starts = principal_starts(points, target, scale)
    trials = [refine(reference, points[:_TRIAL_POINTS], Fit(start), False, _TRIAL_STEPS) for start in starts]
    promising = sorted(trials, key=lambda fit: score(fit, _TRIAL_POINTS))[:3]
    fits = [refine(reference, points, Fit(fit.transform), scale, _STAGES[0][1]) for fit in promising]
    best = min(fits, key=score)
    return best if score(best) < 0.7 * to_beat else near


def _as_pairs(pairs: ArrayLike) -> Floats:
    ends = as_vectors(pairs, "pairs", finite=True).astype(np.float64)
    if ends.ndim != 3 or ends.shape[1] != 2:
        raise ValueError(
            f"pairs must have shape (n, 2, 3): a point on the scan and its match, not {ends.shape}"
        )
    return ends
