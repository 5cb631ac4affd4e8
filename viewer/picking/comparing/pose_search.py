"""A rough pose for a scan that lies anywhere: ICP from many starts at once, with successive halving.

Each round runs a few steps on a few points, and only the best poses go on to the next (Jamieson and Talwalkar
2016, "Non-stochastic Best Arm Identification and Hyperparameter Optimization").
"""

from itertools import permutations, product

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.fitting.circles import principal_axes
from viewer.geometry.transforms import rotation
from viewer.picking.comparing.reference import Reference
from viewer.progress import report

_PRINCIPAL_STARTS, _MOST_STARTS = 25, 1024
"""The principal axes are first tried alone, which serves a whole scan."""
_ROUNDS = ((_MOST_STARTS, 48, 7), (160, 128, 10), (24, 400, 15))
"""Poses, points and steps."""
_SHAKES, _SHAKE = 24, 0.2
"""Copies of each of the best poses, and their spread as a share of the scan's radius."""
_DAMPING = 0.01
"""Levenberg's: it shortens a step along which the planes hardly hold the points."""
_NEAR = 0.05
"""Poses are scored by their mean distance, with each distance capped at this share of the scan's radius."""
GOOD_MISFIT = 0.1
"""A pose with a misfit below this is taken without a further search."""


def median_radius(points: Floats) -> Floats:
    """Of each set of points (..., n, 3): a size that strays do not change."""
    offsets = points - np.median(points, axis=-2, keepdims=True)
    return np.median(np.linalg.norm(offsets, axis=-1), axis=-1)


def misfits(reference: Reference, moved: Floats) -> Floats:
    """From 0 on the reference to 1 far from it, for points (poses, n, 3)."""
    caps = _NEAR * median_radius(moved)[:, None] + 1e-300
    distances = reference.match(moved.reshape(-1, 3), float(caps.max())).distances
    return np.minimum(distances.reshape(moved.shape[:2]) / caps, 1).mean(axis=1)


def search_poses(reference: Reference, points: Floats, target: Floats, scale: bool) -> Floats:
    """The best few (k, 4, 4), best first. `target` samples the reference evenly."""
    starts = _starts(points, target, scale, _MOST_STARTS)
    poses, least = _ranked(reference, starts[:_PRINCIPAL_STARTS], points[:128], 12)
    if least >= GOOD_MISFIT:
        poses = starts
        for count, sample, steps in _ROUNDS:
            poses, _ = _ranked(reference, poses[:count], points[:sample], steps)
    poses, _ = _ranked(reference, _shaken(poses[:3], points), points[:128], 10)
    return _ranked(reference, poses[:12], points[:400], 10)[0][:3]


def _ranked(reference: Reference, poses: Floats, points: Floats, steps: int) -> tuple[Floats, float]:
    """The poses after some steps, best first, and the least misfit."""
    for _ in range(steps):
        report("Searching for the pose")
        poses = _stepped(reference, poses, points)
    scores = misfits(reference, _moved(poses, points))
    return poses[np.argsort(scores, kind="stable")], float(scores.min())


def _shaken(poses: Floats, points: Floats) -> Floats:
    """The poses, and copies shifted at random: ICP does not get past the wrong side of a thin wall."""
    copies = np.repeat(poses, _SHAKES, axis=0)
    radius = median_radius(_moved(poses[:1], points))[0]
    copies[:, :3, 3] += np.random.default_rng(0).normal(0, _SHAKE * radius, (len(copies), 3))
    return np.concatenate([poses, copies])


def _starts(points: Floats, target: Floats, scale: bool, count: int) -> Floats:
    """No turn, the 24 that match the principal axes, and then those and any others at random places."""
    random = np.random.default_rng(0)
    (centre, spread, axes), (target_centre, target_spread, target_axes) = map(
        _frame_without_strays, (points, target)
    )
    orders = product(permutations(range(3)), product((1, -1), repeat=3))
    matched = np.array(
        [np.eye(3), *(target_axes @ (np.eye(3)[list(order)] * signs) @ axes.T for order, signs in orders)]
    )
    matched = matched[np.linalg.det(matched) > 0]
    turns = rotation(random.normal(size=(count, 3)), np.degrees(random.triangular(0, np.pi, np.pi, count)))[
        :, :3, :3
    ]
    turns[: count // 4] = matched[np.arange(count // 4) % len(matched)]
    factor = target_spread / spread if scale and spread else 1
    # The smaller a part of the reference the scan is, the farther their centroids can lie apart.
    reach = np.sqrt(np.clip(1 - (factor * spread / (target_spread + 1e-300)) ** 2, 0.05, 1))
    offsets = reach * (random.choice(target, count) - target_centre)
    offsets[: len(matched)] = 0
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, :3] = factor * turns
    poses[:, :3, 3] = target_centre + offsets - poses[:, :3, :3] @ centre
    return poses


def _frame_without_strays(points: Floats) -> tuple[Floats, float, Floats]:
    """The centre, the RMS distance from it, and the principal axes as columns."""
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    kept = points[distances <= 4 * np.median(distances)]
    mean, spreads, axes = principal_axes(kept)
    return mean, float(np.linalg.norm(spreads)), axes.T


def _moved(poses: Floats, points: Floats) -> Floats:
    return points @ poses[:, :3, :3].swapaxes(1, 2) + poses[:, None, :3, 3]


def _stepped(reference: Reference, poses: Floats, points: Floats) -> Floats:
    """One damped point-to-plane step for each pose, with Cauchy's weights."""
    moved = _moved(poses, points)
    matches = reference.match(moved.reshape(-1, 3))
    gaps, normals = matches.distances.reshape(moved.shape[:2]), matches.directions.reshape(moved.shape)
    weights = 1 / (1 + (gaps / (3 * gaps.mean(axis=1, keepdims=True) + 1e-300)) ** 2) / len(points)
    centres = moved.mean(axis=1)
    radius = float((moved[0] - centres[0]).std()) + 1e-300
    jacobian = np.concatenate([np.cross((moved - centres[:, None]) / radius, normals), normals], axis=2)
    weighted = (jacobian * weights[..., None]).swapaxes(1, 2)
    motions = np.linalg.solve(weighted @ jacobian + _DAMPING * np.eye(6), weighted @ -gaps[..., None])[..., 0]
    spins = motions[:, :3] / radius + 1e-100
    steps = rotation(spins, np.degrees(np.linalg.norm(spins, axis=1)))
    steps[:, :3, 3] = centres + motions[:, 3:] - (steps[:, :3, :3] @ centres[..., None])[..., 0]
    return steps @ poses
