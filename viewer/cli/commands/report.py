"""`pickview report`: one HTML page with pictures and tables."""

from argparse import Namespace

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened
from viewer.cli.view import apply_display, camera_of, size_of


def run(args: Namespace) -> None:
    with opened(args.file, load_options(args)) as scene:
        from viewer.app.report import save_report
        from viewer.editor.specimens.sidecars import read_beside
        from viewer.editor.state.document import Document

        # As in the window, a model comes with the landmarks and measurements that lie beside it.
        for problem in read_beside(Document(scene, [args.file])):
            raise ValueError(problem)
        apply_display(args, scene)
        size = size_of(args)
        save_report(scene, args.output, camera_of(args, scene, size), size, args.title)
