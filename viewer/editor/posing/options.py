"""The pose that is shown, as options of the command line."""

from viewer.scene.scene import Scene


def pose_options(scene: Scene) -> list[str] | None:
    """None where they cannot say it, as with morph weights that were set by hand."""
    if (pose := scene.shared_pose) is None or any(placed.set_morphs for placed in scene.rigs):
        return None
    names = [word for name in pose.animations for word in _option("--animation", name)]
    return [*names, "--time", repr(pose.seconds)] if names else []


def _option(option: str, value: str) -> list[str]:
    return [f"{option}={value}"] if value.startswith("-") else [option, value]
