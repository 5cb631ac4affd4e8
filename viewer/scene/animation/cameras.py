"""A file's cameras ride on their nodes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from viewer.geometry.arrays import Ints, unit
from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.camera import Camera
from viewer.scene.objects.hierarchy import Hierarchy


def carried_cameras(
    scene: Hierarchy, rigs: Sequence[PlacedRig], cameras: dict[str, Camera], moved: Ints
) -> dict[str, Camera]:
    """Those on `moved` objects, where these are now. Each looks along its node's -z, with y up."""
    carried = dict(cameras)
    for placed in reversed(rigs) if cameras else ():
        for name, node in placed.rig.cameras.items():
            if name in cameras and (number := placed.objects[node]) in moved:
                _, up, back, eye = scene.world_from_object[number, :3].T
                target = eye - cameras[name].distance * unit(back)
                with suppress(ValueError):  # A node that is scaled to nothing has no direction.
                    carried[name] = replace(cameras[name], eye=eye, target=target, up=unit(up))
    return carried
