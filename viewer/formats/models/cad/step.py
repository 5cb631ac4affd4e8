"""A STEP file into a scene."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

import numpy as np

from viewer.formats.common.extras import require
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.cad import step_entities
from viewer.formats.models.cad.mesher import FaceList, Tessellation
from viewer.formats.models.cad.parts import Lengths, note_lost_faces, scene_of
from viewer.formats.models.cad.step_assemblies import JoinedFiles
from viewer.formats.models.cad.surfaces import ExactSurfaces
from viewer.scene.scene import Scene


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    require("cascadio", "STEP")
    joined = JoinedFiles(path)
    text = step_entities.with_named_instances(step_entities.without_external_files(joined.text))
    metres = step_entities.unit_length(text)
    try:
        meshed, face_lists = _tessellate(text)
        points = step_entities.points_of(text)
        lengths = Lengths(metres, metres, np.unique(points[:, 1:]))
        surfaces = ExactSurfaces(face_lists, step_entities.spline_samples(text, points), metres)
        scene = scene_of(meshed, surfaces, lengths, decode_file_name(path.stem))
    except ValueError as error:
        raise ValueError(". ".join([str(error), *joined.notices[:1]]).rstrip(".")) from None
    scene.files += joined.files
    scene.notices += joined.notices
    note_lost_faces(scene, step_entities.face_count(text))
    return scene


def _tessellate(text: bytes) -> tuple[Tessellation, list[FaceList]]:
    """Parts with curves or several colours take two runs of the mesher: one for those, one for surfaces."""
    if not step_entities.has_mixed_parts(text):
        meshed = Tessellation(text, "STEP", merged=True)
        if meshed.lists_every_face():
            return meshed, meshed.face_lists()
    with ThreadPoolExecutor(1) as pool:
        listing = pool.submit(copy_context().run, _face_lists, step_entities.only_surfaces(text))
        return Tessellation(text, "STEP", merged=False), listing.result()


def _face_lists(text: bytes) -> list[FaceList]:
    try:
        return Tessellation(text, "STEP", merged=True).face_lists()
    except ValueError:  # The model is whole without them: its features are then fitted to the triangles.
        return []
