"""Showing one channel of the materials alone."""

from viewer.editor.commands import coloring, viewing
from viewer.editor.editor import Editor
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.style import Channel

CHANNEL_LABELS: dict[Channel, str] = {
    "material": "The whole material",
    "base_color": "Base colour",
    "alpha": "Alpha",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "specular": "Specular",
    "glossiness": "Glossiness",
    "normal_map": "Normal map",
    "occlusion": "Occlusion",
    "emissive": "Emissive",
    "uv_checker": "UV checker",
    "normals": "Normals",
    "sides": "Front and back",
}
CHANNEL_HINTS: dict[Channel, str] = {
    "normals": "Red is +X, green +Y and blue +Z.",
    "sides": "Fronts are blue. Backs are red, even of single-sided materials.",
    "uv_checker": "Mirrored letters show flipped UVs.",
}


def show_channel(editor: Editor, channel: Channel) -> None:
    """A channel takes the place of a field."""
    if channel != "material" and editor.scene.coloring:
        coloring.show_field(editor, None)
    viewing.restyle(editor, channel=channel)


class Backfaces:
    """While the channel "sides" draws the backs of single-sided materials, clicks must meet them."""

    def __init__(self) -> None:
        self._shown_in: Scene | None = None

    def keep_up(self, scene: Scene, channel: Channel) -> None:
        if self._shown_in is not None and (self._shown_in is not scene or channel != "sides"):
            self.close()
        if channel == "sides":
            self._shown_in = scene
            if not scene.show_backfaces:
                scene.show_backfaces = True

    def close(self) -> None:
        if self._shown_in is not None:
            self._shown_in.show_backfaces, self._shown_in = False, None


def is_shown(editor: Editor, channel: Channel) -> bool:
    return editor.viewport.style.channel == channel


def next_channel(editor: Editor) -> None:
    order, useful = list(CHANNEL_LABELS), channels_of(editor.scene)
    later = order[order.index(editor.viewport.style.channel) + 1 :]
    show_channel(editor, next((each for each in later if each in useful), "material"))


def channels_of(scene: Scene) -> set[str]:
    """Those in which it has something to show."""
    meshes = [shape for shape in scene.shapes if isinstance(shape, Mesh)]
    found = {"normals", "sides"} | ({"uv_checker"} if any(mesh.uvs for mesh in meshes) else set())
    for material in {id(each): each for mesh in meshes for each in mesh.materials}.values():
        found |= {"normal_map" if name == "normal" else name for name in material.maps}
        varies = {
            "base_color": material.color is not None,
            "alpha": material.alpha_mode != "opaque",
            "metallic": material.metallic > 0,
            "roughness": material.roughness < 1,
            "specular": material.specular is not None,
            "glossiness": material.specular is not None,
            "emissive": any(material.emissive),
        }
        found |= {name for name, does in varies.items() if does}
    return found
