"""A whole scene, in another unit."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from viewer.geometry.arrays import as_triple
from viewer.geometry.transforms import scaling
from viewer.scene.annotations.anchoring import mapped_annotations, position_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.units import conversion


def convert(scene: Scene, unit: str) -> None:
    """Scale the roots, and all that is given in world coordinates, to another unit."""
    factor, roots = conversion(scene.unit, unit), list(scene.children_of(-1))
    scene.unit = unit
    if factor == 1:
        return
    scene.set_transforms(roots, scaling(factor) @ scene.parent_from_object[roots])

    def scaled(anchor: Anchor) -> Anchor:
        if anchor.object_id is not None:
            return replace(anchor, position=position_of(scene, anchor), surface_point=None)
        position = as_triple(np.multiply(anchor.position, factor), "position")
        if tie := anchor.tie:
            witness = tie.witness and structs.replace(
                tie.witness, matrix=tuple(map(tuple, np.multiply(tie.witness.matrix, factor).tolist()))
            )
            gap = as_triple(np.multiply(tie.gap, factor), "offset")
            tie = structs.replace(
                tie, anchor=replace(tie.anchor, position=position), witness=witness, gap=gap
            )
        return replace(anchor, position=position, tie=tie)

    scene.landmarks, scene.measurements = mapped_annotations(scene.landmarks, scene.measurements, scaled)
    scene.sections = [
        replace(each, point=as_triple(np.multiply(each.point, factor), "point")) for each in scene.sections
    ]
    if pair := scene.comparison:
        lengths = (length and length * factor for length in (pair.tolerance, pair.reach))
        scene.comparison = type(pair)(pair.scan, pair.reference, *lengths)
    scene.camera = scene.camera and scaled_camera(scene.camera, factor)
    scene.cameras = {name: scaled_camera(camera, factor) for name, camera in scene.cameras.items()}


def scaled_camera(camera: Camera, factor: float) -> Camera:
    if factor == 1:
        return camera
    eye, target = np.multiply([camera.eye, camera.target], factor)
    return replace(
        camera, eye=eye, target=target, ortho_height=camera.ortho_height and camera.ortho_height * factor
    )
