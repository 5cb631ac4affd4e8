"""A glTF file into a scene."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from viewer.formats.common.notices import notice
from viewer.formats.models.assembly.hierarchy import check_placed, expand
from viewer.formats.models.assembly.textures import Images
from viewer.formats.models.assembly.viewpoints import add_cameras
from viewer.formats.models.gltf import schema
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.buffers import GltfBuffers, file_bytes
from viewer.formats.models.gltf.container import skipped_extensions, unknown_extensions, unpack
from viewer.formats.models.gltf.materials import GltfMaterials
from viewer.formats.models.gltf.meshes import Meshes
from viewer.formats.models.gltf.nodes import NodeTree
from viewer.formats.models.gltf.placing import Placer
from viewer.formats.models.gltf.rigging import add_rig
from viewer.formats.models.gltf.schema import Gltf, item
from viewer.scene.scene import Scene


def read(path: Path) -> Scene:
    return scene_of(*unpack(file_bytes(path)), path)


@np.errstate(all="ignore")  # Numbers that are not finite are counted or refused afterwards.
def scene_of(document: Gltf, chunk: memoryview | None, path: Path) -> Scene:
    """`path` is where the files that it names are looked for."""
    scene = Scene()
    scene.unit = "m"
    for name in skipped_extensions(document):
        scene.notices.append(f"The extension {name} was skipped; it does not change the geometry.")
    scene.notices += notice(
        "Unknown extensions were skipped", unknown_extensions(document.extensions_used or ())
    )
    nodes = NodeTree(document)
    order, parents = expand(nodes.children, _roots(document, nodes, scene.notices), nodes.names)
    placed = [nodes.records[index] for index in order.tolist()]
    used = {node.mesh for node in placed if node.mesh is not None}

    images = Images(scene, path)
    buffers = GltfBuffers(document, chunk, images.companions)
    accessors = Accessors(document, buffers)
    primitives = [each for index in used for each in item(document.meshes, index, "mesh").primitives]
    if any(primitive.extensions for primitive in primitives):
        from viewer.formats.models.gltf.draco import decode_primitives

        accessors.decoded = decode_primitives(document, primitives, buffers)
    materials = GltfMaterials(document, buffers, images, scene.notices)
    materials.read_ahead(primitive.material for primitive in primitives)
    meshes = Meshes(document, accessors, materials, scene.notices)
    placer = Placer(document, nodes, accessors, meshes)
    placer.place(scene, order, parents)
    check_placed(scene)
    add_rig(scene, document, nodes, accessors, placer, order)
    scene.files += buffers.files

    cameras = {number: node.camera for number, node in enumerate(placed) if node.camera is not None}
    add_cameras(scene, {number: _lens(item(document.cameras, c, "camera")) for number, c in cameras.items()})
    return scene


def _roots(document: Gltf, nodes: NodeTree, notices: list[str]) -> Sequence[int]:
    if not any(scene.nodes for scene in document.scenes):
        return nodes.roots()
    index = document.scene
    if index is None:
        index = next(number for number, scene in enumerate(document.scenes) if scene.nodes)
    chosen = item(document.scenes, index, "scene")
    if len(document.scenes) > 1:
        name = chosen.name or f"scene {index}"
        notices.append(f"The file has {len(document.scenes)} scenes, of which {name} is shown.")
    item(nodes.records, max(chosen.nodes, default=0), "node")
    return list(dict.fromkeys(chosen.nodes))


def _lens(camera: schema.GltfCamera) -> dict[str, float]:
    if camera.orthographic:
        return {"ortho_height": 2 * abs(camera.orthographic.ymag)}
    return {"fov": math.degrees(camera.perspective.yfov if camera.perspective else 0)}
