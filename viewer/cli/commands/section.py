"""`pickview section`: the area and the outline of a cut."""

import json
from argparse import Namespace

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened
from viewer.cli.view import section_of
from viewer.formats.outlines import save_outline


def run(args: Namespace) -> None:
    with opened(args.file, load_options(args)) as scene:
        if args.planes:
            scene.sections = [section_of(plane, scene) for plane in args.planes]
        if not scene.sections:
            raise ValueError(f"{args.file} has no section; give a plane, such as z=5")
        from viewer.scene.cuts import cut_of

        cut = cut_of(scene)
        if args.output:
            save_outline(scene, args.output)
        objects = [
            {"path": scene.paths[number], "area": area, "perimeter": perimeter}
            for number, (area, perimeter) in cut.by_object.items()
        ]
        plane = {"point": cut.section.point, "normal": cut.section.normal}
        totals = {"unit": scene.unit, "area": cut.area, "perimeter": cut.perimeter}
        print(json.dumps(plane | totals | {"objects": objects}))
