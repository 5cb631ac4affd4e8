"""A VTK or PyVista dataset into what `Mesh` takes. Its cells number the faces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.polygons import segments_of, strip_triangles, triangulate
from viewer.geometry.runs import distinct, find_sorted, ranges, starts_of
from viewer.scene.shapes.arrays import as_coordinates, as_indices
from viewer.scene.shapes.attributes import by_face, value_attributes
from viewer.scene.shapes.topology import Cells, Labels

MAX_CUT_CELLS = 5_000_000
"""Past this, a volume mesh keeps only its surface: the tetrahedra would take gigabytes."""
_NUMBERS = "pickview numbers"
_COLOR_NAMES = ("rgb", "rgba", "color", "colors", "colour", "colours")
_TETRAHEDRON, _FIRST_OF_ANY_ORDER, _FIRST_BEZIER = 10, 60, 75
_ORIENTATION_SAMPLES = 64


def dataset_arguments(dataset: Any, notices: list[str]) -> dict[str, Any]:
    """The arrays may be the dataset's own."""
    grid = _with_explicit_points(dataset)
    points = grid.GetPoints()
    vertices = as_coordinates(_numpy(points.GetData()) if points else (), 3, "points", False)
    of_points = _values(dataset.GetPointData(), len(vertices), notices)
    of_cells = _values(dataset.GetCellData(), dataset.GetNumberOfCells(), notices)
    arguments: dict[str, Any] = {
        "vertices": vertices,
        "normals": _take_active(of_points, dataset.GetPointData().GetNormals(), 3),
        "uvs": _take_active(of_points, dataset.GetPointData().GetTCoords(), 2),
        "colors": _take_colors(of_points, dataset.GetPointData()),
    }
    if dataset.GetNumberOfCells() == 0:
        return arguments | {"attributes": value_attributes(of_points)}
    if grid.IsA("vtkPolyData"):
        arguments |= _elements(grid, vertices, None, None)
    else:
        numbered = _numbered(grid, len(vertices))
        surface = _outer_surface(numbered)
        arguments |= _elements(surface, vertices, *_numbers_of(surface))
        if (buried := _buried(grid, arguments["faces"], arguments["triangle_labels"].faces)).any():
            arguments["faces"] = arguments["faces"][~buried]
            arguments["triangle_labels"] = Labels(arguments["triangle_labels"].faces[~buried])
        _turn_outward(grid, vertices, arguments["faces"], arguments["triangle_labels"].faces)
        arguments["cells"] = _cells(numbered, notices)
    cells = [arguments[f"{kind}_labels"].faces for kind in ("triangle", "line", "point")]
    if arguments["colors"] is None and not len(cells[1]) + len(cells[2]):
        colors = _take_colors(of_cells, dataset.GetCellData())
        arguments["colors"] = None if colors is None else by_face(colors, cells[0])
    attributes = value_attributes(of_points, of_cells, np.concatenate(cells))
    return arguments | {"attributes": attributes}


def _numpy(array: Any) -> NDArray[Any]:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    if array.IsA("vtkBitArray"):
        from vtkmodules.vtkCommonCore import vtkUnsignedCharArray

        bits, array = array, vtkUnsignedCharArray()
        array.DeepCopy(bits)
    return np.asarray(vtk_to_numpy(array))


def _run(algorithm: Any, dataset: Any) -> Any:
    algorithm.SetInputData(dataset)
    algorithm.Update()
    return algorithm.GetOutput()


def _with_explicit_points(dataset: Any) -> Any:
    if dataset.IsA("vtkExplicitStructuredGrid"):  # VTK's surface filter crashes on a copy of one.
        from vtkmodules.vtkFiltersCore import vtkAppendFilter

        return _run(vtkAppendFilter(), dataset)
    if dataset.IsA("vtkPointSet"):
        return dataset
    from vtkmodules.vtkFiltersGeneral import vtkImageDataToPointSet, vtkRectilinearGridToPointSet

    return _run(
        (vtkImageDataToPointSet if dataset.IsA("vtkImageData") else vtkRectilinearGridToPointSet)(), dataset
    )


def _values(table: Any, count: int, notices: list[str]) -> dict[str, NDArray[Any]]:
    values = {}
    for place in range(table.GetNumberOfArrays()):
        name = _name_of(table.GetAbstractArray(place))
        if (array := table.GetArray(place)) is None:
            notices.append(f'The array "{name}" holds no numbers, and was skipped.')
        elif array.GetNumberOfTuples() != count:
            raise ValueError(f'"{name}" has {array.GetNumberOfTuples():,} rows, where {count:,} are needed')
        elif count:
            values[name] = _numpy(array)
    return values


