"""The mesh that each instance of a geometry or a controller shows."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache, cached_property
from xml.etree.ElementTree import Element

import numpy as np
from msgspec import structs

from viewer.formats.models.assembly.polygon_mesh import mesh_of
from viewer.formats.models.collada.controllers import chain_of, joint_names, morphed, skinned
from viewer.formats.models.collada.document import ColladaDocument
from viewer.formats.models.collada.geometry import polygons_of, primitives_of
from viewer.formats.models.collada.materials import ColladaMaterials
from viewer.geometry.arrays import Floats
from viewer.geometry.transforms import IDENTITY
from viewer.progress import report
from viewer.scene.shapes.mesh import Mesh


class Shapes:
    def __init__(
        self, document: ColladaDocument, materials: ColladaMaterials, worlds: dict[Element, Floats]
    ) -> None:
        """`worlds` holds where the nodes stand; only skins need it."""
        self._document, self._materials, self._worlds = document, materials, worlds
        self._meshes: dict[Hashable, Mesh | None] = {}
        self._joints_under = cache(_by_scoped_id)

    def get(self, instance: Element, node: Element) -> Mesh | None:
        geometry, chain = chain_of(self._document, instance)
        if geometry is None or (mesh := geometry.find("mesh")) is None:
            why = "is not in this file" if geometry is None else "is no mesh, and was skipped"
            self._document.notices.append(f"The geometry {instance.get('url')} {why}.")
            return None
        bound = self._materials.bound(instance)
        key = instance if chain else (mesh, tuple(bound.items()))
        if key in self._meshes:
            return self._meshes[key]
        report("Reading meshes")
        symbols = [primitive.get("material") for primitive in primitives_of(mesh)]
        looks = [bound.get(symbol) or (self._materials.named(symbol), None) for symbol in symbols]
        name = geometry.get("name") or geometry.get("id", "")
        try:
            polygons = polygons_of(self._document, mesh, tuple(uv_set for _, uv_set in looks))
            for step in chain:
                if step.tag == "morph":
                    polygons = morphed(self._document, step, polygons)
                else:
                    polygons = skinned(self._document, step, polygons, self._joints(step, instance, node))
        except ValueError as error:
            raise ValueError(f"in the geometry {name}, {error}") from None
        used = {material: index for index, material in enumerate(dict.fromkeys(m for m, _ in looks if m))}
        slots = np.array([used[material] if material else -1 for material, _ in looks], np.int32)
        labels = replace(polygons.labels, materials=slots[polygons.labels.primitives])
        self._meshes[key] = mesh_of(
            structs.replace(polygons, labels=labels), name, tuple(used), linear_colors=False
        )
        return self._meshes[key]

    def _joints(self, skin: Element, instance: Element, node: Element) -> list[Floats | None]:
        """A skin's joints take it to the world, so its own node's transform is undone."""
        roots = (self._document.find("node", each.text) for each in instance.iter("skeleton"))
        scopes = [*(self._joints_under(root) for root in roots if root is not None), self._every_joint]
        world = self._worlds.get(node, IDENTITY)
        object_from_world = np.linalg.inv(world) if np.linalg.det(world) else IDENTITY
        joints: list[Floats | None] = []
        for name in joint_names(self._document, skin):
            found = next((scope[name] for scope in scopes if name in scope), None)
            placed = None if found is None else self._worlds.get(found)
            joints.append(None if placed is None else object_from_world @ placed)
        return joints

    @cached_property
    def _every_joint(self) -> dict[str | None, Element]:
        nodes = list(self._worlds)[::-1]
        return {node.get(attribute): node for attribute in ("name", "id", "sid") for node in nodes}


def _by_scoped_id(root: Element) -> dict[str | None, Element]:
    return {node.get("sid"): node for node in reversed(list(root.iter("node")))}
