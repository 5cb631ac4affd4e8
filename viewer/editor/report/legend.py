"""The legend of the field on display, as part of a page."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.values import class_text, scale_text
from viewer.editor.report.markup import Html, joined, tag
from viewer.scene.fields.colormaps import BAND_COLOR, NAN_COLOR
from viewer.scene.fields.legend import Legend
from viewer.scene.scene import Scene

_MOST_CLASSES = 40
_STEPS, _TICKS = 256, 5


def legend_html(scene: Scene, legend: Legend) -> Html:
    is_length = legend.compared is not None or legend.quantity.axis is not None
    scale = Scale.of(scene) if is_length else Scale(1.0)
    title = tag(
        "b", legend.title, f" ({scale.unit})" if scale.unit else None, ", log scale" if legend.log else None
    )
    if legend.classes is not None:
        shown = legend.classes[~legend.is_hidden(legend.classes)].tolist()
        field = legend.quantity.field
        swatches = (
            _swatch(legend.colors_of(each), class_text(scene, field, each)) for each in shown[:_MOST_CLASSES]
        )
        more = f"and {len(shown) - _MOST_CLASSES:,} more" if len(shown) > _MOST_CLASSES else None
        return tag("div", title, tag("div", *swatches, more), class_="legend")
    colors = legend.table[((np.arange(_STEPS) + 0.5) / _STEPS * len(legend.table)).astype(int)]
    steps = (tag("rect", x=step, width=2, height=1, fill=_hex(color)) for step, color in enumerate(colors))
    bar = tag("svg", *steps, viewBox=f"0 0 {_STEPS} 1", preserveAspectRatio="none", class_="bar")
    values = (np.geomspace if legend.log else np.linspace)(*legend.limits, _TICKS) * scale.factor
    ticks = (
        tag("span", scale_text(each, each if legend.log else values[-1] - values[0]))
        for each in values.tolist()
    )
    unknown = (
        _swatch(NAN_COLOR, "no reference" if legend.compared else "no value")
        if legend.summary.has_nan
        else None
    )
    band = _swatch(BAND_COLOR, f"within ±{scale.length(legend.tolerance)}") if legend.tolerance else None
    return tag("div", title, bar, tag("div", *ticks, class_="ticks"), band, unknown, class_="legend")


def _swatch(color: ArrayLike, text: str) -> Html:
    return tag("span", joined(tag("i", style=f"background:{_hex(color)}"), text), class_="swatch")


def _hex(color: ArrayLike) -> str:
    return f"#{np.asarray(color, np.uint8).tobytes().hex()}"
