"""The kinds of compiled function. None imports numba until it has to, as that takes 0.2 s.

Each is compiled on first use, once for each installation, and runs without the GIL.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from viewer.kernels.jit.array_arguments import ArrayKernel
from viewer.kernels.jit.standalone import Arguments, Result, StandaloneKernel

Function = TypeVar("Function", bound=Callable[..., Any])


def standalone(function: Callable[Arguments, Result]) -> StandaloneKernel[Arguments, Result]:
    """A kernel that takes integers and addresses, returns one integer at most, and allocates nothing.

    Its machine code needs nothing of numba, so a process that only clicks never imports that.
    """
    return StandaloneKernel(function)


def standalone_on_arrays(function: Function) -> Function:
    """The same, but it also takes arrays, floats, flags and tuples. Each array costs a call 2 µs."""
    return ArrayKernel(function)  # type: ignore[return-value]


def compiled(function: Function) -> Function:
    """A kernel that may take, make and return arrays."""
    return _Compiled(function)  # type: ignore[return-value]


def inlined(function: Function) -> Function:
    """A part of kernels that makes and returns no arrays.

    It compiles sooner than they do, and costs neither a call nor reference counts.
    """
    return _Inlined(function)  # type: ignore[return-value]


def in_python(function: Any) -> Callable[..., Any]:
    """An `inlined` function of plain arithmetic, for Python to call on numbers or arrays."""
    return function.function


class _Deferred:
    """Stands for a numba dispatcher, which is made when it is first needed."""

    dispatcher: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this when it meets the object in a kernel."""
        return self.dispatcher._numba_type_


class _Compiled(_Deferred):
    @cached_property
    def dispatcher(self) -> Any:
        from viewer.kernels.jit.dispatchers import cached_dispatcher

        return cached_dispatcher(self.function)

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)


class _Inlined(_Deferred):
    @cached_property
    def dispatcher(self) -> Any:
        from viewer.kernels.jit.dispatchers import inlined_dispatcher

        return inlined_dispatcher(self.function)
