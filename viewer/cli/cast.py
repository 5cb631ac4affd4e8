"""`pickview cast`: the hit of one ray, or the hits of a file of rays."""

from argparse import Namespace

from viewer.cli.terminal import open_scene, print_hits


def run(args: Namespace) -> None:
    if args.rays:
        if args.all:
            raise ValueError("--all goes with --ray, not with --rays")
        from viewer.cli.batch import cast_file

        cast_file(args.file, args.rays, args.output, args.fields)
        return
    if args.output or args.fields:
        raise ValueError("-o and --fields go with --rays; the hit of one --ray is printed")
    scene = open_scene(args.file)

    from viewer.picking.picker import Picker  # Last, so that a mistake is told without waiting for numba.

    picker = Picker(scene)
    print_hits((picker.cast_all if args.all else picker.cast)(args.ray[:3], args.ray[3:]))
