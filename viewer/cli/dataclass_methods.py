"""Compiles each method of a dataclass when it is first used, in a process that is pickview's own.

Before Python 3.13, `dataclass` compiles six methods one by one, which takes a millisecond a class. A start
defines over a hundred classes, and uses few of those methods.
"""

import dataclasses
from collections.abc import Callable
from functools import cache, partial
from typing import Any


class _DeferredMethod:
    """A descriptor that puts the real method in its own place."""

    def __init__(self, create: Callable[..., Any], name: str, *source: Any, **options: Any) -> None:
        self.__name__ = name
        self._method = cache(partial(create, name, *source, **options))

    def __call__(self, *arguments: Any) -> Any:
        """`dataclass` wraps `__repr__`, and so calls it directly."""
        return self._method()(*arguments)

    def __get__(self, instance: object, owner: type) -> Any:
        method = self._method()
        for each in owner.__mro__:
            if vars(each).get(self.__name__) is self:
                method.__qualname__ = f"{each.__qualname__}.{self.__name__}"
                setattr(each, self.__name__, method)
        return method.__get__(instance, owner)


def _with_docstring(process: Callable[..., type], cls: type, *options: Any) -> type:
    """`dataclass` would make a missing one from the signature of `__init__`, and so compile that."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    return process(cls, *options)


def defer_dataclass_methods() -> None:
    """Python 3.13 compiles a class's methods together, and has no such function to replace."""
    if "_create_fn" in (private := vars(dataclasses)):
        private["_create_fn"] = partial(_DeferredMethod, private["_create_fn"])
        private["_process_class"] = partial(_with_docstring, private["_process_class"])
