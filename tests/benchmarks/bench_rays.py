"""Building and ray casting, beside Open3D, embreex, VTK and trimesh."""

from functools import partial

import numpy as np

from tests.benchmarks import inputs
from tests.benchmarks.casters import CASTERS, first_hit
from tests.benchmarks.harness import OURS, Row, best_seconds, in_new_process, memory_of, scaled

MAY_DIFFER = 0.005
"""The share of rays on which a peer may differ. Most work in float32, and slip past some edges."""
WARM_UP_ROUNDS = 40
"""Enough rays for pickview to flatten a scene that it will flatten. `first_rays` times what comes before."""


def builders(model, names):
    origins, directions = inputs.scattered_rays(model, 1)
    casters = {name: CASTERS[name] for name in names}
    return {
        name: partial(first_hit, caster, caster.arrays(model), caster.ray(origins[0], directions[0]))
        for name, caster in casters.items()
    }


def check_agreement(model, distances):
    ours = np.asarray(distances[OURS])
    assert np.isfinite(ours).any(), "no ray hit anything"
    for name, theirs in distances.items():
        # A peer's error grows with the distance, which is long on a floor.
        differing = 1 - np.isclose(theirs, ours, rtol=1e-3, atol=1e-4 * model.radius).mean()
        assert differing <= MAY_DIFFER, f"{name} differs from pickview on {differing:.2%} of the rays"


def build(options):
    """Arrays to first hit."""
    names = OURS, "Open3D", "VTK"
    for warm_up in builders(inputs.even(100_000), names).values():
        warm_up()
    for name, make in inputs.models(options, large=True):
        seconds = best_seconds(builders(make(), names), repeats=2 if "10M" in name else 5)
        yield Row(f"Arrays to first hit: {name}", "ms", scaled(seconds, 1e3))


def cast_each(caster, rays, count):
    given, cast = [caster.ray(*ray) for ray in zip(rays[0][:count], rays[1], strict=False)], caster.cast
    return lambda: [cast(*ray) for ray in given]


def cast(options):
    """One ray a call, reading its distance."""
    for name, make in inputs.models(options):
        model = make()
        rays = inputs.scattered_rays(model, 2000)
        # VTK's even grid takes milliseconds a ray on uneven input, and trimesh only wraps embreex.
        peers = CASTERS if "even" in name else (OURS, "Open3D", "embreex")
        calls = {peer: cast_each(build(), rays, 2000) for peer, build in builders(model, peers).items()}
        for _ in range(WARM_UP_ROUNDS):
            calls[OURS]()
        check_agreement(model, {peer: call() for peer, call in calls.items()})
        yield Row(f"One cast: {name}", "µs", scaled(best_seconds(calls), 1e6 / 2000))


def batch(options):
    """A million rays in one call, from a camera and scattered."""
    for name, make in inputs.models(options):
        model = make()
        casters = {peer: make_caster() for peer, make_caster in builders(model, (OURS, "Open3D")).items()}
        for kind, rays in (
            ("camera", inputs.camera_rays(model)),
            ("scattered", inputs.scattered_rays(model)),
        ):
            calls = {peer: partial(each.cast_many, *each.rays(*rays)) for peer, each in casters.items()}
            check_agreement(model, {peer: call() for peer, call in calls.items()})
            yield rate_of(f"1M {kind} rays: {name}", calls)
        for _ in range(6):
            calls[OURS]()
        yield rate_of(f"The same after 10M of them: {name}", calls)


def rate_of(work, calls):
    rates = {peer: 1 / time for peer, time in best_seconds(calls, 3).items()}
    return Row(work, "M rays/s", rates, more_is_better=True)


def first_rays(options):
    """A new picker's first 1,000 casts and its first million scattered rays, with any flattening."""
    for name, make in inputs.models(options):
        model = make()
        rays, casts, batches = inputs.scattered_rays(model), [], []
        for _ in range(3):
            casters = {peer: build() for peer, build in builders(model, (OURS, "Open3D")).items()}
            casts.append(
                best_seconds({peer: cast_each(each, rays, 1000) for peer, each in casters.items()}, 1)
            )
            calls = {peer: partial(each.cast_many, *each.rays(*rays)) for peer, each in casters.items()}
            batches.append(best_seconds(calls, 1))
        for work, runs in (("1,000 casts", casts), ("1M scattered rays", batches)):
            best = {peer: 1e3 * min(run[peer] for run in runs) for peer in casters}
            yield Row(f"The first {work}: {name}", "ms", best)


def bytes_per_triangle(peer, make):
    builders(inputs.even(40_000), [peer])[peer]()
    model = make()
    return np.divide(memory_of(builders(model, [peer])[peer]), sum(len(faces) for _, faces in model.parts))


def memory(options):
    """Resident memory beyond the caller's arrays, each library in a process of its own."""
    for name, make in inputs.models(options, large=True):
        measured = {peer: in_new_process(bytes_per_triangle, peer, make) for peer in (OURS, "Open3D")}
        for column, when in enumerate(("at its peak", "once built")):
            yield Row(
                f"Memory {when}: {name}",
                "B/triangle",
                {peer: both[column] for peer, both in measured.items()},
            )


BENCHMARKS = {"build": build, "cast": cast, "batch": batch, "first-rays": first_rays, "memory": memory}