def _name_of(array: Any) -> str:
    name = array.GetName() or "values"
    return name.decode("latin-1") if isinstance(name, bytes) else str(name)


def _take_active(values: dict[str, NDArray[Any]], array: Any, width: int) -> NDArray[Any] | None:
    fits = array is not None and array.GetNumberOfComponents() == width
    return values.pop(_name_of(array), None) if fits else None


def _take_colors(values: dict[str, NDArray[Any]], table: Any) -> NDArray[Any] | None:
    """As in VTK, three or four bytes are a colour if they are the active scalars. So they are if named so."""
    active = table.GetScalars() and _name_of(table.GetScalars())
    for name, array in values.items():
        is_color = array.dtype == np.uint8 and array.shape[1:] in ((3,), (4,))
        if is_color and (name == active or name.lower() in _COLOR_NAMES):
            return values.pop(name)
    return None


def _numbered(grid: Any, point_count: int) -> Any:
    """A copy whose only values are the numbers of its points and cells, which filters then carry along."""
    from vtkmodules.util.numpy_support import numpy_to_vtk

    if grid.IsA("vtkUnstructuredGrid"):
        _check_cells(grid, point_count)
    copy = grid.NewInstance()
    copy.CopyStructure(grid)
    for table, count in ((copy.GetPointData(), point_count), (copy.GetCellData(), grid.GetNumberOfCells())):
        numbers = numpy_to_vtk(np.arange(count, dtype=np.int32), deep=True)
        numbers.SetName(_NUMBERS)
        table.AddArray(numbers)
    if ghosts := grid.GetCellGhostArray():
        copy.GetCellData().AddArray(ghosts)
    return copy


def _check_cells(grid: Any, point_count: int) -> None:
    """VTK's filters trust a cell's indices, and that it has as many as its type calls for."""
    from vtkmodules.vtkCommonDataModel import vtkGenericCell

    _, sizes = _runs(grid.GetCells(), point_count)
    types = _numpy(grid.GetCellTypes())
    if len(types) != len(sizes):
        raise ValueError(f"it gives the types of {len(types):,} cells, but has {len(sizes):,}")
    cell = vtkGenericCell()
    for kind in np.flatnonzero(np.bincount(types)).tolist():
        cell.SetCellType(kind)
        if cell.GetCellType() != kind:
            raise ValueError(f"cell {(types == kind).argmax()} has the unknown type {kind}")
        if kind >= _FIRST_BEZIER:  # Their points do not lie on them.
            raise ValueError("Bézier cells are not read; tessellate them first")
        needed = cell.GetNumberOfPoints() if kind < _FIRST_OF_ANY_ORDER else 0  # 0 for a polygon, say.
        if needed and (wrong := (types == kind) & (sizes != needed)).any():
            raise ValueError(
                f"cell {wrong.argmax()} has {sizes[wrong][0]} points, where its type has {needed}"
            )


def _numbers_of(filtered: Any) -> tuple[Ints, Ints]:
    arrays = (table.GetArray(_NUMBERS) for table in (filtered.GetPointData(), filtered.GetCellData()))
    points, cells = (np.empty(0, np.int32) if array is None else _numpy(array) for array in arrays)
    return points, cells


def _outer_surface(grid: Any) -> Any:
    """At its first level of subdivision, a curved face is split at its own mid-side nodes."""
    from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter

    surface = vtkDataSetSurfaceFilter()
    surface.SetNonlinearSubdivisionLevel(1)
    return _run(surface, grid)


def _buried(grid: Any, triangles: Ints, cells: Ints) -> Bools:
    """The triangles that lie between two volume cells.

    VTK keeps the face that two curved cells share if they differ in handedness.
    """
    buried = np.zeros(len(triangles), bool)
    if not grid.IsA("vtkUnstructuredGrid"):
        return buried
    types = _numpy(grid.GetCellTypes())[cells]
    examples = {kind: int(cells[(types == kind).argmax()]) for kind in np.flatnonzero(np.bincount(types))}
    if all(grid.GetCell(cell).IsLinear() for cell in examples.values()):
        return buried
    volumes = [kind for kind, cell in examples.items() if grid.GetCell(cell).GetCellDimension() == 3]
    rows = np.flatnonzero(np.isin(types, volumes))
    buried[rows] = _cells_with_all_corners(triangles[rows].astype(np.int64), cells[rows]) > 1
    return buried


