"""Click a 3D model and learn exactly what you clicked.

Public names load on first use, so importing the package costs no OpenGL, ImGui or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewer.formats.errors import LoadError as LoadError
    from viewer.formats.loading import load as load
    from viewer.picking.hit import Hit as Hit
    from viewer.picking.picker import Picker as Picker
    from viewer.scene.camera import Camera as Camera
    from viewer.scene.mesh import Mesh as Mesh
    from viewer.scene.scene import Scene as Scene
    from viewer.scene.section import Section as Section
    from viewer.scene.sphere import Sphere as Sphere

_HOMES = {
    "Camera": "scene.camera",
    "Hit": "picking.hit",
    "LoadError": "formats.errors",
    "Mesh": "scene.mesh",
    "Picker": "picking.picker",
    "Scene": "scene.scene",
    "Section": "scene.section",
    "Sphere": "scene.sphere",
    "load": "formats.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'viewer' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"viewer.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_HOMES)
