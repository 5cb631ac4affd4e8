"""The landmarks of many specimens at once: as one table, as TPS, or as a folder of 3D Slicer's files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.formats.common.text import decode_file_name
from viewer.formats.landmarks import slicer, spreadsheet
from viewer.formats.tables.cells import decimal_text
from viewer.formats.tables.writing import table_bytes


class Configuration(Struct, frozen=True):
    """One specimen's landmarks, with no hold on its model. All of a study have the same names in order."""

    model: Path
    rows: list[dict[str, Any]]
    """As `spreadsheet.rows_of` gives them."""
    unit: str | None = None
    space: str | None = None

    @property
    def points(self) -> list[slicer.NamedPoint]:
        return [(row["name"], (row["x"], row["y"], row["z"]) if "x" in row else None) for row in self.rows]


def study_table(study: Sequence[Configuration]) -> bytes:
    """A row for each landmark of each specimen. A missing one has empty cells."""
    columns = spreadsheet.columns_of([row for each in study for row in each.rows])
    specimens = [name for name, each in zip(_names(study), study, strict=True) for _ in each.rows]
    return table_bytes({"specimen": list(map(decode_file_name, specimens)), **columns})


def study_tps(study: Sequence[Configuration]) -> bytes:
    """Rohlf's TPS format. A missing landmark is NA as in R's geomorph: tpsDig's -1 is a coordinate here."""
    lines = []
    for name, each in zip(_names(study), study, strict=True):
        lines.append(f"LM3={len(each.rows)}")
        lines += [" ".join(map(decimal_text, place)) if place else "NA NA NA" for _, place in each.points]
        # Readers find a key anywhere in a line, so no name may hold an equals sign.
        lines += ["SCALE=1", "ID=" + re.sub(r"[=\r\n]", "_", decode_file_name(name))]
    return "\n".join([*lines, ""]).encode()


_WRITERS = {".csv": study_table, ".tps": study_tps}


def check_target(path: PathLike) -> None:
    """Raises SaveError."""
    path = Path(path)
    if path.suffix and path.suffix.lower() not in _WRITERS and not path.is_dir():
        raise SaveError(path, "a study is written as .csv, as .tps, or into a folder that has no suffix")


def write_study(study: Sequence[Configuration], path: PathLike, sources: Iterable[PathLike] = ()) -> None:
    """Raises SaveError."""
    check_target(path := Path(path))
    if write := _WRITERS.get(path.suffix.lower()):
        contents = {path: write(study)}
    else:
        contents = {
            path / f"{name}.mrk.json": slicer.markups_of(each.points, each.space, each.unit, [each.model])
            for name, each in zip(_names(study), study, strict=True)
        }
        try:
            path.mkdir(exist_ok=True)
        except OSError as error:
            raise SaveError(path, (error.strerror or str(error)).lower()) from error
    sources = list(sources)
    for target, data in contents.items():
        with write_atomically(target, sources) as file:
            file.write(data)


def _names(study: Sequence[Configuration]) -> list[str]:
    """Each model's name, with its suffix only where that is needed to tell two apart."""
    stems = Counter(each.model.stem.casefold() for each in study)
    return [each.model.name if stems[each.model.stem.casefold()] > 1 else each.model.stem for each in study]
