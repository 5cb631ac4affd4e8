"""What can move in a document, in terms of the objects that its nodes have become."""

from collections import defaultdict

import numpy as np

from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.animations import AnimationReader
from viewer.formats.models.gltf.nodes import NodeTree
from viewer.formats.models.gltf.placing import Placer
from viewer.formats.models.gltf.schema import Gltf
from viewer.geometry.arrays import Ints
from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.animation.rig import DeformedNode, Rig
from viewer.scene.animation.skins import SkinBinding
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh


def add_rig(
    scene: Scene, document: Gltf, nodes: NodeTree, accessors: Accessors, placer: Placer, order: Ints
) -> None:
    """`order` has the node of each of the scene's first objects."""
    if not (document.animations or any(isinstance(each, Mesh) and each.deformation for each in scene.shapes)):
        return
    objects: dict[int, list[int]] = defaultdict(list)
    for number, index in enumerate(order.tolist()):
        objects[index].append(number)
    deformed, parents = [], scene.parents.tolist()
    for number, index in enumerate(order.tolist()):
        holders = placer.holders.get(number, [number])
        mesh = scene.shape_of(holders[0])
        if not (isinstance(mesh, Mesh) and (stored := mesh.deformation)):
            continue
        binding, skin = None, nodes.records[index].skin
        if skin is not None and stored.joint_matrices is not None:
            joints = np.array([objects.get(joint, [-1])[0] for joint in document.skins[skin].joints])
            frame = holders[0] if parents[holders[0]] < 0 else number
            binding = SkinBinding.of(
                frame, joints, placer.skin(skin).inverse_binds, stored.joint_matrices, parents
            )
        deformed.append(DeformedNode(number, tuple(holders), stored.deformer, stored.morph_weights, binding))
    clips = AnimationReader(document, nodes, accessors, objects).clips(scene.notices)
    if clips or deformed:
        fixed = np.zeros(scene.row_count, bool)
        fixed[[each.node for each in deformed if each.skin and not scene.children_of(each.node)]] = True
        for each in deformed:
            fixed[each.skin.joints[each.skin.joints >= 0] if each.skin else []] = False
        rig = Rig(
            scene.parent_from_object.copy(), *nodes.rotations_and_scales(order), clips, tuple(deformed), fixed
        )
        scene.add_rigs([PlacedRig(rig, np.append(np.arange(scene.row_count), -1))])
