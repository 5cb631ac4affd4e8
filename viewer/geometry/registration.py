"""The motion that best lays points on other points, or on planes."""

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Floats
from viewer.geometry.componentwise import cross, dot
from viewer.geometry.transforms import rotation, translation

_ON_A_LINE = 1e-6
"""Points are on one line if they are this much thinner than they are long."""
_UNSOLVED = 1e-7
"""A motion with a constraint below this is left out of a step, so that a scan does not drift along it."""
_BLOCK = 2048
"""Points at a time, whose terms stay in the cache."""


class PlaneStep(Struct, frozen=True):
    transform: Floats
    travel: float
    """The RMS distance that it moves the points."""
    constraints: Floats
    """For each principal motion, the share of its squared displacement that runs along the normals."""


def fit_pairs(source: Floats, target: Floats, scale: bool = False) -> Floats:
    """Umeyama 1991, "Least-Squares Estimation of Transformation Parameters Between Two Point Patterns"."""
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    source, target = source - source_centre, target - target_centre
    spreads = [np.linalg.svd(points, compute_uv=False) for points in (source, target)]
    if len(source) < 3 or any(each[1] <= _ON_A_LINE * each[0] for each in spreads):
        raise ValueError("aligning takes three or more pairs of points that do not lie on one line")
    left, strengths, right = np.linalg.svd(target.T @ source)
    signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])  # Never a mirror image.
    matrix = np.eye(4)
    matrix[:3, :3] = (left * signs) @ right * (strengths @ signs / np.sum(source**2) if scale else 1)
    return translation(target_centre) @ matrix @ translation(-source_centre)


def fit_planes(points: Floats, normals: Floats, gaps: Floats, weights: Floats, scale: bool) -> PlaneStep:
    """One Gauss-Newton step that moves each point by -gap along its normal (Chen and Medioni 1992).

    The motions are ranked as in Gelfand et al. 2003, "Geometrically Stable Sampling for the ICP Algorithm",
    but against how far each moves the points, so that a long, thin part is not taken for a loose one.
    """
    weights = weights / weights.sum()
    centre = weights @ points
    count, products = 7 if scale else 6, np.zeros((11, 11))
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        arms, along = list((points[block] - centre).T), list(normals[block].T)
        # The Jacobian's seven columns, the residual, and the arms.
        terms = np.array([*cross(arms, along), *along, dot(arms, along), -gaps[block], *arms])
        products += (terms * weights[block]) @ terms.T
    hessian, gradient, spread = products[:count, :count], products[:count, 7], products[8:, 8:]
    size = np.trace(spread)
    displacement = np.eye(count)
    displacement[:3, :3] = (size * (1 + 1e-12) + 1e-300) * np.eye(3) - spread
    displacement[6:, 6:] = size + 1e-300
    to_motion = np.linalg.inv(np.linalg.cholesky(displacement)).T
    constraints, motions = np.linalg.eigh(to_motion.T @ hessian @ to_motion)
    pulls = motions.T @ to_motion.T @ gradient
    amounts = np.divide(pulls, constraints, out=np.zeros(count), where=constraints > _UNSOLVED)
    motion = to_motion @ motions @ amounts
    angle = float(np.linalg.norm(motion[:3]))
    linear = rotation(motion[:3], np.degrees(angle)) if angle else np.eye(4)
    linear[:3, :3] *= np.exp(motion[6:].sum())
    transform = translation(centre + motion[3:6]) @ linear @ translation(-centre)
    return PlaneStep(transform, float(np.linalg.norm(amounts)), constraints)
