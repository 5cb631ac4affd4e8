"""The columns of a table of landmarks, as programs and people head them."""

from collections.abc import Sequence

from viewer.formats.tables.cells import Numbers, is_number
from viewer.formats.tables.layout import Columns, TableLayout, heading_of

XYZ = ("x", "y", "z")
WEIGHTS, NORMAL = ("b0", "b1", "b2"), ("nx", "ny", "nz")
WRITTEN = (
    "name",
    *XYZ,
    "object",
    "face",
    "triangle",
    *WEIGHTS,
    *NORMAL,
    "segment",
    "cloud_point",
    "topology",
)
NAME_HEADINGS = (
    "name",
    "label",
    "landmark",
    "landmarkname",
    "pointname",
    "names",
    "labels",
    "landmarks",
    "lm",
)
_NUMBER_HEADINGS = ("point", "id", "index", "landmarkid", "pointid", "pt", "no", "nr", "number")
_SPECIMEN_HEADINGS = (
    "specimen",
    "specimenid",
    "subject",
    "subjectid",
    "sample",
    "individual",
    "patient",
    "scan",
)
_AXIS_HEADINGS = (
    "{}",
    "pos{}",
    "position{}",
    "point{}",
    "points{}",
    "{}coord",
    "{}coordinate",
    "coord{}",
    "{}pos",
    "p{}",
)
_HEIGHTS = ("elevation", "elev", "height", "z", "h", "up", "u", "level", "rl", "altitude")


def _without_header(cells: list[str]) -> Sequence[str] | None:
    numeric = list(map(is_number, cells))
    if numeric in ([True] * 3, [True, True, True, False]):
        return (*XYZ, "name")[: len(cells)]
    if len(cells) < 4 or not all(numeric[1:]):
        return None
    if not numeric[0] or cells[0].startswith("'"):
        return ("name", *XYZ) if len(cells) == 4 or _are_colours_or_normals(cells[4:]) else None
    # Four numbers are an index and a position, but not if the first could be a coordinate.
    could_be_index = cells[0].strip().isdecimal()
    if len(cells) == 4:
        return ("name", *XYZ) if could_be_index else None
    if could_be_index:
        return XYZ if _are_colours_or_normals(cells[3:]) else None
    return XYZ if _are_colours_or_normals(cells[3:]) or _are_colours_or_normals(cells[4:]) else None


def _are_colours_or_normals(cells: list[str]) -> bool:
    """Threes of bytes, or of numbers from -1 to 1."""
    try:
        values = list(map(Numbers(cells).read, cells))
    except ValueError:
        return False
    in_range = all(abs(value) <= 1 or (value.is_integer() and 0 <= value <= 255) for value in values)
    return len(values) in (3, 6) and in_range


LANDMARK_COLUMNS = Columns(
    {heading: [heading.replace("_", "")] for heading in (*WRITTEN, "gap", "defined")}
    | {axis: [each.format(axis) for each in _AXIS_HEADINGS] for axis in XYZ}
    | {"name": NAME_HEADINGS + _NUMBER_HEADINGS, "specimen": _SPECIMEN_HEADINGS},
    required=XYZ,
    without_header=_without_header,
    alternatives=(
        {"x": ["l", "r"], "y": ["p", "a"], "z": ["s"]},  # 3D Slicer
        {axis: [f"points{index}", f"coordinates{index}"] for index, axis in enumerate(XYZ)},  # ParaView
        {"x": ["easting", "east", "e"], "y": ["northing", "north", "n"], "z": _HEIGHTS},
    ),
    never_has_footer=frozenset({"topology"}),
)


_TAKEN = frozenset(map(heading_of, (*WRITTEN, "gap", "defined", *_SPECIMEN_HEADINGS)))


def value_heading(field: str) -> str:
    """The field's own name, unless reading would take that for one of the table's columns."""
    return f"data.{field}" if heading_of(field) in _TAKEN else field


def name_column(layout: TableLayout, rows: list[list[str]]) -> int | None:
    """The column that tells the rows apart. One that says the same in every row names the specimen."""
    places, headings = layout.places, list(map(heading_of, layout.header))
    if not headings or "topology" in places:
        return places.get("name")
    headed = [headings.index(each) for each in NAME_HEADINGS + _NUMBER_HEADINGS if each in headings]
    headed = [place for place in headed if any(row[place].strip() for row in rows)]
    others = [place for place in range(layout.width) if place not in places.values()]
    others = [place for place in others if all(row[place].strip() for row in rows)]
    words = [place for place in others if not all(is_number(row[place]) for row in rows)]
    # What stands before the position identifies the row, and what stands after it describes it.
    leading = {place for place in others if place < min(places[axis] for axis in XYZ)}
    counts = [place for place in sorted(leading) if all(row[place].strip().isdecimal() for row in rows)]
    unheaded = sorted(words + counts, key=lambda place: place not in leading)
    candidates = headed + unheaded + ([places["specimen"]] if "specimen" in places else [])
    differing = (place for place in candidates if len({row[place].strip() for row in rows}) > 1)
    return next(differing, next(iter(candidates if len(rows) == 1 else headed), None))
