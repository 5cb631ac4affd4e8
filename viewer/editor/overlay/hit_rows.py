"""The rows of a hit's readout."""

from collections.abc import Callable, Sequence

from viewer.editor.overlay.readout import Row
from viewer.editor.overlay.values import data_rows
from viewer.picking.hits.hit import Hit
from viewer.scene.scene import Scene

_VALUE_SOURCES: list[Callable[[Scene, Hit], Sequence[Row]]] = [
    data_rows,
]
"""Each gives the values of one kind at a hit, and no rows where there are none."""


def value_rows(scene: Scene, hit: Hit) -> list[Row]:
    return [row for source in _VALUE_SOURCES for row in source(scene, hit)]
