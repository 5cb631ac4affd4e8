"""`pickview landmarks`: export the landmarks of a scene or a folder, or bring in another file's."""

import sys
from argparse import Namespace

from viewer.cli.load_options import load_options
from viewer.cli.terminal import opened, printable
from viewer.editor.files.landmark_files import (
    load_with_notices,
    values_at_landmarks,
    with_semilandmarks,
)
from viewer.formats.common.sidecar import sidecar_of
from viewer.formats.landmarks import FORMATS, format_of, read_protocol, spreadsheet, write_landmarks
from viewer.formats.landmarks.templates import Template
from viewer.scene.curves.plans import curves_in, drawn_curves


def run(args: Namespace) -> None:
    if args.mirror and args.source is None:
        raise ValueError("--mirror applies to the file that --from names")
    template = read_protocol(args.template) if args.template else None
    (_export_study if args.file.is_dir() else _export_scene)(args, template)


def _export_scene(args: Namespace, template: Template | None) -> None:
    source, sidecar = args.source, sidecar_of(args.file)
    with opened(args.file, load_options(args), whole=False) as scene:
        if source is None and not (scene.landmarks or drawn_curves(scene.measurements)):
            if not sidecar.exists():
                raise ValueError(f"{args.file} has no landmarks, and no {sidecar.name} beside it; see --from")
            source = sidecar
        if source is not None:
            imported = load_with_notices(scene, source, None, args.mirror)
            scene.landmarks, scene.measurements = imported.landmarks, imported.measurements
        if template:
            from viewer.editor.tools.landmark import with_template

            scene.landmarks = with_template(scene.landmarks, template.names)
        if not args.output or format_of(args.output) is not FORMATS[".json"]:
            plans = {plan.name: plan for plan in template.curves} if template else {}
            drawn = curves_in(drawn_curves(scene.measurements).values()).values()
            scene = with_semilandmarks(
                scene, [*plans.values(), *(each for each in drawn if each.name not in plans)]
            )
        values = values_at_landmarks(scene)
        if args.output:
            write_landmarks(scene, args.output, filter(None, [source, args.template]), values)
        else:
            sys.stdout.buffer.write(spreadsheet.write(scene, values))


def _export_study(args: Namespace, template: Template | None) -> None:
    from viewer.editor.specimens.study import gather
    from viewer.formats.landmarks.study import check_target, study_table, write_study

    if load_options(args):
        raise ValueError("--unit, --file-unit, --locate and a pose apply to one file, and not to a folder")
    if args.source:
        raise ValueError("--from brings landmarks onto one model, and not onto a folder")
    if args.output:
        check_target(args.output)
    study, notices = gather(args.file, template)
    if args.output:
        write_study(study, args.output, filter(None, [args.template, *(each.model for each in study)]))
    else:
        sys.stdout.buffer.write(study_table(study))
    for notice in notices:
        print("pickview: note:", printable(notice), file=sys.stderr)
