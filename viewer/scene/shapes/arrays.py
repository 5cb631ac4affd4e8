"""A caller's arrays, checked and put in the form that a mesh keeps. Compiled code trusts the results."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.colors import as_srgb_alpha
from viewer.geometry.polygons import triangulate

NO_INDICES: dict[tuple[int, ...], Ints] = {
    row: read_only(np.empty((0, *row), np.int32)) for row in ((), (2,), (3,), (4,))
}
_COLOR_RANGE = "colors must run from 0 to 1, or as whole numbers from 0 to 255"
_COLOR_ROUNDING = 1e-3
_UNSIGNED = {np.dtype(f"i{size}"): np.dtype(f"u{size}") for size in (4, 8)}


def as_coordinates(given: ArrayLike, width: int, name: str, copy: bool) -> Floats:
    array = _numbers(given, name)
    if array.shape[1:] != (width,):
        if array.size:
            raise ValueError(f"{name} must have shape (n, {width}), not {array.shape}")
        array = array.reshape(0, width)
    return _kept(array, np.float32 if array.dtype == np.float32 else np.float64, copy)


def as_colors(given: ArrayLike, copy: bool) -> NDArray[Any]:
    array = _numbers(given, "colors")
    if array.ndim != 2 or array.shape[1] not in (3, 4):
        raise ValueError(f"colors must have shape (n, 3) or (n, 4), not {array.shape}")
    bytewise = array.dtype == np.uint8 or (array.dtype.kind in "iu" and array.max(initial=0) > 1)
    if bytewise and array.dtype != np.uint8 and not 0 <= array.min() <= array.max() <= 255:
        raise ValueError(_COLOR_RANGE)
    if array.shape[1] == 3:
        rgb, array, copy = array, np.empty((len(array), 4), np.uint8 if bytewise else array.dtype), False
        for channel, values in enumerate((*rgb.T, 255 if bytewise else 1)):
            array[:, channel] = values
    return _kept(array, np.uint8, copy) if bytewise else as_coordinates(array, 4, "colors", copy)


def as_display_colors(given: ArrayLike) -> NDArray[Any]:
    """sRGB, which ends at white: floats above 1 are bytes if they can be, and otherwise a mistake."""
    if isinstance(given, list | tuple | np.ndarray) and len(given) and isinstance(given[0], str):
        names, rows = np.unique(given, return_inverse=True)
        given = np.round([255 * as_srgb_alpha(str(name)) for name in names]).astype(np.uint8)[rows]
    array = _numbers(given, "colors")
    if array.dtype.kind == "f" and (array > 1 + _COLOR_ROUNDING).any():
        if not ((array >= 0) & (array <= 255) & (array == np.floor(array))).all():
            raise ValueError(_COLOR_RANGE)
        array = array.astype(np.uint8)
    return as_colors(array, False)


def as_values(given: ArrayLike, name: str, copy: bool) -> NDArray[Any]:
    """Numbers (n,) or vectors (n, k), in their own type."""
    array = np.asarray(given) if getattr(given, "dtype", None) == np.bool_ else _numbers(given, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have shape (n,) or (n, k), not {array.shape}")
    return _kept(array, array.dtype.newbyteorder("="), copy)


def restore_read_only(owner: object, state: dict[str, Any]) -> None:
    """Pickling makes arrays writable."""
    vars(owner).update(
        {name: read_only(value) if isinstance(value, np.ndarray) else value for name, value in state.items()}
    )


def as_indices(given: ArrayLike | None, row: tuple[int, ...], count: int, name: str, copy: bool) -> Ints:
    """int32 (n, *row), each from 0 to `count` - 1."""
    if given is None or (array := _numbers(given, name)).size == 0:
        return NO_INDICES[row]
    if array.ndim == 0 or array.shape[1:] != row:
        raise ValueError(f"{name} must have shape {('n', *row)}, not {array.shape}".replace("'", ""))
    if (stray := first_stray_index(array, count)) is not None:
        index = array.flat[stray]
        if index != np.floor(index):
            raise ValueError(f"{name} must hold whole numbers, not {index}")
        raise ValueError(f"{name} holds the index {index}, but there are {count} to choose from")
    return _kept(array, np.int32, copy)


def first_stray_index(indices: NDArray[Any], count: int) -> int | None:
    """The flat position of the first entry that is not a whole number from 0 to `count` - 1."""
    if indices.dtype in _UNSIGNED:  # Seen as unsigned, a negative index is too large.
        indices = indices.view(_UNSIGNED[indices.dtype])
    if indices.size == 0 or (indices.dtype.kind == "u" and _largest(indices) < count):
        return None
    sound = (indices >= 0) & (indices < count) & (indices == np.floor(indices))
    return None if sound.all() else int(sound.argmin())


def as_column(given: ArrayLike | None, length: int, name: str, copy: bool) -> Ints | None:
    """One whole number for each of `length` rows."""
    if given is None:
        return None
    array = _numbers(given, name)
    if array.shape != (length,) or (length and array.dtype.kind not in "iu"):
        raise ValueError(f"{name} must be {length} whole numbers")
    return _kept(array, array.dtype if length else np.int32, copy)


def as_triangles(vertices: Floats, faces: Any, copy: bool) -> tuple[Ints, Ints | None]:
    """The triangles, and each one's polygon where the faces are not all triangles."""
    try:
        table = np.asarray(() if faces is None else faces)
    except ValueError:  # Polygons of mixed sizes.
        table = None
    if table is None or (table.dtype == object and table.ndim == 1):
        try:
            sizes, flat = np.fromiter(map(len, faces), np.int64), np.array(list(chain.from_iterable(faces)))
        except (TypeError, ValueError):
            raise ValueError("faces must be a list of polygons, each a list of vertex numbers") from None
    elif table.ndim != 2 or table.shape[1] <= 3:
        return as_indices(table, (3,), len(vertices), "faces", copy), None
    else:
        sizes, flat = np.full(len(table), table.shape[1]), table.ravel()
    corners = as_indices(flat, (), len(vertices), "faces", False)
    positions, polygons = triangulate(vertices, corners, sizes)
    return read_only(corners.take(positions)), read_only(polygons)


def _largest(array: NDArray[Any]) -> Any:
    """`argmax` starts sooner than `max`, but copies an array that has gaps."""
    return array.item(array.argmax()) if array.flags.c_contiguous else array.max()


def _numbers(given: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(given)
        if array.dtype.kind in "fiu":
            return array
        if array.dtype.kind in "Ob":
            return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} must be an array of real numbers, with rows of one length")


def _kept(array: NDArray[Any], dtype: DTypeLike, copy: bool) -> NDArray[Any]:
    return read_only(np.array(array, dtype, order="C", copy=copy or not array.flags.aligned or None))
