"""`pickview [FILE ...]`: the window."""

from argparse import Namespace
from typing import Any

from viewer.cli.load_options import load_options
from viewer.cli.preloading import open_while_preloading
from viewer.formats.common.checking import check_file
from viewer.formats.common.reading import reading


def run(args: Namespace) -> None:
    models = [path for path in args.files if not path.is_dir()]
    # A mistyped name is better told here than in an empty window.
    for path in filter(None, [*models, args.template]):
        with reading(path):
            check_file(path)
    size, options = args.size and tuple(args.size), load_options(args)
    with open_while_preloading(size) as native:
        from viewer.app.show import show_files
        from viewer.cli.terminal import print_hits
        from viewer.cli.view import apply_display, camera_of, given_style

        def opening_view(scene: Any, size: tuple[int, int]) -> Any:
            apply_display(args, scene)
            return camera_of(args, scene, size)

        show_files(
            args.files,
            view=opening_view,
            size=size,
            on_pick=print_hits if args.print_picks else None,
            template=args.template,
            load_options=options,
            style=given_style(args),
            native=native,
        )
