"""The entries of the menus that set a file's unit and the readout's."""

from functools import partial
from pathlib import Path

from viewer.editor.commands.action import Action, Menu
from viewer.editor.editor import Editor
from viewer.editor.files import units
from viewer.scene.units import conversion, metres_in

_NAMES = {
    "µm": "Micrometres",
    "mm": "Millimetres",
    "cm": "Centimetres",
    "m": "Metres",
    "km": "Kilometres",
    "in": "Inches",
    "ft": "Feet",
    "ftUS": "US survey feet",
}
_MOST_FILES = 40


def file_unit_entries(editor: Editor) -> list[Action | Menu]:
    taken = list(units.units_of_files(editor).items())[:_MOST_FILES]
    if len(taken) <= 1:
        return [*_choices(*(taken[0] if taken else (None, editor.scene.unit)))]
    return [Menu(f"{path.name}  ({unit or 'no unit'})", [*_choices(path, unit)]) for path, unit in taken]


def _choices(file: Path | None, current: str | None) -> list[Action]:
    def choice(unit: str) -> Action:
        is_current = bool(metres_in(current)) and conversion(current, unit) == 1
        return Action(
            f"file_unit:{unit}",
            _NAMES[unit],
            partial(units.set_unit, file=file, unit=unit),
            checked=lambda _: is_current,
        )

    return [choice(unit) for unit in _NAMES]


def readout_unit_entries(editor: Editor) -> list[Action | Menu]:
    def choice(label: str, unit: str | None) -> Action:
        run = partial(units.set_readout_unit, unit=unit)
        return Action(f"readout_unit:{unit}", label, run, checked=lambda e: e.scene.readout_unit == unit)

    own = f"As the scene ({editor.scene.unit or 'no unit'})"
    return [choice(own, None), *(choice(name, unit) for unit, name in _NAMES.items())]
