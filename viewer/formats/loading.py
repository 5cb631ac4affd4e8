"""Opening files of any kind: models, or a scene file that names models."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.formats.models.registry import FORMATS, SCENE_SUFFIX, load_model, load_with
from viewer.termination import unwinding_on_termination

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


@unwinding_on_termination()  # Some readers unpack into a temporary folder.
def load(
    path: str | os.PathLike[str],
    *more: str | os.PathLike[str],
    unit: str | None = None,
    file_unit: str | Mapping[Any, str] | None = None,
    locate: Mapping[Any, str | os.PathLike[str]] | None = None,
    animation: str | int | Sequence[str | int] | None = None,
    time: float | None = None,
) -> "Scene":
    """Read models or scene files into one scene. Raises LoadError, which names the file and the cause.

    The scene is in `unit`, or else in the first unit that a file states. `file_unit` says what the models
    are really in: one unit for all, or one for each path or name. `locate` gives the new path of each
    model that a scene file names in vain. `animation` and `time` pose it. A wrong unit or name raises
    ValueError.
    """
    scene = _as_stored([Path(os.path.expanduser(each)) for each in (path, *more)], unit, file_unit, locate)
    if animation is not None:
        scene.pose(animation, time or 0.0)
    elif time is not None:
        playing = [name for placed in scene.rigs for name in placed.pose.animations]
        scene.pose(list(dict.fromkeys(playing)) or 0, time)
    return scene


def _as_stored(
    paths: list[Path],
    unit: str | None,
    file_unit: str | Mapping[Any, str] | None,
    locate: Mapping[Any, Any] | None,
) -> "Scene":
    from viewer.scene.fields.suggestion import likely_coloring
    from viewer.scene.units import conversion, parse_unit

    more, unit = paths[1:], unit and parse_unit(unit)
    if not more and paths[0].suffix.lower() == SCENE_SUFFIX:
        return _scene_file(paths[0], unit, file_unit, locate or {})
    if locate:
        raise ValueError("only a scene file that is opened alone has models to locate")
    file_units = _units_by_file({str(each): each for each in paths}, file_unit)
    if more:
        from viewer.formats.scene_file.library import combine

        scene = combine(paths, unit, file_units)
    else:
        scene = load_model(paths[0])
        taken = file_units.get(paths[0], scene.unit)
        if conversion(taken, unit) == 1:
            scene.unit = unit or taken
        else:
            from viewer.formats.scene_file.library import in_unit

            scene = in_unit(scene, unit, taken)
        if unit and not taken:
            scene.notices.append(f"{paths[0].name} states no unit, so {unit} is assumed.")
    scene.coloring = likely_coloring(scene)
    return scene


def _scene_file(
    path: Path, unit: str | None, file_unit: str | Mapping[Any, str] | None, locate: Mapping[Any, Any]
) -> "Scene":
    from viewer.formats.scene_file import read, set_file_unit
    from viewer.formats.scene_file.origin import origin_of
    from viewer.formats.scene_file.rescaling import convert

    scene = load_with(lambda each: read(each, locate), path)
    for file, taken in _units_by_file(origin_of(scene).files, file_unit).items():
        set_file_unit(scene, file, taken)
    if unit:
        convert(scene, unit)
    return scene


def _units_by_file(files: dict[str, Path], given: str | Mapping[Any, str] | None) -> dict[Path, str]:
    if not given:
        return {}
    from viewer.formats.scene_file.file_units import files_named
    from viewer.scene.units import parse_unit

    if isinstance(given, str):
        return dict.fromkeys(files.values(), parse_unit(given))
    return {
        files[file]: parse_unit(unit) for name, unit in given.items() for file in files_named(files, name)
    }


def format_name(path: Path) -> str:
    return "Scene" if path.suffix.lower() == SCENE_SUFFIX else FORMATS[path.suffix.lower()].name
