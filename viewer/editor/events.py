"""What a controller announces, beside the events of its scene's journal."""

from dataclasses import dataclass

from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene


@dataclass(frozen=True)
class Picked:
    hit: Hit | None
    """None for a click on nothing."""


@dataclass(frozen=True)
class Hovered:
    hit: Hit | None


@dataclass(frozen=True)
class ViewChanged:
    camera: Camera


@dataclass(frozen=True)
class Opened:
    """Another scene took the place of the last."""

    scene: Scene
