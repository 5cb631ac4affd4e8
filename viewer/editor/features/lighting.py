"""The feature under the cursor and the one that was clicked, each found without delaying a frame."""

from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import Struct, field

from viewer.editor.editor import Editor
from viewer.editor.features.background import Background
from viewer.editor.features.wording import feature_title
from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.state.click import Click
from viewer.geometry.arrays import Pixel, Size
from viewer.picking.features.feature import Feature
from viewer.picking.hits.hit import Hit
from viewer.picking.measuring.reading import Reading
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.picking.measuring.targets import Target
    from viewer.picking.picker import Picker

_PLAIN_REACH = 4.0
"""In display units. A plain click is not moved, so only what it all but touches is named."""
_HOVER_PATIENCE, _CLICK_PATIENCE = 0.010, 0.003


class LitFeature(Struct, frozen=True):
    selection: Selection = field(default_factory=Selection)
    shapes: list[OverlayShape] = field(default_factory=list)


class HoveredFeature:
    def __init__(self) -> None:
        self._found: Background[tuple[Target | None, Selection]] = Background(_HOVER_PATIENCE)
        self._valid_for: tuple[object, ...] = ()

    def lit(self, editor: Editor, pixel: Pixel) -> LitFeature | None:
        """None where the usual highlight or snap should show."""
        tools, picker, viewport = editor.tools, editor.workspace.picker, editor.viewport
        is_measuring = tools.current is tools.measure and tools.measure.picks_features
        is_selecting = tools.current is tools.select and editor.scene.selection.mode == "object"
        if not (picker and editor.workspace.queries_ready and (is_measuring or is_selecting)):
            return None
        if editor.player.running:  # Each frame would begin the search again.
            return None
        view, revision = (viewport.camera, pixel, viewport.size), editor.scene.journal.revision
        find = tools.measure.target if is_measuring else partial(_plain_target, picker, viewport.style.scale)
        known = self._found.last

        def compute() -> "tuple[Target | None, Selection]":
            target = find(*view)
            return target, known[1] if known and _same_elements(known[0], target) else _elements_of(
                picker.scene, target
            )

        is_ready = self._found.is_ready(editor.jobs, (picker, revision, is_measuring, *view), compute)
        if is_ready:
            self._valid_for = picker, revision
        # The last one stays lit for the moment that it takes, unless its elements may be gone.
        if not self._found.last or self._valid_for != (picker, revision):
            return None
        target, selection = self._found.last
        if target is None or target.feature.kind == "freeform":
            return None
        is_named = is_measuring and not _is_labelled(target.feature, tools.measure.readings()[-1:])
        return LitFeature(selection, _shapes(target, Scale.of(editor.scene) if is_named else None))


class ClickedFeature:
    def __init__(self) -> None:
        self._found: Background[Feature | None] = Background(_CLICK_PATIENCE)
        self.is_pending = False
        self._frozen: tuple[object, Scene, Hit, float] | None = None

    def of(self, editor: Editor) -> Feature | None:
        """None while it `is_pending`, and where there is none."""
        click, picker = editor.workspace.click, editor.workspace.picker
        hit = click.hit if click else None
        self.is_pending = hit is not None and not (
            editor.player.playing or hit.object_id in editor.workspace.deforming
        )
        if not (self.is_pending and click and picker and editor.workspace.queries_ready):
            return None
        compute = partial(_clicked, picker, editor.viewport.style.scale, click)
        # The click is kept with its identity, which spares comparing its hits field by field.
        self.is_pending = not self._found.is_ready(editor.jobs, (id(click), click), compute)
        return None if self.is_pending else self._found.last

    def while_playing(self, editor: Editor) -> tuple[Feature, float] | None:
        """The feature in the pose that followed the click, and that pose's time. It is sought only once."""
        click, workspace = editor.workspace.click, editor.workspace
        if not (editor.player.playing and click and (hit := click.hit) and workspace.queries_ready):
            self._frozen = None
            return None
        point = workspace.document.version, hit.object_id, hit.element, hit.barycentric
        if self._frozen is None or self._frozen[0] != point:
            self._frozen = point, editor.scene.copy(), hit, editor.player.pose.seconds
        _, scene, hit, seconds = self._frozen
        is_ready = self._found.is_ready(editor.jobs, (point, seconds), partial(_feature_at, scene, hit))
        return (self._found.last, seconds) if is_ready and self._found.last else None


def _feature_at(scene: Scene, hit: Hit) -> Feature:
    from viewer.picking.features.finding import feature_at  # Its kernels load slowly.

    return feature_at(scene, hit)


def _plain_target(
    picker: "Picker", scale: float, camera: Camera, pixel: Pixel, size: Size
) -> "Target | None":
    from viewer.picking.measuring.targets import target_at

    if picker.pick(camera, pixel, size) is None:
        return None
    return target_at(picker, camera, pixel, size, _PLAIN_REACH * scale, centres=False)


def _clicked(picker: "Picker", scale: float, click: Click) -> Feature | None:
    assert click.hit
    if click.snap == "corner":
        return Feature(kind="corner", object_id=click.hit.object_id, point=click.hit.point, exact=True)
    if click.snap in ("edge", "midpoint") and (edge := picker.edge_at(click.hit)):
        return edge
    if click.press is None or click.index:
        return picker.feature_at(click.hit)
    target = _plain_target(picker, scale, click.press.camera, click.press.pixel, click.press.size)
    return target.feature if target else None


def _is_labelled(feature: Feature, readings: list[Reading]) -> bool:
    identity = attrgetter("object_id", "kind", "point", "radius")
    return any(each.feature and identity(each.feature) == identity(feature) for each in readings)


def _same_elements(first: "Target | None", second: "Target | None") -> bool:
    """The renderer keeps a highlight for as long as it is the same object."""
    if first is None or second is None:
        return False
    return first.feature.elements is second.feature.elements and first.hit.object_id == second.hit.object_id


def _elements_of(scene: Scene, target: "Target | None") -> Selection:
    if target is None or target.feature.kind == "freeform" or not len(target.feature.elements):
        return Selection()
    feature, mesh = target.feature, scene.shape_of(target.feature.object_id)
    if target.hit.kind == "point" and isinstance(mesh, Mesh):
        return Selection.of("vertex", feature.object_id, mesh.points[feature.elements])
    return Selection.of("face", feature.object_id, feature.elements)


def _shapes(target: "Target", scale: Scale | None) -> list[OverlayShape]:
    """With a `scale`, the feature is named."""
    feature, shapes = target.feature, list[OverlayShape]()
    if feature.path is not None:
        shapes.append(Stroke(feature.path, "hover", width=2.5))
    if target.operand_kind == "centre":
        shapes.append(
            Markers(
                [feature.point],
                "hover",
                "ring",
                [f"Centre of {feature_title(feature, scale).replace('Circle ', '')}"] if scale else (),
            )
        )
    elif feature.kind == "corner":
        shapes.append(Markers([feature.point], "hover", "square", ["corner"] if scale else ()))
    elif scale:
        shapes.append(Markers([target.hit.point], "hover", "none", [feature_title(feature, scale)]))
    return shapes
