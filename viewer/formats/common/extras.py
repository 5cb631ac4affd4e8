"""Readers whose library is an optional extra."""

from importlib.util import find_spec


def require(module: str, format_name: str) -> None:
    if find_spec(module) is None:
        raise ValueError(
            f"{format_name} needs the optional reader {module}; "
            'install it with `pip install ".[all]"` in the project\'s folder'
        )
