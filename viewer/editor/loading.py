"""`viewer.load`: a scene, with what is derived from its files and not stored in them."""

from functools import wraps
from typing import TYPE_CHECKING, Any

from viewer.formats import loading

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


@wraps(loading.load, ["__doc__", "__annotations__"])
def load(*paths: Any, **options: Any) -> "Scene":
    if len(paths) == 1 and isinstance(paths[0], list | tuple):
        paths = tuple(paths[0])
    scene = loading.load(*paths, **options)
    if scene.comparison:
        from viewer.picking.comparing.deviation import refresh_deviation

        refresh_deviation(scene)
    return scene
