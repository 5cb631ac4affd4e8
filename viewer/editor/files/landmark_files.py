"""Landmarks in and out of files, tied to the model where they lie on it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from viewer.formats.anchors.restoring import Restorer
from viewer.formats.common.atomic import PathLike, SaveError
from viewer.formats.common.notices import Outcome, notice, prefixed
from viewer.formats.common.reading import reading
from viewer.formats.common.text import assumed_encodings, encoding_notices
from viewer.formats.landmarks import FORMATS, format_of, read_contents, write_landmarks
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues
from viewer.formats.landmarks.frames import mirrored
from viewer.geometry.arrays import Triple
from viewer.progress import report
from viewer.scene.annotations.anchoring import gap_of, reach_of, with_offset
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.curves.plans import CurvePlan, curves_in, drawn_curves
from viewer.scene.scene import Scene
from viewer.scene.units import conversion

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

FITS_MIRRORED = "Its points lie on the model only when mirrored between LPS and RAS (x and y negated)."
_MOST = 0.8
"""The share of a file's points that must lie on the model for a unit or a frame to count as fitting."""
_TRIED_POINTS = 200


@dataclass
class Imported:
    landmarks: tuple[Landmark, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    notices: list[str] = field(default_factory=list)
    fits_only_mirrored: bool = False


def load_landmarks(
    scene: Scene, path: PathLike, picker: "Picker | None" = None, *, mirror: bool = False
) -> tuple[Landmark, ...]:
    """The file's landmarks on this scene, ready to be assigned to `scene.landmarks`. Raises LoadError.

    Those that moved with their surface, lost it or lie off the model are named in `scene.notices`.
    `mirror` negates x and y, for points that are in LPS where the model is in RAS, or the other way round.
    """
    return load_with_notices(scene, path, picker, mirror).landmarks


def load_with_notices(scene: Scene, path: PathLike, picker: "Picker | None", mirror: bool) -> Imported:
    imported = import_file(scene, path, picker, mirror=mirror)
    scene.notices += imported.notices
    if imported.fits_only_mirrored:
        advice = "To mirror them, use --mirror, or mirror=True in Python."
        scene.notices.append(f"{Path(path).name}: {FITS_MIRRORED} {advice}")
    return imported


def save_landmarks(scene: Scene, path: PathLike) -> None:
    """Write `scene.landmarks` in the format that the name ends in. Raises SaveError.

    JSON holds the scene's curves themselves, and the other formats their semilandmarks.
    """
    if format_of(path) is not FORMATS[".json"]:
        try:
            scene = with_semilandmarks(scene)
        except ValueError as error:
            raise SaveError(path, str(error)) from error
    write_landmarks(scene, path, values=values_at_landmarks(scene))


def with_semilandmarks(scene: Scene, plans: Sequence[CurvePlan] | None = None) -> Scene:
    """The scene, with those of its curves after its landmarks. Raises ValueError.

    `plans` say which curves and how many points each, and one that is not drawn gives names with no place.
    """
    drawn = drawn_curves(scene.measurements)
    if len({plan.name for plan in curves_in(scene.measurements).values()}) < len(
        curves_in(scene.measurements)
    ):
        raise ValueError("two curves have the same name, and so would their semilandmarks; rename one")
    plans = list(curves_in(drawn.values()).values()) if plans is None else plans
    if not plans:
        return scene
    from viewer.picking.curves import semilandmarks
    from viewer.picking.picker import Picker

    added: list[Landmark] = []
    picker = Picker(whole := _with_all_shown(scene))
    for plan in plans:
        if plan.name not in drawn:
            added += (Landmark(name, None) for name in plan.names)
            continue
        try:
            added += semilandmarks(picker, plan.through(drawn[plan.name].anchors))
        except ValueError as error:
            raise ValueError(f'the curve "{plan.name}" has no semilandmarks: {error}') from None
    whole = whole.copy()
    whole.landmarks = (*scene.landmarks, *added)
    return whole


def values_at_landmarks(scene: Scene) -> PointValues:
    if not scene.fields:
        return ()
    from viewer.picking.anchors import hit_of

    hits = (each.anchor and hit_of(scene, each.anchor) for each in scene.landmarks)
    return [hit.data if hit else {} for hit in hits]


def import_file(
    scene: Scene, path: PathLike, picker: "Picker | None" = None, *, mirror: bool = False
) -> Imported:
    """What a landmark file gives on this scene, which stays as it is. Raises LoadError."""
    path, imported = Path(path), Imported()
    with assumed_encodings() as encodings:
        contents = read_contents(path, ModelFacts(scene.space, scene.files[0].name if scene.files else None))
    contents.notices += encoding_notices(encodings)
    bare = {
        row: mirrored(entry.position) if mirror else entry.position
        for row, entry in enumerate(contents.landmarks)
        if entry.position and not entry.is_tied and not entry.detached
    }
    attached: dict[int, Anchor] = {}
    if bare:
        # Only bare positions need a search of the model, and with it the compiled kernels.
        from viewer.picking.picker import Picker

        whole = _with_all_shown(scene)
        picker = picker if picker and whole is scene else Picker(whole)
        scale, imported.fits_only_mirrored = _fitting(picker, list(bare.values()), contents)
        imported.fits_only_mirrored &= not mirror
        attached = _attached(picker, bare, scale)
    imported.notices = [prefixed(path.name, text) for text in contents.notices]
    restorer = Restorer(scene, True, contents.surfaces, contents.parts, conversion(contents.unit, scene.unit))
    with reading(path):
        anchors: dict[int, Anchor | None] = {**attached, **_beside_their_triangles(scene, contents)}
        rest = [row for row in range(len(contents.landmarks)) if row not in anchors]
        restored = restorer.landmarks(contents.landmarks[row] for row in rest)
        imported.measurements = restorer.measurements(contents.measurements)
    anchors.update(zip(rest, (each.anchor for each in restored), strict=True))
    imported.landmarks = tuple(
        Landmark(entry.name, anchors[row]) for row, entry in enumerate(contents.landmarks)
    )
    imported.notices += restorer.notices() + _fit_notices(
        scene, [imported.landmarks[row] for row in attached]
    )
    return imported


def _with_all_shown(scene: Scene) -> Scene:
    """Points lie on what the user has hidden too."""
    shown_by_file = np.flatnonzero(scene.source.as_read.columns["visible"] if scene.source else scene.exists)
    hidden = shown_by_file[~scene.visible[shown_by_file] & scene.exists[shown_by_file]]
    if not (len(hidden) or len(scene.partly_hidden)):
        return scene
    whole = scene.copy()
    whole.set_visible(hidden, True)
    whole.coloring = None
    for number in list(whole.element_masks):
        whole.set_hidden_elements(number, None)
    return whole


def _fitting(picker: "Picker", positions: list[Triple], contents: LandmarkContents) -> tuple[float, bool]:
    """The factor to the model's unit, and whether the points fit only mirrored.

    3D Slicer writes "mm" whatever its model was in, so the model itself decides between the likely units.
    """
    from viewer.picking.anchors import attach

    sample = positions[:: math.ceil(len(positions) / _TRIED_POINTS)]
    unit = picker.scene.unit or contents.usual_unit
    stated, usual = conversion(contents.unit, unit), conversion(contents.unit or contents.usual_unit, unit)

    def fits(factor: float, mirror: bool) -> bool:
        tried = (_scaled(mirrored(each) if mirror else each, factor) for each in sample)
        return sum(attach(picker, each).object_id is not None for each in tried) >= _MOST * len(sample)

    factors = [
        each for each in dict.fromkeys((stated, 1.0, usual)) if not _shrinks_to_a_dot(picker, sample, each)
    ]
    readings = ((factor, mirror) for mirror in (False, True) for factor in factors if fits(factor, mirror))
    factor, mirror = next(readings, (stated, False))
    if factor != 1:
        contents.notices.append(
            f"Its positions were converted from {contents.unit or contents.usual_unit} to {unit}."
        )
    elif stated != 1:
        contents.notices.append(
            f"It says {contents.unit}, but fits the model only unconverted, and is read so."
        )
    return factor, mirror


def _shrinks_to_a_dot(picker: "Picker", positions: list[Triple], factor: float) -> bool:
    """Points that are made a thousand times too small all fit a model that touches the origin."""
    from viewer.picking.anchors import NEAR_MODEL

    reach = NEAR_MODEL * math.dist(*picker.scene.bounds)
    return factor < 1 and all(math.hypot(*each) * factor < reach for each in positions)


def _attached(picker: "Picker", positions: Mapping[int, Triple], scale: float) -> dict[int, Anchor]:
    from viewer.picking.anchors import attach

    anchors: dict[int, Anchor] = {}
    for row, position in positions.items():
        report("Placing landmarks", len(anchors) / len(positions))
        anchors[row] = attach(picker, _scaled(position, scale))
    return anchors


def _beside_their_triangles(scene: Scene, contents: LandmarkContents) -> dict[int, Anchor]:
    """A table gives only the length of an offset. A position that still lies so far off its point is kept."""
    entries = [contents.landmarks[row] for row in contents.gaps]
    scale = conversion(contents.unit, scene.unit)
    restorer, kept = Restorer(scene, from_other_model=True, scale=scale), {}
    for row, entry, found in zip(contents.gaps, entries, restorer.landmarks(entries), strict=True):
        if entry.position and found.anchor and (number := found.anchor.object_id) is not None:
            position = _scaled(entry.position, scale)
            gap = math.dist(found.anchor.position, position)
            if abs(gap - contents.gaps[row] * scale) <= reach_of(scene, number):
                kept[row] = with_offset(scene, replace(found.anchor, position=position))
    return kept


def _fit_notices(scene: Scene, landmarks: list[Landmark]) -> list[str]:
    anchors = [(f'"{each.name}"', each.anchor) for each in landmarks if each.anchor]
    notices = notice(Outcome.OFF_MODEL, [name for name, anchor in anchors if anchor.object_id is None])
    gap, name = max(((gap_of(scene, anchor), name) for name, anchor in anchors), default=(0, ""))
    if gap:
        length = f"{gap:.3g} {scene.unit or ''}".strip()
        notices.append(
            f"Tied to the model at the positions given. The widest gap to it is {length}, at {name}."
        )
    return notices


def _scaled(position: Triple, factor: float) -> Triple:
    # Dividing by 1000 rounds once, where multiplying by 0.001 rounds twice.
    divisor = 1 / factor
    x, y, z = (value / divisor if divisor.is_integer() else value * factor for value in position)
    return x, y, z
