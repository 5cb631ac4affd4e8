"""`pickview pick`: the hit under a pixel."""

from argparse import Namespace

from viewer.cli.terminal import open_scene, print_hits
from viewer.cli.view import camera_of, pixel_of, size_of


def run(args: Namespace) -> None:
    pixel, size, scene = pixel_of(args), size_of(args), open_scene(args.file)
    camera = camera_of(args, scene, size)

    from viewer.picking.picker import Picker  # Last, so that a mistake is told without waiting for numba.

    picker = Picker(scene)
    print_hits((picker.pick_all if args.all else picker.pick)(camera, pixel, size))
