"""`pickview landmarks`: export a scene's landmarks, or bring in another file's."""

import sys
from argparse import Namespace

from viewer.cli.terminal import opened
from viewer.editor.files.landmark_files import load_landmarks, sidecar_of
from viewer.formats.landmarks import spreadsheet, write_landmarks


def run(args: Namespace) -> None:
    source, sidecar = args.source, sidecar_of(args.file)
    with opened(args.file) as scene:
        if source is None and not scene.landmarks:
            if not sidecar.exists():
                raise ValueError(f"{args.file} has no landmarks, and no {sidecar.name} beside it; see --from")
            source = sidecar
        if source is not None:
            scene.landmarks = load_landmarks(scene, source)
        if args.output:
            write_landmarks(scene, args.output, [source] if source else [])
        else:
            sys.stdout.buffer.write(spreadsheet.write(scene))
