"""The table that a notebook shows for a hit."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

# Notebooks typeset whatever stands between dollar signs, outside elements of these classes.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def html_table(fields: Mapping[str, Any]) -> str:
    """A row for each field that applies, under the name by which Python reads it."""
    rows = "".join(
        f'<tr><th style="text-align: left">{escape(name)}</th>'
        f'<td style="text-align: left"><code>{escape(text)}</code></td></tr>'
        for name, text in _rows(fields)
    )
    return f'<table class="{_NO_MATHEMATICS}"><tbody>{rows}</tbody></table>'


def _rows(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}[{key!r}]", _text(each)) for key, each in value.items())
        elif value is not None:
            yield name, _text(value)


def _text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_text, value))
    # Twelve digits keep a survey's millimetres, and hide the last bit's noise.
    return f"{value:z.12g}" if isinstance(value, float) else str(value)
