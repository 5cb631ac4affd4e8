"""Click a 3D model and learn exactly what you clicked.

Public names load on first use, so importing the package costs no OpenGL, ImGui or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewer.app.errors import GraphicsError as GraphicsError
    from viewer.app.live_window import Window as Window
    from viewer.app.notebook.opening import widget as widget
    from viewer.app.offscreen import render as render
    from viewer.app.report import save_report as save_report
    from viewer.app.show import show as show
    from viewer.editor.files.landmark_files import load_landmarks as load_landmarks
    from viewer.editor.files.landmark_files import save_landmarks as save_landmarks
    from viewer.editor.scripting.selected import Selected as Selected
    from viewer.formats.common.atomic import SaveError as SaveError
    from viewer.formats.common.errors import LoadError as LoadError
    from viewer.formats.loading import load as load
    from viewer.formats.outlines import save_outline as save_outline
    from viewer.formats.scene_file import missing_files as missing_files
    from viewer.formats.scene_file import save as save
    from viewer.formats.scene_file import set_file_unit as set_file_unit
    from viewer.picking.anchors import anchor_of as anchor_of
    from viewer.picking.comparing.alignment import align as align
    from viewer.picking.comparing.deviation import compare as compare
    from viewer.picking.curves import curve as curve
    from viewer.picking.curves import semilandmarks as semilandmarks
    from viewer.picking.features.feature import Feature as Feature
    from viewer.picking.features.selected import fit as fit
    from viewer.picking.hits.batch import Hits as Hits
    from viewer.picking.hits.hit import Hit as Hit
    from viewer.picking.measuring.relations import between as between
    from viewer.picking.picker import Picker as Picker
    from viewer.picking.solids.properties import properties as properties
    from viewer.scene.annotations.anchoring import position_of as position_of
    from viewer.scene.annotations.types import Anchor as Anchor
    from viewer.scene.annotations.types import Landmark as Landmark
    from viewer.scene.camera import Camera as Camera
    from viewer.scene.cuts import cut_of as cut_of
    from viewer.scene.faults.checking import check as check
    from viewer.scene.objects.scene_object import SceneObject as SceneObject
    from viewer.scene.scene import Scene as Scene
    from viewer.scene.section import Section as Section
    from viewer.scene.shapes.material import Material as Material
    from viewer.scene.shapes.material import Texture as Texture
    from viewer.scene.shapes.mesh import Mesh as Mesh
    from viewer.scene.shapes.sphere import Sphere as Sphere

_HOMES = {
    "Anchor": "scene.annotations.types",
    "Camera": "scene.camera",
    "Feature": "picking.features.feature",
    "GraphicsError": "app.errors",
    "Hit": "picking.hits.hit",
    "Hits": "picking.hits.batch",
    "Landmark": "scene.annotations.types",
    "LoadError": "formats.common.errors",
    "Material": "scene.shapes.material",
    "Mesh": "scene.shapes.mesh",
    "Picker": "picking.picker",
    "SaveError": "formats.common.atomic",
    "Scene": "scene.scene",
    "SceneObject": "scene.objects.scene_object",
    "Section": "scene.section",
    "Selected": "editor.scripting.selected",
    "Sphere": "scene.shapes.sphere",
    "Texture": "scene.shapes.material",
    "Window": "app.live_window",
    "align": "picking.comparing.alignment",
    "compare": "picking.comparing.deviation",
    "check": "scene.faults.checking",
    "anchor_of": "picking.anchors",
    "between": "picking.measuring.relations",
    "fit": "picking.features.selected",
    "cut_of": "scene.cuts",
    "curve": "picking.curves",
    "load": "editor.loading",
    "load_landmarks": "editor.files.landmark_files",
    "missing_files": "formats.scene_file",
    "position_of": "scene.annotations.anchoring",
    "properties": "picking.solids.properties",
    "render": "app.offscreen",
    "save": "formats.scene_file",
    "save_landmarks": "editor.files.landmark_files",
    "save_report": "app.report",
    "set_file_unit": "formats.scene_file",
    "save_outline": "formats.outlines",
    "semilandmarks": "picking.curves",
    "show": "app.show",
    "widget": "app.notebook.opening",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("pickview")
    if name not in _HOMES:
        raise AttributeError(f"module 'viewer' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"viewer.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_HOMES)
