"""A dataclass whose methods are compiled on first use behaves as any other."""

import dataclasses
import inspect
import pickle

import pytest

from viewer.cli.dataclass_methods import defer_dataclass_methods


@pytest.fixture(params=[False, True], ids=["dict", "slots"])
def point(request, monkeypatch):
    for name in vars(dataclasses).keys() & {"_create_fn", "_process_class"}:
        monkeypatch.setattr(dataclasses, name, getattr(dataclasses, name))
    defer_dataclass_methods()

    @dataclasses.dataclass(frozen=True, order=True, slots=request.param)
    class Point:
        x: int
        tags: tuple = dataclasses.field(default_factory=tuple)

    Point.__qualname__ = "Point"
    monkeypatch.setitem(globals(), "Point", Point)
    return Point


def test_each_method_works_at_its_first_use_and_after(point):
    for _ in range(2):
        assert repr(point(1)) == "Point(x=1, tags=())"
        assert point(1) == point(x=1) < point(2)
        assert len({point(1), point(1), point(2)}) == 2
        assert pickle.loads(pickle.dumps(dataclasses.replace(point(1), x=3))) == point(3)
        with pytest.raises(dataclasses.FrozenInstanceError):
            point(1).x = 2
        with pytest.raises(TypeError, match=r"Point\.__init__\(\) missing"):
            point()
    assert inspect.isfunction(vars(point)["__eq__"])


def test_a_subclass_may_be_the_first_to_use_a_method(point):
    class Plain(point):
        pass

    @dataclasses.dataclass(frozen=True)
    class Named(point):
        name: str = ""

    assert Plain(1) == Plain(1)
    assert Named(1, name="a") != Named(1, name="b")
    assert list(inspect.signature(point).parameters) == ["x", "tags"]
