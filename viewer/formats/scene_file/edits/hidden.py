"""Hidden faces, lines and points: from a scene to a file's `hidden`, and back."""

import zlib
from collections.abc import Sequence

import numpy as np

from viewer.formats.anchors.restoring import Restorer
from viewer.formats.anchors.stored import AnchorWriter
from viewer.formats.common.notices import Outcome, notice
from viewer.formats.scene_file.schema import HiddenElements
from viewer.geometry.arrays import Bools, Floats, as_triple
from viewer.scene.annotations.anchoring import tolerance_of
from viewer.scene.annotations.parts import same_boxes
from viewer.scene.annotations.witness import SampleComparison
from viewer.scene.scene import Scene
from viewer.scene.shapes.attributes import element_count
from viewer.scene.shapes.comparing import topology_of
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS


def stored_hidden(scene: Scene, writer: AnchorWriter) -> tuple[HiddenElements, ...]:
    return tuple(
        HiddenElements(
            scene.paths[number],
            zlib.compress(np.packbits(mask).tobytes()),
            topology_of(mesh),
            as_triple(_centre_of(mesh, mask), "centre"),
            writer.surface_of(number),
        )
        for number, mask in sorted(scene.element_masks.items())
        if isinstance(mesh := scene.shape_of(number), Mesh)
    )


def restore_hidden(
    scene: Scene, stored: Sequence[HiddenElements], restorer: Restorer
) -> list[HiddenElements]:
    """Returns those that fit no mesh any more."""
    lost = []
    for each in stored:
        number, is_sure = restorer.heir_of(each.object, each.topology, False)
        mesh = None if number is None else scene.shape_of(number)
        fits = is_sure and isinstance(mesh, Mesh) and topology_of(mesh) == each.topology
        if number is not None and isinstance(mesh, Mesh) and fits:
            mask = _unpacked(each.mask, element_count(mesh.topology))
            if _means_the_same(each, mesh, mask, restorer):
                scene.set_hidden_elements(number, mask)
                continue
        lost.append(each)
    scene.notices += notice(Outcome.SHOWN_AGAIN, [f'"{each.object}"' for each in lost])
    return lost


def _means_the_same(stored: HiddenElements, mesh: Mesh, mask: Bools, restorer: Restorer) -> bool:
    was, now = np.array(stored.centre), _centre_of(mesh, mask)
    if (
        np.abs(was - now).max() <= tolerance_of(mesh.bounds)
        or (witness := restorer.witness(stored.surface)) is None
    ):
        return True
    comparison = SampleComparison(witness, mesh)
    if same_boxes(np.array(witness.box), mesh.bounds) and comparison.is_unchanged(was, was):
        return False  # Nothing seems to have moved but these, so they have traded places with others.
    return comparison.keeps_order(was, now)


def _unpacked(data: bytes, count: int) -> Bools:
    size = -(-count // 8)
    try:
        bits = zlib.decompressobj().decompress(data, size + 1)
    except zlib.error:
        bits = b""
    if len(bits) != size:
        raise ValueError("a `mask` in `hidden` does not hold one bit for each element of its object")
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).astype(bool)


def _centre_of(mesh: Mesh, mask: Bools) -> Floats:
    """The mean of the hidden elements' corners."""
    corners = [
        mesh.elements(kind)[mask[mesh.first_element(kind) :][: len(mesh.elements(kind))]].ravel()
        for kind in ELEMENT_KINDS
    ]
    uses = np.bincount(np.concatenate(corners), minlength=len(mesh.vertices))
    return uses @ np.nan_to_num(mesh.vertices, posinf=0, neginf=0) / max(uses.sum(), 1)
