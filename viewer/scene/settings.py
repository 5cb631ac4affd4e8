"""The descriptor for a value of the whole scene, and the checks of what is assigned to one."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from numpy.typing import ArrayLike

from viewer.geometry.arrays import Triple, as_triple
from viewer.scene import events
from viewer.scene.section import MAX_SECTIONS, Section

if TYPE_CHECKING:
    from viewer.scene.scene import Scene

Value = TypeVar("Value")


class Setting(Generic[Value]):
    """A value of the whole scene. Assigning it checks it, and records an event."""

    def __init__(
        self, default: Value, event: type[events.Event], checked: Callable[[Any], Any] = lambda x: x
    ):
        self._default, self._event, self._checked = default, event, checked

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, scene: "Scene", _: type | None = None) -> Value:
        return self if scene is None else scene._settings.get(self._name, self._default)

    def __set__(self, scene: "Scene", value: Any) -> None:
        with scene.journal.lock:
            scene._settings[self._name] = self._checked(value)
            scene.journal.record(self._event())


def tuple_of(kind: type, name: str) -> Callable[[Iterable[Any]], tuple[Any, ...]]:
    def checked(given: Iterable[Any]) -> tuple[Any, ...]:
        items = (given,) if isinstance(given, kind) else tuple(given)
        if not all(issubclass(each, kind) for each in set(map(type, items))):
            raise TypeError(f"{name} must each be a {kind.__name__}")
        return items

    return checked


def one_of(kind: Any, name: str, wanted: str) -> Callable[[Any], Any]:
    def checked(given: Any) -> Any:
        if not isinstance(given, kind):
            raise TypeError(f"{name} must be {wanted}, not {type(given).__name__}")
        return given

    return checked


def as_up(given: ArrayLike) -> Triple:
    if not any(up := as_triple(given, "up")):
        raise ValueError("up must not be zero")
    return up


def as_sections(given: Iterable[Section]) -> tuple[Section, ...]:
    if len(planes := tuple_of(Section, "sections")(given)) > MAX_SECTIONS:
        raise ValueError(f"a scene holds at most {MAX_SECTIONS} sections")
    return planes
