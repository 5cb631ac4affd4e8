"""`pickview properties`: area, volume, centroid and size, or the least gap between two parts."""

import json
import math
from argparse import Namespace
from dataclasses import asdict

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened, picking
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection


def run(args: Namespace) -> None:
    if args.gap and len(args.objects) != 2:
        raise ValueError("--gap takes two objects")
    with opened(args.file, load_options(args)) as scene:
        numbers = [_number_of(scene, name) for name in args.objects]
        with picking(scene) as picker:
            from viewer.picking.solids.gap import least_gap
            from viewer.picking.solids.properties import properties

            if args.gap:
                first, second = least_gap(picker, *numbers)
                ends = [{"path": hit.path, "point": hit.point} for hit in (first, second)]
                found = {"gap": math.dist(first.point, second.point), "between": ends}
            else:
                found = asdict(properties(scene, Selection.of("object", numbers) if numbers else None))
        print(json.dumps(found | {"unit": scene.unit}))


def _number_of(scene: Scene, name: str) -> int:
    number = scene.number_at(name)
    named = scene.numbers_named(name) if number is None else [number]
    if len(named) != 1:
        raise ValueError(
            f"{len(named) or 'no'} objects are called {name!r}; `pickview info --json` lists paths"
        )
    return named[0]
