"""A folder of models as one study: what each specimen lacks, and the landmarks of all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import structs

from viewer.editor.files.landmark_files import (
    import_file,
    values_at_landmarks,
    with_semilandmarks,
)
from viewer.editor.files.opening import models_in
from viewer.editor.state.data_set import Specimen
from viewer.editor.tools.landmark import with_template
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import notice, prefixed
from viewer.formats.common.reading import reading
from viewer.formats.common.sidecar import sidecar_of
from viewer.formats.landmarks import read_contents
from viewer.formats.landmarks.contents import ModelFacts
from viewer.formats.landmarks.spreadsheet import rows_of
from viewer.formats.landmarks.study import Configuration
from viewer.formats.landmarks.templates import Template
from viewer.formats.loading import load
from viewer.progress import report
from viewer.scene.curves.plans import CurvePlan, fewest_points
from viewer.scene.units import conversion

_LENGTHS = ("x", "y", "z", "gap")


def specimens_in(folder: Path) -> list[Specimen]:
    """Reads only the files beside the models."""
    return [_specimen(model) for model in models_in(folder)]


def study_template(given: Template | None, specimens: Sequence[Specimen]) -> Template:
    """The given names and curves, and then any others. With none given, the longest list sets the order."""
    names, curves = (list(given.names), {plan.name: plan for plan in given.curves}) if given else ([], {})
    counts = Counter(names)
    for each in sorted(specimens, key=lambda specimen: -len(specimen.names)):
        names += (further := lacking(each.names, counts))
        counts.update(further)
        curves |= {plan.name: plan for plan in each.curves if plan.name not in curves}
    return Template(names, list(curves.values()))


def lacking(names: Iterable[str], present: Iterable[str] | Counter[str]) -> list[str]:
    """In order. A name that is wanted twice must be there twice."""
    left, missing = Counter(present), []
    for name in names:
        left[name] -= 1
        if left[name] < 0:
            missing.append(name)
    return missing


def gather(folder: Path, template: Template | None = None) -> tuple[list[Configuration], list[str]]:
    """Every specimen as its window would export it, and notices. Raises LoadError."""
    specimens = specimens_in(folder)
    if broken := next((each for each in specimens if each.problem), None):
        raise LoadError(folder, f"the landmarks of {broken.path.name} cannot be read: {broken.problem}")
    if not any(each.placed or each.curves for each in specimens):
        raise LoadError(folder, "no model in the folder has landmarks beside it")
    wanted = study_template(template, specimens)
    study: list[Configuration] = []
    notices: list[str] = []
    for specimen in specimens:
        report("Reading specimens", len(study) / len(specimens))
        study.append(_configuration(specimen, wanted, notices))
    incomplete = [each.model.name for each in study if not all(place for _, place in each.points)]
    notices += notice("Landmarks are marked as missing in", incomplete)
    if template:
        others = wanted.names[len(template.names) :] + [
            plan.name for plan in wanted.curves[len(template.curves) :]
        ]
        notices += notice("Not in the template, and written as well", others)
    return _in_one_unit(study, notices), notices


def _specimen(model: Path) -> Specimen:
    if not (sidecar := sidecar_of(model)).exists():
        return Specimen(model)
    try:
        contents = read_contents(sidecar, ModelFacts())
    except LoadError as error:
        return Specimen(model, problem=error.cause)
    entries = contents.landmarks
    placed = tuple(entry.name for entry in entries if entry.position or entry.is_tied)
    plans = [(CurvePlan.of(each), len(each.points)) for each in contents.measurements]
    curves = tuple(plan for plan, points in plans if plan and points >= fewest_points(plan.closed))
    return Specimen(model, tuple(entry.name for entry in entries), placed, curves)


def _configuration(specimen: Specimen, wanted: Template, notices: list[str]) -> Configuration:
    """The model is read too, as it may have changed since its landmarks were placed."""
    if not (specimen.placed or specimen.curves):
        names = wanted.names + [name for plan in wanted.curves for name in plan.names]
        return Configuration(specimen.path, [{"name": name} for name in names])
    scene = load(specimen.path)
    imported = import_file(scene, sidecar_of(specimen.path))
    notices += [prefixed(specimen.path.name, text) for text in imported.notices]
    scene.landmarks, scene.measurements = (
        with_template(imported.landmarks, wanted.names),
        imported.measurements,
    )
    with reading(specimen.path):
        scene = with_semilandmarks(scene, wanted.curves)
    return Configuration(specimen.path, rows_of(scene, values_at_landmarks(scene)), scene.unit, scene.space)


def _in_one_unit(study: list[Configuration], notices: list[str]) -> list[Configuration]:
    unit = next((each.unit for each in study if each.unit), None)
    converted = []
    for number, each in enumerate(study):
        if (factor := conversion(each.unit, unit)) != 1:
            rows = [row | {key: row[key] * factor for key in _LENGTHS if key in row} for row in each.rows]
            study[number] = structs.replace(each, rows=rows, unit=unit)
            converted.append(each.model.name)
    notices += notice(f"Converted to {unit}", converted)
    return study