def _cells_with_all_corners(triangles: Ints, cells: Ints) -> Ints:
    """For each triangle, how many cells have all three of its corners among those of their own triangles."""
    uses = distinct((triangles << 32 | cells[:, None]).ravel())
    users = np.bincount(uses >> 32)
    # The candidates are the users of its least used corner, since thousands of cells can meet on an axis.
    rarest = triangles[np.arange(len(triangles)), users[triangles].argmin(axis=1)]
    rows = np.repeat(np.arange(len(triangles)), users[rarest])
    candidates = uses[ranges(starts_of(users)[rarest], users[rarest])] & 0xFFFFFFFF
    for corners in triangles.T:
        _, is_used = find_sorted(uses, corners[rows] << 32 | candidates)
        rows, candidates = rows[is_used], candidates[is_used]
    return np.bincount(rows, minlength=len(triangles))


def _turn_outward(grid: Any, vertices: Floats, triangles: Ints, cells: Ints) -> None:
    """Grids may be left-handed, and programs disagree on a wedge's order. A sample of each type decides."""
    types = _numpy(grid.GetCellTypes())[cells] if grid.IsA("vtkUnstructuredGrid") else np.zeros_like(cells)
    for kind in np.flatnonzero(np.bincount(types)):
        rows, votes = np.flatnonzero(types == kind), 0.0
        for row in rows[:: 1 + len(rows) // _ORIENTATION_SAMPLES].tolist():
            cell = grid.GetCell(int(cells[row]))
            if cell.GetCellDimension() == 3:
                centre = _numpy(cell.GetPoints().GetData()).mean(axis=0)
                votes += np.sign(np.linalg.det(vertices[triangles[row]] - centre))
        if votes < 0:
            triangles[rows] = triangles[rows, ::-1]


def _runs(cells: Any, point_count: int) -> tuple[Ints, Ints]:
    """The points of a vtkCellArray's cells end to end, and the size of each."""
    if cells is None or cells.GetNumberOfCells() == 0:
        return np.empty(0, np.int32), np.empty(0, np.int64)
    corners, offsets = _numpy(cells.GetConnectivityArray()), _numpy(cells.GetOffsetsArray())
    sizes = np.diff(offsets).astype(np.int64)
    if offsets[0] != 0 or offsets[-1] != len(corners) or sizes.min() < 0:
        raise ValueError("the offsets of its cells do not fit their points")
    return as_indices(corners, (), point_count, "a cell", False), sizes


def _elements(surface: Any, vertices: Floats, points: Ints | None, cells: Ints | None) -> dict[str, Any]:
    """`points` and `cells` number those of a vtkPolyData, whose cells run through four lists in turn."""
    lists = (surface.GetVerts(), surface.GetLines(), surface.GetPolys(), surface.GetStrips())
    runs = [_runs(each, surface.GetNumberOfPoints()) for each in lists]
    dots, stops, corners, strips = (rows if points is None else points.take(rows) for rows, _ in runs)
    dot_sizes, line_sizes, polygon_sizes, strip_sizes = (sizes for _, sizes in runs)
    first_line, first_polygon, first_strip, _ = np.cumsum([len(sizes) for _, sizes in runs])
    segments, polylines = segments_of(line_sizes)
    fans, polygons = triangulate(vertices, corners, polygon_sizes)
    zigzags, of_strips = strip_triangles(strip_sizes)
    triangles = np.concatenate([corners.take(fans), strips.take(zigzags)])
    arguments: dict[str, Any] = {}
    for keyword, kind, rows, owners in (
        ("faces", "triangle", triangles, np.concatenate([polygons + first_polygon, of_strips + first_strip])),
        ("lines", "line", stops.take(segments), polylines + first_line),
        ("points", "point", dots, np.repeat(np.arange(len(dot_sizes)), dot_sizes)),
    ):
        if cells is not None:  # The rows of one cell must be adjacent.
            order = np.argsort(cells.take(owners), kind="stable")
            rows, owners = rows[order], cells.take(owners[order])
        arguments |= {keyword: rows, f"{kind}_labels": Labels(owners.astype(np.int32))}
    return arguments


def _cells(grid: Any, notices: list[str]) -> Cells | None:
    from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter

    count = grid.GetNumberOfCells()
    if grid.GetMaxSpatialDimension() < 3:
        return None
    if count > MAX_CUT_CELLS:
        notices.append(f"It has more than {MAX_CUT_CELLS:,} cells, so a section shows no values inside it.")
        return None
    if not (grid.IsA("vtkUnstructuredGrid") and grid.IsHomogeneous() and grid.GetCellType(0) == _TETRAHEDRON):
        splitter = vtkDataSetTriangleFilter()
        splitter.TetrahedraOnlyOn()
        grid = _run(splitter, grid)
    corners, sizes = _runs(grid.GetCells(), grid.GetNumberOfPoints())
    points, numbers = _numbers_of(grid)
    return Cells(points.take(corners).reshape(-1, 4), numbers, count) if len(sizes) else None
