"""The names of numba's untyped objects in annotations."""

from collections.abc import Callable
from typing import Any, TypeAlias

TypingContext: TypeAlias = Any
CodegenContext: TypeAlias = Any
Signature: TypeAlias = Any
NumbaType: TypeAlias = Any
Intrinsic: TypeAlias = tuple[Signature, Callable[..., Any]] | None
"""A call's signature and what emits its code, or None for arguments that do not fit."""
