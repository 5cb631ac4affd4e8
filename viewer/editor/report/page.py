"""The report as one HTML file, which needs no other file and runs no script."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.editor.report import contents
from viewer.editor.report.figures import choose_views, figure_svg
from viewer.editor.report.legend import legend_html
from viewer.editor.report.markup import Html, joined, tag
from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.geometry.arrays import Size
from viewer.picking.comparing.deviation import refresh_deviation
from viewer.picking.picker import Picker
from viewer.progress import report
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.style import Style

Render: TypeAlias = Callable[[Scene, Camera, Size, Style], NDArray[np.uint8]]

SUFFIXES = (".html", ".htm")
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d232b; background: #fff; max-width: 1000px;
  margin: 2.5em auto; padding: 0 1.5em; overflow-wrap: anywhere; print-color-adjust: exact }
h1 { font-size: 1.7em; margin: 0 0 .5em }
h2 { font-size: 1.15em; margin: 2em 0 .5em; break-after: avoid }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15em 1.2em; margin: 0 0 1em }
dd { margin: 0 }
dt, th, small, footer, figcaption, td span:not(.badge) { color: #5d6673 }
figure { margin: 0; break-inside: avoid }
figure svg { display: block; width: 100% }
figcaption, footer, small { font-size: .85em }
figcaption { text-align: center; margin-bottom: 1em }
footer { margin-top: 3em }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums;
  overflow-wrap: break-word }
th, td { padding: .4em .7em; border-bottom: 1px solid #e2e5ea; vertical-align: baseline }
th { font-size: .85em; font-weight: 600; border-color: #9aa2ae }
tr { break-inside: avoid }
td small { display: block }
td span:not(.badge) { display: inline-block; margin-right: 1em; font-size: .85em }
td b { font-weight: 400; color: #1d232b }
.text { text-align: left }
.number { text-align: right; white-space: nowrap }
.landmark { --ink: #b8430b }
.measurement { --ink: #0b5cad }
.badge { background: var(--ink); color: #fff; border-radius: 1em; padding: .1em .55em; font-size: .85em;
  font-weight: 600; white-space: nowrap }
g polyline { fill: none; stroke: var(--ink); stroke-width: 2; stroke-linejoin: round }
g .leader { stroke-width: 1.2 }
svg g polyline.halo { stroke: #fff; stroke-width: 3.5; stroke-dasharray: none }
g circle, g rect { fill: var(--ink); stroke: #fff; stroke-width: 1.2 }
g text { fill: #fff; font-size: 13px; font-weight: 600; text-anchor: middle; dominant-baseline: central;
  white-space: pre }
.buried polyline, .buried rect { stroke-dasharray: 4 3 }
.buried circle, .buried rect { fill: #fff; stroke: var(--ink) }
.buried text { fill: var(--ink) }
.legend { max-width: 32em; margin: 0 auto 1.5em; font-size: .9em; break-inside: avoid }
.bar { display: block; width: 100%; height: 14px; margin: .3em 0 .15em }
.ticks { display: flex; justify-content: space-between; margin: 0 -2.5em }
.ticks span { width: 5em; text-align: center; white-space: nowrap }
.swatch { display: inline-block; margin: .2em 1.2em 0 0 }
.swatch i { display: inline-block; width: .9em; height: .9em; margin-right: .4em; vertical-align: -.1em }
"""
_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy"'
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
    f"<style>{_STYLE}</style>"
)
_PICTURE_WIDTH = 1600


def write_report(
    scene: Scene, path: PathLike, render: Render, camera: Camera, size: Size, title: str | None = None
) -> None:
    """`camera` and the proportions of `size` give the first picture. Raises SaveError."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise SaveError(path, "a report's name ends in .html")
    title = title or (scene.files[0].name if scene.files else "Scene")
    zoom = _PICTURE_WIDTH / max(size)
    body = _body(scene.copy(), render, camera, (max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1)))
    footer = tag("footer", f"Made with pickview on {time.strftime('%Y-%m-%d')}.")
    page = tag(
        "html",
        tag("head", _HEAD, tag("title", title)),
        tag("body", tag("h1", title), body, footer),
        lang="en",
    )
    with write_atomically(path, scene.files) as file:
        file.write(f"<!DOCTYPE html>\n{page}\n".encode(errors="replace"))


def _body(scene: Scene, render: Render, camera: Camera, size: Size) -> Html:
    scene.selection = Selection()
    comparison, picker = refresh_deviation(scene), Picker(scene)
    report("Measuring")
    measurements, of_measurements = contents.measurement_part(picker)
    landmarks, of_landmarks = contents.landmark_part(scene)
    callouts = [*of_measurements, *of_landmarks, *contents.worst_callouts(scene)]
    views = choose_views(picker, camera, size, callouts)
    buried = ~np.any([view.shown for view in views], axis=0)
    pictures: list[Html | None] = []
    for index, view in enumerate(views):
        report("Drawing", index / len(views))
        pixels = render(scene, view.camera, size, Style(scale=_PICTURE_WIDTH / 1000, background="white"))
        dashed = buried & (index == 0)
        caption = tag("figcaption", "Dashed marks lie behind the surface.") if dashed.any() else None
        pictures.append(tag("figure", figure_svg(pixels, view, callouts, dashed), caption))
        pictures.append(legend_html(scene, scene.legend) if scene.legend and index == 0 else None)
    tables = {
        "Deviation": comparison and contents.deviation_part(scene, comparison),
        "Measurements": measurements if scene.measurements else None,
        "Landmarks": landmarks if scene.landmarks else None,
    }
    sections = (joined(tag("h2", heading), content) for heading, content in tables.items() if content)
    return joined(contents.summary_part(scene), *pictures, *sections)
