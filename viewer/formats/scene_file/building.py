"""A scene from a document and the files that it names."""

import math
from collections.abc import Collection
from pathlib import Path

from msgspec import structs

from viewer.formats.anchors.restoring import Restorer
from viewer.formats.common.notices import Outcome, notice, outcome_of, prefixed
from viewer.formats.scene_file.edits.changes import restore_changes
from viewer.formats.scene_file.edits.hidden import restore_hidden
from viewer.formats.scene_file.edits.parts import PartMatcher
from viewer.formats.scene_file.edits.poses import restore_pose
from viewer.formats.scene_file.edits.skeletons import has_moved_skin, put_joints_back
from viewer.formats.scene_file.embedded import mesh_of
from viewer.formats.scene_file.expansion import Expansion
from viewer.formats.scene_file.file_units import settle_units
from viewer.formats.scene_file.missing import missing_files
from viewer.formats.scene_file.origin import SceneOrigin
from viewer.formats.scene_file.rescaling import scaled_camera
from viewer.formats.scene_file.schema import SceneDocument, StoredCamera, StoredColoring
from viewer.scene.camera import Camera
from viewer.scene.comparison import ComparedPair
from viewer.scene.fields.coloring import Coloring
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.source import Snapshot, Source

_LOSSES = (Outcome.PART_GONE, Outcome.PARENT_GONE, Outcome.DETACHED, Outcome.SHOWN_AGAIN, Outcome.POSE_GONE)


def build(
    document: SceneDocument,
    files: dict[str, Path],
    models: dict[str, Scene],
    missing: Collection[str] = (),
    located: dict[str, Path] | None = None,
    former_paths: dict[str, dict[str, int]] | None = None,
) -> Scene:
    """`former_paths` are, for each file, those by which an earlier release knew its parts."""
    meshes = [mesh_of(mesh) for mesh in document.meshes]
    unit, factors, unit_notices = settle_units(document, models)
    matcher = PartMatcher(document, models, factors)
    entries = matcher.entries()
    expansion = Expansion(entries, models, meshes, factors, (former_paths or {}) | matcher.renamed)
    scene = expansion.scene()
    as_placed = Snapshot(scene)
    lost_changes = restore_changes(scene, document.changes, meshes, expansion.aliases)
    if document.version == 1 and has_moved_skin(scene) and not any(map(has_moved_skin, models.values())):
        put_joints_back(scene)
    scene.notices += notice(Outcome.PART_GONE, matcher.lost) + unit_notices
    for file, model in models.items():
        scene.files += [files[file]] if file in missing else model.files
        scene.notices += [prefixed(files[file].name, notice) for notice in model.notices]
    spaces = {model.space for model in models.values()} - {None}
    scene.space = spaces.pop() if len(spaces) == 1 else None
    for entry in entries:
        if entry.inline and entry.file:
            cameras, factor = models[entry.file].cameras, factors.get(entry.file, 1.0)
            scene.cameras |= {name: scaled_camera(camera, factor) for name, camera in cameras.items()}
    scene.unit = unit
    _set_view(scene, document)
    is_incomplete = bool(missing) or any(map(missing_files, models.values()))
    restorer = Restorer(scene, surfaces=document.surfaces, parts=document.parts, is_incomplete=is_incomplete)
    lost_poses, lost_morphs = restore_pose(scene, document.poses, document.morphs, scene.number_at)
    scene.landmarks = restorer.landmarks(document.landmarks)
    scene.measurements = restorer.measurements(document.measurements)
    lost_hidden = restore_hidden(scene, document.hidden, restorer)
    scene.notices += restorer.notices()
    if pair := document.comparison:
        scan, reference = restorer.object_at(pair.scan), restorer.object_at(pair.reference)
        if scan is not None and reference is not None:
            scene.comparison = ComparedPair(scan, reference, pair.tolerance, pair.reach)
    if is_incomplete:
        # That a file is missing says it all. Its work waits for it.
        scene.notices = [text for text in scene.notices if outcome_of(text) not in _LOSSES]
        scene.notices += notice(Outcome.MISSING, [str(files[file]) for file in files if file in missing])
    waiting = structs.replace(
        document,
        unit=unit,
        changes=tuple(lost_changes) if is_incomplete else (),
        poses=lost_poses if is_incomplete else (),
        morphs=lost_morphs if is_incomplete else (),
        comparison=pair if is_incomplete and not scene.comparison else None,
        hidden=tuple(lost_hidden) if is_incomplete else (),
    )
    as_placed.note_settings(scene)
    matched = structs.replace(document, objects=entries)
    origin = SceneOrigin(
        matched, expansion.firsts, files, models, factors, waiting, frozenset(missing), located=located or {}
    )
    scene.source = Source(
        as_placed,
        origin=origin,
        unit_scales=expansion.unit_scales,
        unedited=expansion.unedited,
        is_incomplete=is_incomplete,
    )
    return scene


def _set_view(scene: Scene, document: SceneDocument) -> None:
    if document.up is not None and not any(document.up):
        raise ValueError("`up` must not be zero")
    scene.up, scene.cull_backfaces = document.up or scene.up, document.cull_backfaces
    scene.readout_unit, scene.point_size = document.readout_unit, document.point_size or 1.0
    scene.coloring = _coloring(document.coloring) if document.coloring else None
    scene.sections = tuple(Section(plane.point, plane.normal, plane.cap) for plane in document.sections)
    scene.camera = _camera(document.camera, scene) if document.camera else None


def _coloring(stored: StoredColoring) -> Coloring:
    """JSON has no infinity, so an open end of a range is null."""
    hidden = tuple(
        (-math.inf if low is None else low, math.inf if high is None else high) for low, high in stored.hidden
    )
    return Coloring(stored.field, stored.colormap, stored.limits, stored.component, stored.log, hidden)


def _camera(view: StoredCamera, scene: Scene) -> Camera:
    given = {name: value for name, value in structs.asdict(view).items() if value is not None}
    given.setdefault("up", scene.up)
    try:
        return Camera(**given)
    except ValueError as error:
        raise ValueError(f"in `camera`, {error}") from None
