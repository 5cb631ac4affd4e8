"""Records that Python and the kernels share.

A class with annotated fields states a layout once. It is the type of a kernel's parameter, and `dtype_of`
turns it into the NumPy dtype of a table. No such class is ever instantiated.
"""

import struct
from typing import Annotated, Any, TypeAlias, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Int: TypeAlias = int | np.integer[Any]
"""int64 in a kernel. A flag is one too."""
Address: TypeAlias = Int
Numbers: TypeAlias = NDArray[Any]
"""An array within a record, or a pointer that is indexed like a flat array."""
Int32: TypeAlias = Annotated[Int, np.int32]
Float32: TypeAlias = Annotated[float, np.float32]
StoredVec3: TypeAlias = Annotated[Numbers, np.float64, 4]
"""x, y, z and 0, to load as one SIMD vector."""


def dtype_of(layout: type) -> np.dtype[np.void]:
    """The fields in their order, with no padding. `Annotated[Numbers, type, shape]` is an array."""

    def field(hint: Any) -> tuple[Any, ...]:
        if get_origin(hint) is Annotated:
            return get_args(hint)[1:]
        return (np.int64 if hint == Int else np.float64 if hint is float else dtype_of(hint),)

    return np.dtype(
        [(name, *field(hint)) for name, hint in get_type_hints(layout, include_extras=True).items()]
    )


def one_record(dtype: np.dtype[Any], **fields: Any) -> NDArray[Any]:
    """A table of one row, in which the fields that are not given are 0."""
    table = np.zeros(1, dtype)
    for name, value in fields.items():
        table[name] = value
    return table


def offset_of(dtype: np.dtype[Any], path: str) -> int:
    """In bytes. A dot leads into a nested record."""
    return _field_at(dtype, path)[1]


def struct_of(dtype: np.dtype[Any], *paths: str) -> struct.Struct:
    """Reads or writes these fields as a flat tuple, ten times as fast as NumPy. Writing zeroes the gaps."""
    codes, end = "=", 0
    for path in paths:
        field, offset = _field_at(dtype, path)
        if offset < end:
            raise ValueError(f"{path} must come after the fields before it")
        code = "q" if field.base == np.int64 else field.base.char
        codes, end = (
            f"{codes}{offset - end}x{field.itemsize // field.base.itemsize}{code}",
            offset + field.itemsize,
        )
    return struct.Struct(codes)


def _field_at(dtype: Any, path: str) -> tuple[Any, int]:
    offset = 0
    for name in path.split("."):
        dtype, within = dtype.fields[name]
        offset += within
    return dtype, offset
