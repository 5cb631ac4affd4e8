"""`pickview landmarks`: export a scene's landmarks, or bring in another file's."""

import sys
from argparse import Namespace

from viewer.cli.terminal import print_notices
from viewer.editor.landmark_files import load_landmarks, sidecar_of
from viewer.formats.landmarks import spreadsheet, write_landmarks
from viewer.formats.loading import load


def run(args: Namespace) -> None:
    scene, source, sidecar = load(args.file), args.source, sidecar_of(args.file)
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
    print_notices(scene.notices)
