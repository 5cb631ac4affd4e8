"""The landmarks and measurements that are kept in a file beside their model."""

from viewer.editor.files.landmark_files import import_file
from viewer.editor.files.stamps import stamps_of
from viewer.editor.specimens.model_frame import as_its_file_states, brought_into
from viewer.editor.state.document import Document
from viewer.formats.common.errors import LoadError
from viewer.formats.common.sidecar import sidecar_of
from viewer.formats.landmarks import write_landmarks


def read_beside(document: Document) -> list[str]:
    """Returns what went wrong."""
    if document.scan is None or not (sidecar := sidecar_of(document.scan)).exists():
        return []
    scene, stamps = document.scene, stamps_of([sidecar])
    try:
        imported = brought_into(scene, import_file(as_its_file_states(scene), sidecar))
    except LoadError as error:
        return [str(error)]
    scene.landmarks, scene.measurements = imported.landmarks, imported.measurements
    scene.notices += imported.notices
    document.included |= stamps
    document.mark_landmarks_saved()
    return []


def write_beside(document: Document) -> str:
    """Returns what to tell the user. Raises SaveError."""
    assert document.scan
    sidecar = sidecar_of(document.scan)
    # The file goes with the model, which knows nothing of the moves made here.
    write_landmarks(as_its_file_states(document.scene), sidecar)
    document.included |= stamps_of([sidecar])
    saved = f"Saved {sidecar.name}"
    if not document.scan.exists():
        saved += f", but {document.scan.name} is gone; if it was renamed, rename this file to match"
    if document.scene_file:  # That file has yet to get them.
        return saved
    document.mark_landmarks_saved()
    rest = ". To keep the other edits too, use File > Save scene as." if document.scene_unsaved else ""
    return saved + rest
