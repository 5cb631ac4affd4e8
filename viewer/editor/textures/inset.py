"""The texture inset: which map it shows, what part of it, and the places that a click in it has found."""

from functools import partial

import numpy as np
from msgspec import Struct

from viewer.editor.editor import Editor
from viewer.editor.features.background import Background
from viewer.editor.input import navigation
from viewer.editor.state.click import Click
from viewer.editor.state.selection import select_hit
from viewer.editor.textures.picture import InsetPicture, inset_picture
from viewer.geometry.arrays import Floats, Size
from viewer.picking.anchors import seen_hit
from viewer.picking.hits.hit import Hit
from viewer.picking.uvs.finding import find_in_image
from viewer.picking.uvs.layout import MappedTriangles, copies_in_image, layout_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.material import MapName, Material, Texture
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.texturing import to_image, uvs_of, wrapped

_FEWEST_TEXELS = 8
"""Across the inset, at the closest zoom."""
_PATIENCE_SECONDS = 0.03
_CLEAR_OF_THE_SURFACE = 1e-3


class ShownMap(Struct, frozen=True):
    """One map of a hit's material."""

    hit: Hit
    mesh: Mesh
    material: Material
    name: MapName

    @property
    def texture(self) -> Texture:
        return self.material.maps[self.name]

    @property
    def size(self) -> Floats:
        return np.array(self.texture.pixels.shape[1::-1], np.float64)

    @property
    def spot(self) -> Floats:
        """Where the hit lies in the image, from 0 to 1."""
        return np.array([*map(wrapped, self._unwrapped_spot.tolist(), self.texture.wrap)])

    @property
    def triangles(self) -> Floats:
        """(k, 3, 2): the hit's triangle, once for each repeat of the image that it reaches into."""
        uvs = uvs_of(self.mesh, self.material, self.texture)
        if self.hit.triangle is None or uvs is None:
            return np.empty((0, 3, 2))
        rows = np.array([self.hit.triangle])
        corners = MappedTriangles(self.mesh, self.texture, uvs, rows, rows[:0]).corners(rows)
        return copies_in_image(corners, self.texture, self._unwrapped_spot)[0].T

    @property
    def _unwrapped_spot(self) -> Floats:
        return np.array(to_image(self.texture, *self.hit.texels[self.name]["uv"]))


