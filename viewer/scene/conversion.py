"""Anything that can be shown or picked, as a scene."""

import os
from importlib import import_module
from typing import Any

import numpy as np

from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere


def as_scene(given: Any) -> Scene:
    """A scene itself; a path or several; or a shape, a trimesh, PyVista or Open3D object, or several."""
    if isinstance(given, Scene):
        return given
    several = list(given) if isinstance(given, list | tuple) else [given]
    if several and all(isinstance(each, str | os.PathLike) for each in several):
        # The readers lie in a layer above, so they are reached as a caller would reach them.
        return import_module("viewer").load(*several)
    from viewer.scene.fields.suggestion import likely_coloring

    scene = Scene()
    for each in several:
        _add(scene, each)
    scene.coloring = likely_coloring(scene)
    return scene


def _add(scene: Scene, given: Any, name: str | None = None, parent: SceneObject | None = None) -> None:
    """Other libraries' containers are known by their attributes, so that none of them is imported."""
    if isinstance(given, SceneObject):
        raise TypeError("give the object's .scene or its .shape, and not the object")
    if isinstance(given, np.ndarray | list | tuple):
        raise TypeError("arrays become a mesh with viewer.Mesh(vertices, faces)")
    if hasattr(given, "graph") and hasattr(given, "geometry"):
        _add_trimesh_scene(scene, given)
    elif hasattr(given, "get_block_name"):  # PyVista's MultiBlock
        group = None if name is None else scene.add(None, name, parent=parent)
        for index, block in enumerate(given):
            if block is not None:
                _add(scene, block, given.get_block_name(index) or f"block {index}", group)
    elif hasattr(given, "meshes") and hasattr(given, "materials"):  # Open3D's TriangleMeshModel
        for part in given.meshes:
            _add(scene, part.mesh, part.mesh_name or None)
    else:
        scene.add(given if isinstance(given, Sphere) else Mesh.of(given), name, parent=parent)


def _add_trimesh_scene(scene: Scene, given: Any) -> None:
    meshes: dict[str, Mesh] = {}
    for node in given.graph.nodes_geometry:
        world_from_object, geometry = given.graph[node]
        if geometry not in meshes:
            meshes[geometry] = Mesh.of(given.geometry[geometry])
        scene.add(meshes[geometry], str(node), world_from_object)
