"""Selection and hover, painted over a kept picture at a cost that the scene's size does not change."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import moderngl
import numpy as np

from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.render_target import OVER, RenderTarget
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.passes.masks import mark_elements, mark_objects, mark_silhouettes, mark_splats
from viewer.drawing.passes.palette import PALETTES
from viewer.drawing.view import Area
from viewer.geometry.arrays import Ints, Triple
from viewer.geometry.bounds import box_of
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.splats import is_cloud

_SLICE_ELEMENTS = 1 << 16
_MOST_AT_ONCE = 1 << 18
"""Elements. The processor gathers them, however quick the graphics card is."""
_SKETCHED_MESHES = 1000
_CLOUD_GAP = 8
"""In window units. The outline of a cloud passes over gaps of about this width."""
_MOST_MARKED_POINTS = 32
"""More of a cloud's points are outlined as a region, as dots would cover their colours."""


class HighlightStyle(NamedTuple):
    role: Literal["selected", "hovered"]
    """Its colour in the palette."""
    tint: float
    """Of faces. A whole object gets half as much, so that its own colour still reads."""
    outline: float
    """Half its width, in window units."""
    shows_buried: bool


SELECTED = HighlightStyle("selected", 0.26, 1.25, True)
HOVERED = HighlightStyle("hovered", 0.16, 0.9, False)


class Highlights:
    """A picture with its layers, which it owns."""

    def __init__(self, targets: FrameTargets) -> None:
        self.targets = targets
        self.unfinished = False
        self._selected, self._hovered = Layer(targets, SELECTED), Layer(targets, HOVERED)
        self._compared: tuple[Selection | None, Selection | None, bool] = None, None, False
        """The last selection and hover, and whether the one covers the other."""

    def paint(
        self, gpu_scene: GpuScene, selection: Selection, hover: Selection, budget: float, idle: bool
    ) -> RenderTarget:
        """What to show. A selection beyond the budget is sketched first, and completed in `idle` calls."""
        render_target, version, self.unfinished = self.targets.shown, (self.targets.version, 0), False
        if self._compared[:2] != (selection, hover):
            self._compared = selection, hover, hover.mode == selection.mode and _covers(selection, hover)
        layers = (self._selected, selection), (self._hovered, hover)
        for layer, chosen in layers[: 1 if self._compared[2] else 2]:
            if len(chosen):
                render_target = layer.over(render_target, version, gpu_scene, chosen, budget / 3, idle)
                version = self.targets.version, layer.version
                self.unfinished |= layer.unfinished
        return render_target


class Layer:
    """A copy of what lies below, with one selection painted on it."""

    def __init__(self, targets: FrameTargets, style: HighlightStyle) -> None:
        self._targets, self._style = targets, style
        self._key: object = None
        self._rest: Iterator[bool] = iter(())
        self.unfinished = False
        self.version = 0

    def over(
        self,
        below: RenderTarget,
        version: object,
        gpu_scene: GpuScene,
        chosen: Selection,
        budget: float,
        idle: bool,
    ) -> RenderTarget:
        if (version, chosen) != self._key:
            self._key, self.version = (version, chosen), self.version + 1
            self._rest = self._paint(below, gpu_scene, chosen, budget)
            self.unfinished = next(self._rest)
        elif self.unfinished and idle:
            self.unfinished = next(self._rest)
            self.version += not self.unfinished
        return self._render_targets[0]

    @property
    def _color(self) -> Triple:
        return getattr(PALETTES[self._targets.view.background], self._style.role)

    @cached_property
    def _render_targets(self) -> tuple[RenderTarget, RenderTarget, moderngl.Framebuffer]:
        mask = self._targets.render_target()
        return self._targets.render_target(), mask, self._targets.with_depth(mask, writes=False)

    def _paint(
        self, below: RenderTarget, gpu_scene: GpuScene, chosen: Selection, budget: float
    ) -> Iterator[bool]:
        """Yields whether there is more to do."""
        targets, (render_target, mask, onto_mask) = self._targets, self._render_targets
        area = targets.view.area_of(box_of(gpu_scene.scene.boxes[chosen.objects].reshape(-1, 3)))
        of_clouds = _are_colored_clouds(gpu_scene.scene, chosen.objects)
        if chosen.mode == "object":
            mask.clear()
            with mask.within(area):
                mark_objects(targets, gpu_scene.scene.row_count, chosen.objects)
            if self._style.shows_buried and len(chosen) < np.count_nonzero(gpu_scene.table.drawn):
                mark_silhouettes(gpu_scene, targets.view, chosen.objects, budget / 2)
            self._outline(below, area, of_clouds, self._style.tint / 2)
            yield False
        if min(len(chosen.objects), len(gpu_scene.scene.shapes)) > _SKETCHED_MESHES:
            budget = _SKETCHED_MESHES  # each has to be looked up
        sketch = math.ceil(len(chosen) / min(budget, _MOST_AT_ONCE))
        is_region = of_clouds and len(chosen) > _MOST_MARKED_POINTS
        as_dots = chosen.mode == "vertex" and not is_region
        for step in (sketch, 1):
            if as_dots:  # dots gather in the mask, so that half of them are never shown
                mask.copy(below)
                color, size = self._color, 8 if len(chosen) < 2000 else 4 if len(chosen) < 50_000 else 3
            else:
                mask.clear()
                color, size = (1, 0, 0), 0 if step == 1 else 4
            keys = chosen.keys[::step]
            for start in range(0, len(keys), _SLICE_ELEMENTS):
                if start and step < sketch:
                    yield True
                onto_mask.use()
                part = Selection(chosen.mode, keys[start : start + _SLICE_ELEMENTS])
                if is_region and step == 1:
                    mark_splats(gpu_scene, targets.view, part)
                else:
                    mark_elements(gpu_scene, targets.view, part, color, size)
            if as_dots:
                render_target.copy(mask)
            else:
                self._outline(below, area, of_clouds, self._style.tint)
            yield step > 1

    def _outline(self, below: RenderTarget, area: Area, of_clouds: bool, tint: float) -> None:
        (render_target, mask, _), view, style = self._render_targets, self._targets.view, self._style
        reach = tuple(np.divide(max(style.outline * view.scale, 0.6), view.size))
        textures = {"mask": mask.texture, "id_buffer": self._targets.id_buffer.texture}
        coarse_level = max(round(math.log2(_CLOUD_GAP * view.scale)), 1)
        if of_clouds:
            mask.texture.build_mipmaps(0, coarse_level)
        render_target.copy(below)
        with render_target.within(area):
            self._targets.programs.full_screen_pass(
                "highlight",
                OVER,
                "full_screen",
                ("CLOUD",) * of_clouds,
                reach=reach,
                coarse_level=coarse_level,
                color=self._color,
                tint=tint,
                **textures,
            )


def _covers(selection: Selection, hover: Selection) -> bool:
    return len(hover) <= len(selection) and (
        np.array_equal(hover.keys, selection.keys) or not len(hover - selection)
    )


def _are_colored_clouds(scene: Scene, objects: Ints) -> bool:
    """Whether all are clouds, and their colours are data."""
    if len(objects) > _SKETCHED_MESHES:
        return False
    shapes = [shape for number in objects.tolist() if (shape := scene.shape_of(number)) is not None]
    colored = scene.legend is not None or any(isinstance(each, Mesh) and each.colors for each in shapes)
    return colored and all(map(is_cloud, shapes))
