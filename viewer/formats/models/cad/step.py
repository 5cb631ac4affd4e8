"""A STEP file into a scene."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

import numpy as np

from viewer.formats.common.extras import require
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.cad import step_entities
from viewer.formats.models.cad.mesher import FaceList, Tessellation
from viewer.formats.models.cad.parts import Lengths, scene_of, shown_faces
from viewer.formats.models.cad.step_assemblies import JoinedFiles
from viewer.formats.models.cad.surfaces import ExactSurfaces
from viewer.scene.scene import Scene


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    require("cascadio", "STEP")
    joined = JoinedFiles(path)
    text = step_entities.without_external_files(joined.text)
    metres = step_entities.unit_length(text)
    try:
        meshed, face_lists = _tessellate(text)
        lengths = Lengths(metres, metres, step_entities.coordinates(text))
        scene = scene_of(meshed, ExactSurfaces(face_lists, metres), lengths, decode_file_name(path.stem))
        if not scene.shapes:
            raise ValueError("it holds no surface that can be shown")
    except ValueError as error:
        raise ValueError(". ".join([str(error), *joined.notices[:1]]).rstrip(".")) from None
    scene.files += joined.files
    scene.notices += joined.notices
    shown, faces = shown_faces(scene), step_entities.face_count(text)
    if shown < faces:
        scene.notices.append(f"{faces - shown:,} of its {faces:,} faces gave no triangles.")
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
