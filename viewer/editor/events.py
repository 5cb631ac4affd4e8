"""What a controller announces, beside the events of its scene's journal."""

from msgspec import Struct

from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene


class Picked(Struct, frozen=True):
    hit: Hit | None
    """None for a click on nothing."""


class Hovered(Struct, frozen=True):
    hit: Hit | None


class ViewChanged(Struct, frozen=True):
    camera: Camera


class Opened(Struct, frozen=True):
    """Another scene took the place of the last."""

    scene: Scene
