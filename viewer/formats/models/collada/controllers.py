"""Morphs at their stored weights, and skins in their stored pose."""

from xml.etree.ElementTree import Element

import numpy as np
from msgspec import structs

from viewer.formats.models.assembly.polygon_mesh import Indexed, Polygons
from viewer.formats.models.collada.document import ColladaDocument, input_of
from viewer.formats.models.collada.geometry import positions_of
from viewer.formats.models.collada.numbers import count_in, exactly, integers_in
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import ranges
from viewer.geometry.skinning import SkinVertices, apply_skin, normalized_weights
from viewer.geometry.transforms import IDENTITY

_LONGEST_CHAIN = 8


def chain_of(document: ColladaDocument, instance: Element) -> tuple[Element | None, list[Element]]:
    """An instance's geometry, and the skins and morphs that act on it, the innermost first."""
    url, chain = instance.get("url"), list[Element]()
    while instance.tag == "instance_controller" and (found := document.find("controller", url)) is not None:
        step = next((child for child in found if child.tag in ("skin", "morph")), None)
        if step is None or step in chain or len(chain) > _LONGEST_CHAIN:
            break
        chain.insert(0, step)
        url = step.get("source")
    return document.find("geometry", url), chain


def morphed(document: ColladaDocument, morph: Element, polygons: Polygons) -> Polygons:
    targets = morph.find("targets")
    names = document.names(input_of(targets, "MORPH_TARGET").get("source"))
    weights = document.rows(input_of(targets, "MORPH_WEIGHT").get("source"), 1)[:, 0]
    positions = polygons.positions
    for name, weight in zip(names, weights, strict=False):
        if weight and (mesh := document.need("geometry", name).find("mesh")) is not None:
            target = positions_of(document, mesh)
            if target.shape != positions.shape:
                raise ValueError(f"the morph target {name} has another number of vertices than its base")
            relative = morph.get("method") == "RELATIVE"
            positions = positions + weight * (target if relative else target - polygons.positions)
    return structs.replace(polygons, positions=positions)


def joint_names(document: ColladaDocument, skin: Element) -> list[str]:
    return document.names(input_of(skin.find("joints"), "JOINT").get("source"))


def skinned(
    document: ColladaDocument, skin: Element, polygons: Polygons, joints: list[Floats | None]
) -> Polygons:
    """`joints` take each joint's coordinates to the object's. None leaves its vertices as they were bound."""
    shape = skin.find("bind_shape_matrix")
    bind_shape = IDENTITY if shape is None else exactly(16, shape).reshape(4, 4)
    binds = document.rows(input_of(skin.find("joints"), "INV_BIND_MATRIX").get("source"), 16)
    if binds.shape[1] != 16 or len(binds) < len(joints):
        raise ValueError(f"a skin has {len(joints)} joints, and not as many matrices")
    moves = [
        IDENTITY if j is None else j @ bind.reshape(4, 4) for j, bind in zip(joints, binds, strict=False)
    ]
    transforms = np.array([*moves, IDENTITY]) @ bind_shape  # The last is joint -1, the bind shape itself.
    indices, weights = _influences(document, skin, len(polygons.positions), len(joints))
    weights = normalized_weights(weights)
    positions = apply_skin(SkinVertices(polygons.positions), transforms, indices, weights).positions
    attributes = dict(polygons.attributes)
    if (normals := attributes.get("normals")) and len(normals.values) and len(positions):
        # A normal turns with its corner's vertex, so corners no longer share them.
        at = polygons.corners.clip(0, len(positions) - 1)
        document.budget.spend(16 * len(at) * indices.shape[1])
        given = np.where(normals.rows[:, None] < 0, np.nan, normals.values[normals.rows])
        turned = apply_skin(SkinVertices(positions[at], given), transforms, indices[at], weights[at]).normals
        assert turned is not None
        attributes["normals"] = Indexed(turned, np.where(normals.rows < 0, -1, np.arange(len(at))))
    return structs.replace(polygons, positions=positions, attributes=attributes)


def _influences(document: ColladaDocument, skin: Element, vertices: int, joints: int) -> tuple[Ints, Floats]:
    """Each vertex's joints (n, k) and their weights."""
    listing = skin.find("vertex_weights")
    joint_input, weight_input = input_of(listing, "JOINT"), input_of(listing, "WEIGHT")
    columns = [count_in(each, "offset", 0) for each in (joint_input, weight_input)]
    values = document.rows(weight_input.get("source"), 1)[:, 0]
    counts, pairs = (integers_in(skin.findtext(f"vertex_weights/{tag}")) for tag in ("vcount", "v"))
    sound = len(counts) <= vertices and ((counts >= 0) & (counts <= len(pairs))).all()
    if not sound or int(counts.sum()) * (max(columns) + 1) != len(pairs):
        raise ValueError("the weights of a skin do not match its vertices")
    joint, weight = pairs.reshape(-1, max(columns) + 1).T[columns]
    if ((joint < -1) | (joint >= joints) | (weight < 0) | (weight >= len(values))).any():
        raise ValueError("a skin refers to a joint or a weight that it does not have")
    shape = vertices, int(counts.max(initial=1))
    document.budget.spend(16 * shape[0] * shape[1])
    indices, weights = np.full(shape, -1), np.zeros(shape)
    slots = ranges(np.arange(len(counts)) * shape[1], counts)
    indices.flat[slots], weights.flat[slots] = joint, values[weight]
    return indices, weights
