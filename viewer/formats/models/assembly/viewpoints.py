"""The cameras that a file places among its objects."""

from viewer.geometry.arrays import Triple, unit
from viewer.geometry.bounds import diagonal_of, is_empty
from viewer.scene.camera import Camera, CameraMount
from viewer.scene.scene import Scene


def add_cameras(scene: Scene, lenses: dict[int, dict[str, float]], view: Triple = (0, 0, -1)) -> None:
    """Give the finished scene a camera for each object in `lenses`, looking along its `view`, with y up.

    A lens holds the camera's `fov` or `ortho_height`.
    """
    for number, lens in lenses.items():
        name = scene.names[number] if scene.names[number] not in scene.cameras else scene.paths[number]
        _, up, _, eye = scene.world_from_object[number, :3].T
        forward = unit(scene.world_from_object[number, :3, :3] @ view)
        # Files give no target. One at the model's depth makes orbiting from there feel right.
        depth = 1.0
        if not is_empty(scene.bounds):
            centre, size = scene.bounds.mean(axis=0), diagonal_of(scene.bounds)
            depth = max(float((centre - eye) @ forward), size / 10) or 1.0
        try:
            scene.cameras[name] = Camera(eye, eye + depth * forward, unit(up), **lens)
            scene.camera_mounts[name] = CameraMount(scene.paths[number], view)
        except ValueError as error:
            scene.notices.append(f"The camera {name} was skipped: {error}.")
