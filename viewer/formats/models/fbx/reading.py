"""An FBX file into a scene. ufbx's binding can crash, so it runs in a child process."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from viewer.formats.common.extras import require
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.units import unit_name
from viewer.formats.models.assembly.hierarchy import check_placed
from viewer.formats.models.assembly.polygon_mesh import Polygons, mesh_of
from viewer.formats.models.assembly.textures import Images, Pixels, file_name
from viewer.formats.models.assembly.viewpoints import add_cameras
from viewer.formats.models.fbx.contents import FbxImage
from viewer.formats.models.fbx.extraction import extract
from viewer.progress import report
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.shapes.material import MAP_FIELDS, MapName, Material, Texture
from viewer.scene.shapes.mesh import Mesh

_UPS = dict(enumerate([(1.0, 0, 0), (-1.0, 0, 0), (0, 1.0, 0), (0, -1.0, 0), (0, 0, 1.0), (0, 0, -1.0)]))


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    require("ufbx", "FBX")
    seconds = 30 + path.stat().st_size / 200_000
    contents = run_isolated(extract, str(path.absolute()), library="FBX", seconds=seconds)
    scene = Scene()
    scene.unit, scene.up = unit_name(contents.metres), _UPS.get(contents.up_axis, Y_UP)
    scene.notices += contents.notices
    images = Images(scene, path)
    embedded = cache(images.from_bytes)

    def pixels_of(picture: FbxImage) -> Pixels | None:
        if picture.content:
            return embedded(picture.content, picture.references[0])
        return images.from_file(
            next(filter(images.companions.find, picture.references), picture.references[0])
        )

    @cache
    def material_at(index: int) -> Material:
        material, pictures = contents.materials[index]
        for name, picture in pictures.items():
            if (pixels := pixels_of(picture)) is not None:
                called = file_name(picture.references[0])
                texture = images.texture(pixels, picture.image_from_uv, picture.wrap, name=called)
                material = _with_map(material, name, texture)
        return material

    meshes: dict[tuple[int | None, tuple[int, ...]], Mesh | None] = {}
    for node in contents.nodes:
        if node.geometry is not None and (key := (node.geometry, node.materials)) not in meshes:
            report("Reading meshes")
            materials = tuple(map(material_at, node.materials))
            polygons = _with_known_materials(contents.geometries[node.geometry], len(materials))
            meshes[key] = mesh_of(polygons, node.name, materials, linear_colors=False)
    scene.add_many(
        [meshes.get((node.geometry, node.materials)) for node in contents.nodes],
        [node.name for node in contents.nodes],
        np.reshape([node.transform for node in contents.nodes], (-1, 4, 4)),
        parents=np.array([node.parent for node in contents.nodes], np.int64),
        visible=[node.visible for node in contents.nodes],
    )
    check_placed(scene)
    lenses = {number: node.lens for number, node in enumerate(contents.nodes) if node.lens}
    add_cameras(scene, lenses, view=(1, 0, 0))
    return scene


def _with_map(material: Material, name: MapName, texture: Texture) -> Material:
    """In FBX a map takes the place of its factor."""
    changes: dict[str, Any] = {MAP_FIELDS[name]: texture}
    if name == "normal" and not texture.holds_normals:  # ufbx gives a bump map where there is no other.
        return material
    if name in ("metallic", "roughness", "emissive"):
        changes[name] = (1.0, 1.0, 1.0) if name == "emissive" else 1.0
    if name == "base_color" and material.alpha_mode == "blend" and not material.color and texture.is_cut_out:
        changes["alpha_mode"] = "mask"
    return replace(material, **changes)


def _with_known_materials(polygons: Polygons, count: int) -> Polygons:
    """Each node that shows a geometry brings its own list of materials, which may be short."""
    slots = polygons.labels.materials
    if slots is None:
        return polygons
    slots = np.where((slots >= 0) & (slots < count), slots, -1)
    return structs.replace(polygons, labels=replace(polygons.labels, materials=slots))
