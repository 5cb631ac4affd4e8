"""`pickview pick`: the hit under a pixel."""

from argparse import Namespace

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened, picking, print_hits
from viewer.cli.view import apply_display, camera_of, pixel_of, size_of
from viewer.picking.features.describing import features_json


def run(args: Namespace) -> None:
    pixel, size = pixel_of(args), size_of(args)
    with opened(args.file, load_options(args)) as scene:
        apply_display(args, scene)
        camera = camera_of(args, scene, size)
        with picking(scene) as picker:
            found = (picker.pick_all if args.all else picker.pick)(camera, pixel, size)
            if args.feature:
                print(features_json(picker, found), flush=True)
                return
        print_hits(found)
