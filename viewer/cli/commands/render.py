"""`pickview render`: a picture, or the maps of a whole view."""

from argparse import Namespace

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened
from viewer.cli.view import apply_display, camera_of, given_style, pixel_of, size_of


def run(args: Namespace) -> None:
    wants_maps = args.output.suffix.lower() == ".npz"
    if wants_maps and args.pixel:
        raise ValueError("--pixel goes with a picture, not with the maps of an .npz file")
    if args.fields and not wants_maps:
        raise ValueError("--fields goes with the maps of an .npz file, not with a picture")
    size, pixel = size_of(args), args.pixel and pixel_of(args)
    with opened(args.file, load_options(args)) as scene:
        apply_display(args, scene)
        camera = camera_of(args, scene, size)
        # Maps need no OpenGL, and a plain picture needs no kernels.
        if wants_maps:
            from viewer.cli.batch import write_maps

            write_maps(scene, camera, size, args.output, args.fields)
            return
        from viewer.app.offscreen import render, save_picture

        if pixel or scene.legend:
            from viewer.app.offscreen_host import render_captioned

            pixels = render_captioned(scene, camera, size, pixel, **given_style(args))
        else:
            pixels = render(scene, camera, size, **given_style(args))
        save_picture(pixels, args.output, scene.files)
