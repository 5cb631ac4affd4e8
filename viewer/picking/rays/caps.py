"""Rays against the caps of sections. A cap wins over a face in its place."""

from typing import Any

import numpy as np

from viewer.kernels.traverse.rays import ANY, DRAWN
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.hits.batch import FIRST_CAP, RawHits
from viewer.picking.hits.cap_points import OneCapPoint
from viewer.picking.hits.hit import Hit, found_hit, hit_of_point
from viewer.picking.hits.surface_points import RawHit
from viewer.picking.rays.batches import Rays, trace_many

_ROUNDING = 2.0**-46
"""Of the coordinates: how far apart two crossings of one plane may come out."""


def nearer_of(
    accelerator: Accelerator,
    surface: RawHit,
    origin: Any,
    direction: Any,
    t_min: float,
    t_max: float,
    ends: int,
) -> Hit | None:
    """The Hit on a ray's nearest cap, unless its nearest `surface` comes first."""
    assert accelerator.caps
    rounding = _rounding(accelerator)
    cap = accelerator.caps.tracer.trace(origin, direction, t_min, t_max, DRAWN, ends, _footprint(rounding))
    if cap[1] >= 0 and cap[0] <= surface[0] + rounding + _ROUNDING * abs(cap[0]):
        return _cap_hit(accelerator, cap)
    return None if surface[1] < 0 else found_hit(accelerator.mirror[surface[1]], surface)


def with_all_caps(
    accelerator: Accelerator,
    hits: list[Hit],
    origin: Any,
    direction: Any,
    t_min: float,
    t_max: float,
    ends: int,
) -> list[Hit]:
    """`hits` with every crossing of a cap. An object is crossed once where its caps and faces meet."""
    assert accelerator.caps
    listed = accelerator.caps.tracer.trace_all(origin, direction, t_min, t_max, ends)
    rounding = _rounding(accelerator)

    def tolerance(hit: Hit) -> float:
        return rounding + _ROUNDING * abs(hit.distance)

    def is_repeat(hit: Hit, caps: list[Hit]) -> bool:
        own = (cap for cap in caps if cap.object_id == hit.object_id)
        return any(abs(cap.distance - hit.distance) <= tolerance(cap) for cap in own)

    caps: list[Hit] = []
    for crossing in listed:
        if not is_repeat(cap := _cap_hit(accelerator, crossing[:-1]), caps):
            caps.append(cap)
    faces = [hit for hit in hits if not is_repeat(hit, caps)]
    return sorted(caps + faces, key=lambda hit: hit.distance - tolerance(hit) * (hit.kind == "cap"))


def trace_with_caps(
    accelerator: Accelerator,
    rays: Rays,
    shape: tuple[int, ...],
    goal: int,
    ends: int,
    names: tuple[str, str],
    footprint: tuple[float, float] = (0.0, 0.0),
) -> RawHits:
    """`trace_many` for surfaces and caps."""
    raw = trace_many(accelerator, rays, shape, goal, ends, names, footprint)
    if accelerator.caps is None:
        return raw
    rounding = _rounding(accelerator)
    caps = trace_many(
        accelerator.caps, rays, shape, ANY if goal == ANY else DRAWN, ends, names, _footprint(rounding)
    )
    met = np.flatnonzero(caps.distances < np.inf)
    distances = caps.distances[met]
    met = met[distances <= raw.distances[met] + rounding + _ROUNDING * np.abs(distances)]
    for index, source in enumerate(accelerator.cap_rows):
        own = met[caps.records["object_id"][met] == index]
        records = caps.records[own]
        records["triangle"], records["weights"] = source.in_cut(records["triangle"], records["weights"])
        records["object_id"] = source.cut.objects[records["triangle"]]
        raw.distances[own], raw.records[own] = caps.distances[own], records
        raw.mark(own, FIRST_CAP + index)
    raw.cuts = tuple(source.cut for source in accelerator.cap_rows)
    return raw


def _cap_hit(accelerator: Accelerator, raw: RawHit) -> Hit:
    distance, index, triangle, u, v, w, front = raw
    source = accelerator.cap_rows[index]
    row, weights = source.in_cut(triangle, np.array([u, v, w]))
    owner = accelerator.mirror[int(source.cut.objects[row])]
    return hit_of_point(
        OneCapPoint(owner, source.cut, int(row), tuple(weights.tolist()), bool(front)), distance
    )


def _rounding(accelerator: Accelerator) -> float:
    assert accelerator.caps
    planes = accelerator.caps.instances
    return _ROUNDING * float(
        np.abs(planes["centre"]).max() + np.abs(planes["position"]).max() + planes["radius"].max()
    )


def _footprint(rounding: float) -> tuple[float, float]:
    """A pixel so small that only rounding makes caps tie."""
    return 8 * rounding, 8 * _ROUNDING
