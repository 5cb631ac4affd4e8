"""A list that only its owner changes."""

from typing import Any, NoReturn, TypeVar

Item = TypeVar("Item")


class ReadOnlyList(list[Item]):
    """The owner writes through `list.append(items, item)` and its like."""

    __slots__ = ()

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("this list cannot be changed; assign to the object's attribute instead")

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnlyList, (list(self),)
