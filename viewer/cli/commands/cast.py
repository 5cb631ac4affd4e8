"""`pickview cast`: the hit of one ray, or the hits of a file of rays."""

from argparse import Namespace
from functools import partial

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened, picking, print_hits
from viewer.cli.view import apply_sections


def run(args: Namespace) -> None:
    if args.rays:
        if args.all:
            raise ValueError("--all goes with --ray, not with --rays")
        from viewer.cli.batch import cast_file

        cast_file(
            args.file, args.rays, args.output, args.fields, load_options(args), partial(apply_sections, args)
        )
        return
    if args.output or args.fields:
        raise ValueError("-o and --fields go with --rays; the hit of one --ray is printed")
    with opened(args.file, load_options(args)) as scene:
        apply_sections(args, scene)
        with picking(scene) as picker:
            found = (picker.cast_all if args.all else picker.cast)(args.ray[:3], args.ray[3:])
        print_hits(found)
