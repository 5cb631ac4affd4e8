"""`pickview compare`: align a scan with its reference, and map its deviation."""

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from viewer.cli.load_options import load_options
from viewer.cli.terminal import noted
from viewer.cli.view import apply_display, camera_of, size_of
from viewer.editor.overlay.comparison import alignment_rows, comparison_rows, doubt_about
from viewer.editor.overlay.readout import Scale
from viewer.editor.report.page import SUFFIXES as REPORT_SUFFIXES
from viewer.formats.loading import load
from viewer.formats.models.registry import SCENE_SUFFIX
from viewer.formats.writers import CLOUD_SUFFIXES, MESH_SUFFIXES, save_selection
from viewer.geometry.arrays import Floats
from viewer.geometry.transforms import transform_points
from viewer.picking.comparing.deviation import Comparison, compare
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.comparing.alignment import Alignment

OUT_OF_TOLERANCE = 2


def run(args: Namespace) -> int:
    if args.no_align and (args.scale or args.pairs):
        raise ValueError("--scale and --pairs go with aligning, not with --no-align")
    if args.within is not None and not (args.tolerance and 0 < args.within <= 100):
        raise ValueError("--within is a percentage above 0 and up to 100, and needs --tolerance")
    # The reference comes first, so that its unit and up axis are the scene's.
    with noted(load(args.reference, args.file, **load_options(args))) as scene:
        reference, scan = (scene[number] for number in scene.children_of(-1))
        alignment = None if args.no_align else _aligned(scan, reference, args)
        comparison = compare(scan, reference, tolerance=args.tolerance, reach=args.reach)
        if not comparison.count:
            raise ValueError("no point of the scan has the reference behind it")
        reference.visible = False  # It would hide whatever lies inside it.
        apply_display(args, scene)
        for path in args.output or ():
            _write(scene, scan, path, args)
        passed = None if comparison.within is None else 100 * comparison.within >= (args.within or 100)
        if args.json:
            facts = {
                "unit": scene.unit,
                "alignment": alignment and alignment.to_dict(),
                **comparison.to_dict(),
            }
            print(json.dumps(facts | {"passed": passed}))
        else:
            print(_table(Scale.of(scene), alignment, comparison, passed))
    return OUT_OF_TOLERANCE if passed is False else 0


def _aligned(scan: SceneObject, reference: SceneObject, args: Namespace) -> "Alignment":
    from viewer.picking.comparing.alignment import align

    pairs = None
    if args.pairs:
        on_scan = _named_points(scan, args.file, args.pairs[0])
        on_reference = _named_points(reference, args.reference, args.pairs[1])
        pairs = [(point, on_reference[name]) for name, point in on_scan.items() if name in on_reference]
        if len(pairs) < 3:
            raise ValueError(f"the two landmark files have {len(pairs)} names in common, where 3 are needed")
    return align(scan, reference, pairs, scale=args.scale)


def _named_points(part: SceneObject, model: Path, landmarks: Path) -> dict[str, Floats]:
    """The file is in its model's own frame and unit, which the joint scene may have converted."""
    from viewer.editor.files.landmark_files import load_landmarks

    alone = load(model)
    world_from_own = part.scene.world_from_object[part.scene.with_descendants([part.id]).max()]
    world_from_own = world_from_own @ np.linalg.inv(alone.world_from_object[-1])
    return {
        each.name.casefold(): transform_points(world_from_own, position_of(alone, each.anchor))
        for each in load_landmarks(alone, landmarks)
        if each.anchor
    }


def _write(scene: Scene, scan: SceneObject, path: Path, args: Namespace) -> None:
    suffix = path.suffix.lower()
    if suffix == SCENE_SUFFIX:
        from viewer.formats.scene_file import save

        save(scene, path)
    elif suffix in REPORT_SUFFIXES:
        from viewer.app.report import save_report

        size = size_of(args)
        save_report(scene, path, camera_of(args, scene, size), size, args.file.name)
    elif suffix in {*MESH_SUFFIXES, *CLOUD_SUFFIXES}:
        save_selection(scene, path, Selection.of("object", scene.with_descendants([scan.id])))
    else:
        from viewer.app.offscreen import save_picture
        from viewer.app.offscreen_host import render_captioned

        size = size_of(args)
        pixels = render_captioned(scene, camera_of(args, scene, size), size, None)
        save_picture(pixels, path, scene.files)


def _table(scale: Scale, alignment: "Alignment | None", comparison: Comparison, passed: bool | None) -> str:
    rows = [
        (f"Fit {label if label.isupper() else label.lower()}", text)
        for label, text in (alignment_rows(alignment, scale) if alignment else ())
    ]
    if alignment and (doubt := doubt_about(alignment)):
        rows.append(("Fit", doubt))
    rows += comparison_rows(comparison, scale)
    if passed is not None:
        rows.append(("Result", "passed" if passed else "failed"))
    return "\n".join(f"{label:<14}{text}" for label, text in rows)
