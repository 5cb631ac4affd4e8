"""An IGES file into a scene of one object."""

from pathlib import Path

import numpy as np

from viewer.formats.common.extras import require
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.cad.iges_entities import IgesFile
from viewer.formats.models.cad.mesher import Tessellation
from viewer.formats.models.cad.parts import Lengths, note_lost_faces, scene_of
from viewer.formats.models.cad.surfaces import ExactSurfaces
from viewer.formats.models.scanning.text_file import TextFile
from viewer.scene.scene import Scene

_MILLIMETRE = 1e-3


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    require("cascadio", "IGES")
    with TextFile(path).open() as file:
        source = IgesFile(file.read())
    text, metres = source.text, source.unit_length()
    lengths = Lengths(metres, metres / _MILLIMETRE, source.coordinates())
    meshed = Tessellation(text, "IGES", merged=True)
    # The triangles are in millimetres. The surfaces are in those or in metres, as cascadio guesses.
    surfaces = ExactSurfaces(
        meshed.face_lists(), source.surface_samples(), lengths.per_unit, scales=(1 / _MILLIMETRE, 1.0)
    )
    if not meshed.lists_every_face():
        meshed = Tessellation(text, "IGES", merged=False)
    scene = scene_of(meshed, surfaces, lengths, decode_file_name(path.stem))
    note_lost_faces(scene, source.face_count())
    return scene
