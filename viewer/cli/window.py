"""`pickview [FILE ...]`: the window."""

from argparse import Namespace
from functools import partial

from viewer.app.show import show_files
from viewer.cli.terminal import print_hits
from viewer.cli.view import camera_of, given_view
from viewer.formats.common.checking import check_file
from viewer.formats.common.reading import reading


def run(args: Namespace) -> None:
    models = [path for path in args.files if not path.is_dir()]
    # A mistyped name is better told here than in an empty window.
    for path in filter(None, [*models, args.template]):
        with reading(path):
            check_file(path)
    show_files(
        args.files,
        view=partial(camera_of, args) if given_view(args) else None,
        size=args.size and tuple(args.size),
        on_pick=print_hits if args.print_picks else None,
        template=args.template,
    )
