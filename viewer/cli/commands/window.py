"""`pickview [FILE ...]`: the window."""

from argparse import Namespace
from functools import partial

from viewer.app.show import show_files
from viewer.cli.load_options import load_options
from viewer.cli.preloading import preload_for_clicks
from viewer.cli.terminal import print_hits
from viewer.cli.view import apply_display, camera_of, given_style
from viewer.formats.common.checking import check_file
from viewer.formats.common.reading import reading
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene


def _opening_view(args: Namespace, scene: Scene, size: Size) -> Camera:
    apply_display(args, scene)
    return camera_of(args, scene, size)


def run(args: Namespace) -> None:
    models = [path for path in args.files if not path.is_dir()]
    # A mistyped name is better told here than in an empty window.
    for path in filter(None, [*models, args.template]):
        with reading(path):
            check_file(path)
    preload_for_clicks()
    show_files(
        args.files,
        view=partial(_opening_view, args),
        size=args.size and tuple(args.size),
        on_pick=print_hits if args.print_picks else None,
        template=args.template,
        load_options=load_options(args),
        style=given_style(args),
    )
