"""Anything that can be shown or picked, as a scene."""

import os
from collections.abc import Callable
from typing import Any

from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere


def as_scene(given: Any, load: Callable[[Any], Scene] | None = None) -> Scene:
    """A scene itself, a path, a shape, or a trimesh, PyVista or Open3D object."""
    if isinstance(given, Scene):
        return given
    if isinstance(given, str | os.PathLike):
        if load is None:
            raise TypeError("give a Scene here, and not a path: viewer.load reads one")
        return load(given)
    from viewer.scene.fields.suggestion import likely_coloring

    scene = Scene()
    scene.add(given if isinstance(given, Sphere) else Mesh.of(given))
    scene.coloring = likely_coloring(scene)
    return scene
