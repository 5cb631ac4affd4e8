"""Laying a scan on its reference."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, as_vectors, read_only
from viewer.geometry.registration import fit_pairs
from viewer.geometry.transforms import IDENTITY, transform_points
from viewer.picking.comparing.deviation import refresh_deviation
from viewer.picking.comparing.icp import Fit, refine
from viewer.picking.comparing.models import PlacedModel, both_models, moved_transform
from viewer.picking.comparing.pose_search import GOOD_MISFIT, median_radius, misfits, search_poses
from viewer.picking.comparing.reference import Reference
from viewer.scene.objects.scene_object import SceneObject

_STAGES = ((2_000, 80), (20_000, 12), (100_000, 3), (600_000, 1))
"""Points and most steps. The last stage leaves an error of about a hundredth of the noise."""
_POOR = 0.02
"""A fit is poor if its RMS is above this share of the scan's radius, as no scanner is that noisy."""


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
    poor: bool
    """Whether the two lie so far apart that the pose is likely wrong, or the shapes differ."""

    @property
    def determined(self) -> bool:
        return self.loose_motions == 0

    @property
    def scale(self) -> float:
        return float(np.cbrt(np.linalg.det(self.transform[:3, :3])))

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("rms", "overlap", "scale", "determined", "poor")}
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
    refresh_deviation(scan.scene)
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
        fit = structs.replace(refine(reference, points[: _STAGES[1][0]], fit, scale, 0), loose_motions=0)
    residuals = np.linalg.norm(transform_points(fit.transform, ends[:, 0]) - ends[:, 1], axis=1)
    moved = transform_points(fit.transform, points[: _STAGES[0][0]])
    is_poor = not fit.rms <= _POOR * median_radius(moved)
    transform = read_only(fit.transform.copy())
    return Alignment(transform, fit.rms, fit.overlap, fit.loose_motions, residuals, is_poor)


def _best_of_all_starts(
    reference: Reference, model: PlacedModel, points: Floats, near: Fit, scale: bool
) -> Fit:
    """The fit from where the scan stands is kept unless another is clearly better: parts can be symmetric."""

    def misfit(fit: Fit) -> float:
        return float(misfits(reference, transform_points(fit.transform, points)[None])[0])

    if (to_beat := misfit(near)) < GOOD_MISFIT or len(target := model.samples(len(points), by_area=True)) < 3:
        return near
    poses = search_poses(reference, points, target, scale)
    best = min((refine(reference, points, Fit(pose), scale, _STAGES[0][1]) for pose in poses), key=misfit)
    return best if misfit(best) < 0.7 * to_beat else near


def _as_pairs(pairs: ArrayLike) -> Floats:
    ends = as_vectors(pairs, "pairs", finite=True).astype(np.float64)
    if ends.ndim != 3 or ends.shape[1] != 2:
        raise ValueError(
            f"pairs must have shape (n, 2, 3): a point on the scan and its match, not {ends.shape}"
        )
    return ends
