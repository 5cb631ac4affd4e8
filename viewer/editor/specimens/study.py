"""A folder of models as one study: what each specimen lacks, and the landmarks of all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from viewer.editor.files.landmark_files import import_file, sidecar_of, values_at_landmarks
from viewer.editor.files.opening import models_in
from viewer.editor.state.data_set import Specimen
from viewer.editor.tools.landmark import with_template
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import notice, prefixed
from viewer.formats.landmarks import read_landmarks
from viewer.formats.landmarks.spreadsheet import rows_of
from viewer.formats.landmarks.study import Configuration
from viewer.formats.loading import load
from viewer.progress import report
from viewer.scene.units import conversion

_LENGTHS = ("x", "y", "z", "gap")


def specimens_in(folder: Path) -> list[Specimen]:
    """Reads only the files beside the models."""
    return [_specimen(model) for model in models_in(folder)]


def study_names(template: Sequence[str], lists: Iterable[Sequence[str]]) -> list[str]:
    """The template's names and then any others. With no template, the longest list gives the order."""
    names, counts = list(template), Counter(template)
    for each in sorted(lists, key=len, reverse=True):
        names += (further := lacking(each, counts))
        counts.update(further)
    return names


def lacking(names: Iterable[str], present: Iterable[str] | Counter[str]) -> list[str]:
    """In order. A name that is wanted twice must be there twice."""
    left, missing = Counter(present), []
    for name in names:
        left[name] -= 1
        if left[name] < 0:
            missing.append(name)
    return missing


def gather(folder: Path, template: Sequence[str] = ()) -> tuple[list[Configuration], list[str]]:
    """Every specimen as its window would export it, and notices. Raises LoadError."""
    specimens = specimens_in(folder)
    if broken := next((each for each in specimens if each.problem), None):
        raise LoadError(folder, f"the landmarks of {broken.path.name} cannot be read: {broken.problem}")
    if not any(each.placed for each in specimens):
        raise LoadError(folder, "no model in the folder has landmarks beside it")
    names = study_names(template, (each.names for each in specimens))
    study: list[Configuration] = []
    notices: list[str] = []
    for specimen in specimens:
        report("Reading specimens", len(study) / len(specimens))
        study.append(_configuration(specimen, names, notices))
    incomplete = [each.model.name for each in study if not all(place for _, place in each.points)]
    notices += notice("Landmarks are marked as missing in", incomplete)
    notices += notice(
        "Not in the template, and written after its names", names[len(template) :] if template else []
    )
    return _in_one_unit(study, notices), notices


def _specimen(model: Path) -> Specimen:
    if not (sidecar := sidecar_of(model)).exists():
        return Specimen(model)
    try:
        entries = read_landmarks(sidecar)
    except LoadError as error:
        return Specimen(model, problem=error.cause)
    placed = tuple(entry.name for entry in entries if entry.position or entry.is_tied)
    return Specimen(model, tuple(entry.name for entry in entries), placed)


def _configuration(specimen: Specimen, names: Sequence[str], notices: list[str]) -> Configuration:
    """The model is read too, as it may have changed since its landmarks were placed."""
    if not specimen.placed:
        return Configuration(specimen.path, [{"name": name} for name in names])
    scene = load(specimen.path)
    imported = import_file(scene, sidecar_of(specimen.path))
    notices += [prefixed(specimen.path.name, text) for text in imported.notices]
    scene.landmarks = with_template(imported.landmarks, names)
    return Configuration(specimen.path, rows_of(scene, values_at_landmarks(scene)), scene.unit, scene.space)


def _in_one_unit(study: list[Configuration], notices: list[str]) -> list[Configuration]:
    unit = next((each.unit for each in study if each.unit), None)
    converted = []
    for number, each in enumerate(study):
        if (factor := conversion(each.unit, unit)) != 1:
            rows = [row | {key: row[key] * factor for key in _LENGTHS if key in row} for row in each.rows]
            study[number] = replace(each, rows=rows, unit=unit)
            converted.append(each.model.name)
    notices += notice(f"Converted to {unit}", converted)
    return study
