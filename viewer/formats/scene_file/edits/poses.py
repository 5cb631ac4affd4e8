"""The pose that a scene is in, to a scene file and back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from viewer.formats.common.notices import Outcome, notice
from viewer.formats.scene_file.embedded import embed
from viewer.formats.scene_file.schema import StoredMorphs, StoredPose
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import same_topology
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape


def stored_poses(scene: Scene) -> tuple[StoredPose, ...]:
    if shared := scene.shared_pose:
        return (StoredPose(shared.animations, shared.seconds),) if shared.animations else ()
    poses = []
    for placed in scene.rigs:
        if placed.pose.animations:
            objects = placed.present(scene)
            path = scene.paths[objects[objects >= 0][0]]
            poses.append(StoredPose(placed.pose.animations, placed.pose.seconds, path))
    return tuple(poses)


def stored_morphs(scene: Scene) -> tuple[StoredMorphs, ...]:
    """Those that were set by hand."""
    holders = (
        int(placed.present(scene, list(deformed.holders)).max())
        for placed in scene.rigs
        for deformed in placed.rig.deformed
        if deformed.node in placed.set_morphs
    )
    return tuple(
        StoredMorphs(scene.paths[number], dict(weights))
        for number in holders
        if number >= 0 and (weights := scene.morphs_of(number))
    )


def restore_pose(
    scene: Scene,
    poses: Sequence[StoredPose],
    morphs: Sequence[StoredMorphs],
    number_at: Callable[[str], int | None],
) -> tuple[tuple[StoredPose, ...], tuple[StoredMorphs, ...]]:
    """Returns those that did not apply in full, of which a notice tells."""
    lost_poses, lost_morphs, gone = [], [], []
    for pose in poses:
        number = None if pose.object is None else number_at(pose.object)
        is_found = pose.object is None or number is not None
        known = scene.animations_at(number) if is_found else []
        if names := [name for name in pose.animations if name in known]:
            scene.set_pose(names, pose.time, number)
        if len(names) < len(pose.animations):
            lost_poses.append(pose)
            gone += [f'the animation "{name}"' for name in pose.animations if name not in known]
    for each in morphs:
        number = number_at(each.object)
        targets = {} if number is None else scene.morphs_of(number)
        weights = {name: weight for name, weight in each.weights.items() if name in targets}
        if weights and number is not None:
            scene.set_morphs(number, weights)
        if len(weights) < len(each.weights):
            lost_morphs.append(each)
            gone.append(f'morph targets of "{each.object}"')
    scene.notices += notice(Outcome.POSE_GONE, gone)
    return tuple(lost_poses), tuple(lost_morphs)


def in_stored_pose(shape: Shape | None, as_read: Shape | None) -> Shape | None:
    """A file's own mesh that was only given values is kept in no pose, so that `still_posable` knows it."""
    if not (
        isinstance(shape, Mesh) and shape.deformation and isinstance(as_read, Mesh) and as_read.deformation
    ):
        return shape
    return (
        as_read.with_data_of(shape) if shape.deformation.deformer is as_read.deformation.deformer else shape
    )


def still_posable(shape: Shape | None, shown: Shape | None) -> Shape | None:
    """What takes the place of `shown`. If only values tell them apart, it keeps the skin and the morphs."""
    if not (isinstance(shape, Mesh) and isinstance(shown, Mesh) and shown.deformation):
        return shape
    stored = shown.unposed or shown
    is_same = same_topology(shape, stored) and embed(stored.with_data_of(shape)) == embed(shape)
    return shown.with_data_of(shape) if is_same else shape


@contextmanager
def posed_afterwards(fresh: Scene, like: Scene) -> Iterator[None]:
    """Keeps a scene that was read anew at rest, where edits are matched, and then poses it like another."""
    poses, morphs = stored_poses(like), stored_morphs(like)
    fresh.pose(None)
    yield
    restore_pose(fresh, poses, morphs, fresh.number_at)
