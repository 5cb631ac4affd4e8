"""From a time in an animation to a hit on that pose."""

import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import open3d

import viewer
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from tests.scenes.robot import robot

RAY = (0.01, 0.62, 9), (0, 0, -1)
_EXTRA_JOINTS = 52
"""As of fingers and a face, which make the robot's skeleton as large as a game character's."""


def poses(options):
    """Sampling, skinning, refitting and one ray. Open3D is given the posed vertices for nothing."""
    for detail in (5.87, 18.4):
        with tempfile.TemporaryDirectory() as folder:
            scene = _with_more_joints(robot(detail)).load(Path(folder))
        picker, body, frames = viewer.Picker(scene), scene["body"], count()

        def pose_and_cast(scene=scene, picker=picker, frames=frames):
            scene.pose("Walk", next(frames) * 0.037 % 1.2)
            return picker.cast(*RAY)

        pose_and_cast()
        arrays = body.shape.vertices.astype(np.float32), body.shape.triangles.astype(np.uint32)
        tensors = [open3d.core.Tensor(each) for each in arrays]

        def rebuild(tensors=tensors):
            theirs = open3d.t.geometry.RaycastingScene()
            theirs.add_triangles(*tensors)
            return theirs.cast_rays(open3d.core.Tensor(np.float32([[*RAY[0], *RAY[1]]])))

        assert abs(rebuild()["t_hit"].item() - picker.cast(*RAY).distance) < 1e-5
        seconds = best_seconds({OURS: pose_and_cast}, 20) | best_seconds({"Open3D": rebuild})
        work = f"A pose to a hit: {len(body.shape.triangles):,} triangles, {len(body.joints)} joints"
        yield Row(work, "ms", scaled(seconds, 1e3))


def _with_more_joints(gltf):
    """Chains of four under the elbows, each joint with a track of its own."""
    skin, walk = gltf["skins"][0], gltf["animations"][0]
    elbows = [index for index, node in enumerate(gltf["nodes"]) if "elbow" in node["name"]]
    for number in range(_EXTRA_JOINTS):
        parent = skin["joints"][-1] if number % 4 else elbows[number // 4 % 2]
        skin["joints"].append(gltf.add("nodes", name=f"finger {number}", translation=[0, -0.02, 0]))
        gltf["nodes"][parent].setdefault("children", []).append(skin["joints"][-1])
        walk["channels"].append({"sampler": 2, "target": {"node": skin["joints"][-1], "path": "rotation"}})
    stored = _rows(gltf, skin["inverseBindMatrices"], "f4", 16)
    skin["inverseBindMatrices"] = gltf.accessor(np.resize(stored, (len(skin["joints"]), 16)))
    # A game character's vertices each follow four joints.
    attributes = gltf["meshes"][0]["primitives"][0]["attributes"]
    joints, weights = (
        _rows(gltf, attributes["JOINTS_0"], "u1", 4).copy(),
        _rows(gltf, attributes["WEIGHTS_0"], "f4", 4),
    )
    joints[:, 2:] = 0, 1
    attributes |= {"JOINTS_0": gltf.accessor(joints, "u1"), "WEIGHTS_0": gltf.accessor(0.96 * weights + 0.01)}
    return gltf


def _rows(gltf, index, dtype, width):
    accessor = gltf["accessors"][index]
    start = gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
    return np.frombuffer(gltf.binary, dtype, width * accessor["count"], start).reshape(-1, width)


BENCHMARKS = {"poses": poses}
