"""Setting a file's unit, as a step that can be undone."""

from pathlib import Path
from typing import Any

from viewer.editor.editor import Editor
from viewer.editor.state.history import assignment
from viewer.editor.state.history.edits import Edit
from viewer.scene.scene import Scene


class FileUnitEdit(Edit, frozen=True, eq=False):
    file: Path

    def write(self, scene: Scene, value: Any) -> None:
        from viewer.formats.scene_file.file_units import file_units, set_file_unit

        if self.file in file_units(scene):  # A rewritten scene file may name it no more.
            set_file_unit(scene, self.file, value)


def units_of_files(editor: Editor) -> dict[Path, str | None]:
    from viewer.formats.scene_file.file_units import file_units

    return file_units(editor.scene)


def set_unit(editor: Editor, file: Path | None, unit: str) -> None:
    """Of one file, or with None of the scene's coordinates as they are."""
    from viewer.formats.scene_file.file_units import names_the_scene_unit

    scene = editor.scene
    if file is None or names_the_scene_unit(scene):
        editor.history.apply(assignment(scene, "Set unit", "unit", unit))
        others = (
            ", and so are the other files until you set theirs" if len(units_of_files(editor)) > 1 else ""
        )
        editor.prompts.note(f"{file.name if file else 'The scene'} is read as {unit}{others}")
    else:
        editor.history.apply(FileUnitEdit("Set unit", "file unit", units_of_files(editor)[file], unit, file))
        editor.prompts.note(f"{file.name} is read as {unit}, in a scene in {scene.unit}")


def set_readout_unit(editor: Editor, unit: str | None) -> None:
    from viewer.scene.units import metres_in

    editor.scene.readout_unit = unit
    if unit and metres_in(editor.scene.unit) is None:
        editor.prompts.note(f"To show {unit}, first say what the model is in: File > Unit of the file")
