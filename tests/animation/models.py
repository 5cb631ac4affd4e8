"""Small animated glTF documents."""

import numpy as np

from tests.formats.models.gltf.building import Gltf
from viewer.geometry.transforms import transform_points

TIMES = [0.25, 0.5, 1.25, 2.0]


def animate(gltf, tracks, times=TIMES, interpolation="LINEAR", **more):
    """`tracks` has the values, or their accessor, for each (node, path)."""
    keys = gltf.accessor(times, min=[min(times)], max=[max(times)])
    outputs = [each if isinstance(each, int) else gltf.accessor(each) for each in tracks.values()]
    return gltf.add(
        "animations",
        samplers=[{"input": keys, "output": each, "interpolation": interpolation} for each in outputs],
        channels=[
            {"sampler": row, "target": {"node": node, "path": path}}
            for row, (node, path) in enumerate(tracks)
        ],
        **more,
    )


def random_creature(interpolation="LINEAR", vertices=30, joint_sets=1, seed=0):
    """Triangles with two morph targets on a chain of three joints, and a rigid one at its end."""
    gltf, random = Gltf(), np.random.default_rng(seed)

    def turns(count):
        quaternions = random.normal(size=(count, 4)) * 0.4 + (0, 0, 0, 1)
        return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)

    for joint in range(3):
        place = {"translation": random.normal(size=3).tolist(), "rotation": turns(1)[0].tolist()}
        gltf.add("nodes", name=f"joint {joint}", children=[joint + 1], **place)
    gltf.node(name="rigid", translation=[0, 1, 0])
    weights = random.random((vertices, 4 * joint_sets))
    weights /= weights.sum(axis=1, keepdims=True)
    normals = random.normal(size=(vertices, 3))
    attributes = {
        "NORMAL": gltf.accessor(normals / np.linalg.norm(normals, axis=1, keepdims=True)),
        "TANGENT": gltf.accessor(np.tile([1, 0, 0, -1], (vertices, 1))),
    }
    for number in range(joint_sets):
        attributes[f"JOINTS_{number}"] = gltf.accessor(random.integers(3, size=(vertices, 4)), "u2")
        attributes[f"WEIGHTS_{number}"] = gltf.accessor(weights[:, 4 * number : 4 * number + 4])
    targets = [{"POSITION": gltf.accessor(random.normal(size=(vertices, 3)) / 4)} for _ in range(2)]
    primitive = gltf.primitive(
        random.normal(size=(vertices, 3)), np.arange(vertices), attributes, targets=targets
    )
    skin = gltf.node(primitive, name="skin", skin=0)
    gltf["meshes"][-1]["weights"] = [0, 0]
    binds = np.tile(np.eye(4), (3, 1, 1))
    binds[:, 3, :3] = random.normal(size=(3, 3))
    gltf.add("skins", joints=[0, 1, 2], inverseBindMatrices=gltf.accessor(binds))
    gltf.update(scene=0, scenes=[{"nodes": [0, skin]}])
    keys = len(TIMES) * (3 if interpolation == "CUBICSPLINE" else 1)
    tracks = {
        (0, "translation"): random.normal(size=(keys, 3)),
        (1, "rotation"): turns(keys),
        (1, "scale"): random.uniform(0.7, 1.3, (keys, 3)),
        (2, "rotation"): turns(keys),
        (skin, "weights"): random.random(2 * keys),
    }
    animate(gltf, tracks, interpolation=interpolation, name="Move")
    return gltf


def arm(**skinned_node):
    """A strip from x = 0 to 2. "Bend" turns its elbow, at 1, by 90° in a second; "wide" doubles its y."""
    gltf = Gltf()
    gltf.add("nodes", name="shoulder", children=[1])
    gltf.add("nodes", name="elbow", translation=[1, 0, 0])
    positions = np.array([[x, y, 0] for x in (0, 1, 2) for y in (-0.25, 0.25)])
    lower = positions[:, :1] / 2
    attributes = {
        "JOINTS_0": gltf.accessor([[0, 1, 0, 0]] * 6, "u1"),
        "WEIGHTS_0": gltf.accessor(np.hstack([1 - lower, lower, 0 * lower, 0 * lower])),
    }
    targets = [{"POSITION": gltf.accessor(positions * (0, 1, 0))}]
    primitive = gltf.primitive(positions, [0, 2, 1, 1, 2, 3, 2, 4, 3, 3, 4, 5], attributes, targets=targets)
    gltf.node(primitive, name="skin", skin=0, **skinned_node)
    gltf["meshes"][0]["extras"] = {"targetNames": ["wide"]}
    binds = np.tile(np.eye(4), (2, 1, 1))
    binds[1, 3, 0] = -1
    gltf.add("skins", joints=[0, 1], inverseBindMatrices=gltf.accessor(binds))
    animate(gltf, {(1, "rotation"): [[0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]]}, [0, 1], name="Bend")
    return gltf


def world_vertices(part):
    return transform_points(part.world_from_object, part.shape.vertices)


def tip_of(part):
    """The middle of an arm's end: (2, 0, 0) at rest, and (1, 1, 0) when bent."""
    return world_vertices(part)[4:].mean(axis=0)