class TextureInset:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.wanted: str = "base_color"
        """The map to show, where a material has it."""
        self.zoom, self.centre = 1.0, np.full(2, 0.5)
        self._places: list[Hit] = []
        self._found_in: object = None
        self._layout: Background[tuple[object, Floats]] = Background(_PATIENCE_SECONDS)
        self._picture: Background[tuple[object, InsetPicture]] = Background(_PATIENCE_SECONDS)
        self._channel, self._followed = "material", np.full(2, np.nan)

    @property
    def box(self) -> Floats:
        """The top left and the bottom right (2, 2) of what is in view, where the image runs from 0 to 1."""
        return self.centre + np.array([[-0.5], [0.5]]) / self.zoom

    def shown_map(self) -> ShownMap | None:
        """It follows the channel on display, and keeps each new spot in view."""
        hit, channel = self._editor.hit, self._editor.viewport.style.channel
        if channel != self._channel:
            self._channel, self.wanted = channel, channel.removesuffix("_map")
        if not (hit and hit.texels and isinstance(mesh := self._editor.scene.shape_of(hit.object_id), Mesh)):
            return None
        numbers = mesh.labels(hit.kind).materials  # type: ignore[arg-type]
        material = mesh.materials[0 if numbers is None else numbers[hit.element]]
        names = [name for name in material.maps if name in hit.texels]
        shown = ShownMap(hit, mesh, material, next((each for each in names if each == self.wanted), names[0]))
        if not np.array_equal(spot := shown.spot, self._followed):
            self._followed = spot
            if np.abs(spot - self.centre).max() > 0.5 / self.zoom:
                self.pan(spot - self.centre)
        return shown

    def pan(self, shift: Floats) -> None:
        self.centre = np.clip(self.centre + shift, 0.5 / self.zoom, 1 - 0.5 / self.zoom)

    def zoom_at(self, shown: ShownMap, place: Floats, factor: float) -> None:
        """`place` stays where it is in the inset."""
        before, self.zoom = self.zoom, max(min(self.zoom * factor, shown.size.max() / _FEWEST_TEXELS), 1)
        self.pan((place - self.centre) * (1 - before / self.zoom))

    def picture(self, shown: ShownMap, size: Size) -> InsetPicture | None:
        """While a new one is made, the last one of this map."""
        jobs, scene, texture, box = self._editor.jobs, self._editor.scene, shown.texture, self.box
        # A pose changes no UVs, so the layout goes by the topology and the UV set, and not by the mesh.
        uvs = uvs_of(shown.mesh, shown.material, texture)
        image, layout = id(texture.pixels), None
        users = image, scene, shown.mesh.topology, uvs, hash(scene.hittable.tobytes())
        self._layout.is_ready(jobs, users, lambda: (texture.pixels, layout_of(scene, texture.pixels)))
        if self._layout.last and self._layout.last[0] is texture.pixels:
            layout = self._layout.last[1]
        shows_alpha = shown.name == "base_color" and shown.material.alpha_mode != "opaque"
        subject = texture, shown.name, shows_alpha
        draw = partial(inset_picture, shown.name, texture, shows_alpha, layout, box, size)
        self._picture.is_ready(jobs, (subject, id(layout), box.tobytes(), size), lambda: (subject, draw()))
        return self._picture.last[1] if self._picture.last and self._picture.last[0] == subject else None

    def find(self, shown: ShownMap, place: Floats, reach: Floats | None = None) -> None:
        """Make the point of the model that has this place of the image the hit."""
        editor = self._editor

        def show(places: list[Hit]) -> None:
            self._places, self._found_in = places, _shapes_key(editor.scene, places)
            if places:
                self.go_to(0)
            else:
                editor.prompts.note("No face that is shown uses that part of the image")

        search = partial(find_in_image, editor.scene, shown.texture.pixels, place, shown.hit, reach)
        editor.jobs.start("Searching", search, show)

    def place_number(self) -> tuple[int, int] | None:
        """Which of the places found the hit is, and how many there are."""
        scene, hit = self._editor.scene, self._editor.hit
        if self._found_in != _shapes_key(scene, self._places):
            self._places = []
        keys = [*map(_identity, self._places)]
        return (keys.index(_identity(hit)), len(keys)) if hit and _identity(hit) in keys else None

    def go_to(self, index: int) -> None:
        """The camera moves only if the place cannot be seen."""
        editor, found = self._editor, self._places[index % len(self._places)]
        scene, viewport = editor.scene, editor.viewport
        assert found.barycentric
        point = found.object_id, found.kind, found.element, found.barycentric
        hit = seen_hit(scene, viewport.camera, *point)
        pixel, depth = viewport.camera.project(hit.point, viewport.size)
        low, high = viewport.margins[:2], np.subtract(viewport.size, viewport.margins[2:])
        if not (depth > 0 and (pixel > low).all() and (pixel < high).all() and self._is_in_sight(hit)):
            viewport.camera = navigation.shifted(
                viewport.camera, np.subtract(hit.point, viewport.camera.target)
            )
            if hit.normal and not self._is_in_sight(seen_hit(scene, viewport.camera, *point)):
                viewport.camera = navigation.seen_from(viewport.camera, hit.normal, scene.up)
        editor.workspace.click = Click.on(scene, [seen_hit(scene, viewport.camera, *point)])
        select_hit(editor.workspace)

    def _is_in_sight(self, hit: Hit) -> bool:
        viewport = self._editor.viewport
        x, y = viewport.camera.project(hit.point, viewport.size)[0].tolist()
        seen = self._editor.workspace.pick(viewport, (x, y))
        return seen is not None and abs(seen.distance - hit.distance) <= _CLEAR_OF_THE_SURFACE * hit.distance


def _shapes_key(scene: Scene, places: list[Hit]) -> object:
    """Places hold while their objects are shown and keep their faces, in any pose."""
    numbers = {hit.object_id for hit in places}
    shapes = [
        scene.shape_of(number) for number in numbers if number < scene.row_count and scene.hittable[number]
    ]
    return [shape.topology for shape in shapes if isinstance(shape, Mesh)]


def _identity(hit: Hit) -> object:
    return hit.object_id, hit.element, hit.barycentric
