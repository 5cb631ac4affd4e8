"""Nodes into a scene's objects, with their skins and instances."""

from typing import NamedTuple

import numpy as np

from viewer.formats.common.limits import check_objects
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.deformers import unique_names
from viewer.formats.models.gltf.meshes import Meshes, RestPose
from viewer.formats.models.gltf.nodes import NodeTree
from viewer.formats.models.gltf.schema import Gltf, GltfNode, item
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.quaternions import compose
from viewer.geometry.transforms import IDENTITY
from viewer.scene.animation.skins import is_invertible
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


class _ReadSkin(NamedTuple):
    names: tuple[str, ...]
    inverse_binds: Floats
    world_matrices: Floats
    """What each joint does to a vertex in the stored pose, ending in the world."""


class Placer:
    def __init__(self, document: Gltf, nodes: NodeTree, accessors: Accessors, meshes: Meshes) -> None:
        self._document, self._nodes, self._accessors, self._meshes = document, nodes, accessors, meshes
        self._skins: dict[int, _ReadSkin] = {}
        self.holders: dict[int, list[int]] = {}
        """For each node's object whose mesh is shown by other objects: those."""

    def place(self, scene: Scene, order: Ints, parents: Ints) -> None:
        """Add an object for each node in `order`, and after them the instances, under their nodes."""
        nodes = [self._nodes.records[index] for index in order.tolist()]
        names = [self._nodes.names[index] for index in order.tolist()]
        counts = {number: self._instance_count(node) for number, node in enumerate(nodes) if node.extensions}
        check_objects(len(nodes) + sum(counts.values()))
        shapes: list[Mesh | None] = []
        unattached: dict[int, Mesh | None] = {}
        for index, node in zip(order.tolist(), nodes, strict=True):
            if node.skin is None or node.mesh is None:
                shapes.append(self._shape(node))
            elif is_invertible(world := self._nodes.world_from(index)):
                # A skin ignores its node's transform. Undoing it here keeps it for the node's children.
                shapes.append(self._shape(node, np.linalg.inv(world)))
            else:
                unattached[len(shapes)] = self._shape(node, IDENTITY)
                shapes.append(None)
        scene.add_many(
            [None if counts.get(number) else shape for number, shape in enumerate(shapes)],
            names,
            self._nodes.transforms[order],
            parents=parents,
            visible=[_is_visible(node) for node in nodes] if counts else True,
        )
        for number, shape in unattached.items():
            self.holders[number] = [scene.add(shape, names[number], visible=bool(scene.shown[number])).id]
        if instanced := [number for number, count in counts.items() if count]:
            owners = np.repeat(instanced, [counts[number] for number in instanced]).tolist()
            added = scene.add_many(
                [shapes[number] for number in owners],
                [names[number] for number in owners],
                np.concatenate([self._instances(nodes[number], counts[number]) for number in instanced]),
                parents=owners,
                instances=np.concatenate([np.arange(counts[number]) for number in instanced]),
            )
            runs = np.split(added, np.cumsum([counts[number] for number in instanced])[:-1])
            self.holders = {
                each: run.tolist() for each, run in zip(instanced, runs, strict=True)
            } | self.holders

    def skin(self, index: int) -> _ReadSkin:
        if index not in self._skins:
            skin = item(self._document.skins, index, "skin")
            joints = np.array([self._nodes.world_from(joint) for joint in skin.joints]).reshape(-1, 4, 4)
            binds = np.broadcast_to(IDENTITY, joints.shape)
            if skin.inverse_bind_matrices is not None:
                given = self._accessors.floats(skin.inverse_bind_matrices, 16)[: len(joints)]
                if len(given) < len(joints):
                    raise ValueError(f"skin {index} has {len(joints)} joints, and only {len(given)} matrices")
                binds = given.reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64, order="C")
            names = unique_names(self._nodes.names[joint] for joint in skin.joints)
            self._skins[index] = _ReadSkin(names, binds, joints @ binds)
        return self._skins[index]

    def _shape(self, node: GltfNode, mesh_from_world: Floats | None = None) -> Mesh | None:
        if node.mesh is None:
            return None
        weights = node.weights or self._document.meshes[node.mesh].weights
        if node.skin is None or mesh_from_world is None:
            return self._meshes.get(node.mesh, RestPose(weights))
        skin = self.skin(node.skin)
        self._accessors.budget.spend(skin.world_matrices.nbytes)
        return self._meshes.get(
            node.mesh, RestPose(weights, mesh_from_world @ skin.world_matrices, skin.names)
        )

    def _instance_count(self, node: GltfNode) -> int:
        indices = list(_instance_attributes(node).values())
        return item(self._document.accessors, indices[0], "accessor").count if indices else 0

    def _instances(self, node: GltfNode, count: int) -> Floats:
        given = _instance_attributes(node)
        return compose(
            *(
                self._accessors.floats(given[name], len(default), count)
                if name in given
                else np.broadcast_to(np.array(default, float), (count, len(default)))
                for name, default in _INSTANCE_DEFAULTS.items()
            )
        )


def _instance_attributes(node: GltfNode) -> dict[str, int]:
    instancing = node.extensions and node.extensions.instancing
    return instancing.attributes if instancing and node.mesh is not None else {}


def _is_visible(node: GltfNode) -> bool:
    return not (node.extensions and node.extensions.visibility) or node.extensions.visibility.visible
