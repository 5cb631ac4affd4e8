"""A small textured robot with a skeleton, a walk and a wave. It faces +z, and stands on y = 0."""

import io

import numpy as np
from PIL import Image, ImageDraw

from tests.formats.models.gltf.building import Gltf

SHELL, TRIM, DARK, GLOW = "#f4f1ea", "#ff8a3d", "#232a3a", "#6ff3ff"
SIDES = {"left": 1, "right": -1}
JOINTS = {"hips": (None, (0, 0.46, 0)), "chest": ("hips", (0, 0.62, 0)), "head": ("chest", (0, 0.8, 0))}
"""Each one's parent, and where it is in the bind pose."""
for side, x in SIDES.items():
    JOINTS |= {
        f"{side} shoulder": ("chest", (0.205 * x, 0.73, 0)),
        f"{side} elbow": (f"{side} shoulder", (0.205 * x, 0.58, 0)),
        f"{side} hip": ("hips", (0.085 * x, 0.44, 0)),
        f"{side} knee": (f"{side} hip", (0.085 * x, 0.25, 0)),
        f"{side} ankle": (f"{side} knee", (0.085 * x, 0.07, 0)),
    }
_NAMES = list(JOINTS)
_CELLS = {"head": (0, 0, 256, 128), "body": (0, 128, 128, 256), "limb": (128, 128, 192, 256)}
_CELLS |= {"trim": (192, 128, 256, 192), "dark": (192, 192, 256, 256)}
"""Of the texture, in pixels."""


def robot(detail=1):
    """It has about 3,000 triangles, times the square of `detail`."""
    gltf, parts = Gltf(), list(_parts(detail))
    starts = np.cumsum([0, *(len(part[0]) for part in parts)])
    positions, normals, uvs, joints, weights = (
        np.concatenate(each) for each in list(zip(*parts, strict=True))[:5]
    )
    triangles = np.concatenate([part[5] + start for part, start in zip(parts, starts, strict=False)])
    box = {"min": positions.astype("f4").min(0).tolist(), "max": positions.astype("f4").max(0).tolist()}
    attributes = {
        "POSITION": gltf.accessor(positions, **box),
        "NORMAL": gltf.accessor(normals),
        "TEXCOORD_0": gltf.accessor(uvs),
        "JOINTS_0": gltf.accessor(joints, "u1"),
        "WEIGHTS_0": gltf.accessor(weights),
    }
    image = gltf.add("images", name="paint", mimeType="image/png", bufferView=gltf.view(_paint()))
    look = {"baseColorTexture": {"index": gltf.add("textures", source=image)}}
    look |= {"metallicFactor": 0, "roughnessFactor": 0.4}
    primitive = {
        "attributes": attributes,
        "indices": gltf.accessor(triangles.ravel(), "u2" if len(positions) < 65535 else "u4"),
        "material": gltf.add("materials", name="paint", pbrMetallicRoughness=look),
    }
    _add_skeleton(gltf)
    body = gltf.node(primitive, name="body", skin=0)
    gltf.update(scene=0, scenes=[{"nodes": [0, body]}])
    _add_animation(gltf, "Walk", 1.2, _walking)
    _add_animation(gltf, "Wave", 1.6, _waving)
    return gltf


def _parts(detail):
    def part(cell, centre, radii, joints, grid, bluntness=2.0):
        return _superellipsoid(
            cell, centre, radii, joints, np.multiply(grid, detail).round().astype(int), bluntness
        )

    yield part("head", (0, 0.95, 0), (0.225, 0.16, 0.18), ["head"], (14, 26), 3.2)
    yield part("dark", (0, 1.14, 0), (0.01, 0.06, 0.01), ["head"], (4, 6), 4)
    yield part("trim", (0, 1.21, 0), (0.032, 0.032, 0.032), ["head"], (6, 10))
    yield part("body", (0, 0.6, 0), (0.17, 0.2, 0.135), ["chest", "hips"], (12, 20), 2.8)
    for side, x in SIDES.items():
        arm, leg = [f"{side} shoulder", f"{side} elbow"], [f"{side} hip", f"{side} knee"]
        yield part("limb", (0.205 * x, 0.6, 0), (0.044, 0.17, 0.044), arm, (13, 10), 4)
        yield part("trim", (0.205 * x, 0.425, 0), (0.055, 0.058, 0.055), arm[1:], (7, 10))
        yield part("limb", (0.085 * x, 0.26, 0), (0.056, 0.21, 0.056), leg, (13, 10), 4)
        yield part("trim", (0.085 * x, 0.042, 0.03), (0.07, 0.042, 0.105), [f"{side} ankle"], (6, 12), 3)


def _superellipsoid(cell, centre, radii, joints, grid, bluntness):
    """Round about y. Of two joints, the first has the top and the second the bottom."""
    rings, sides = grid
    v, u = np.meshgrid(np.linspace(0, 1, rings + 1), np.linspace(0, 1, sides + 1), indexing="ij")
    height = np.sin(np.pi * (0.5 - v))
    width = np.maximum(1 - np.abs(height) ** bluntness, 0) ** (1 / bluntness)
    around = np.stack([-np.sin(2 * np.pi * u), 0 * u, -np.cos(2 * np.pi * u)], -1).round(12)
    up = np.array([0, 1, 0])
    positions = (width[..., None] * around + height[..., None] * up) * radii + centre
    slope = np.sign(height) * np.abs(height) ** (bluntness - 1)
    normals = (width[..., None] ** (bluntness - 1) * around + slope[..., None] * up) / radii
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    left, top, right, bottom = np.add(_CELLS[cell], (2, 2, -2, -2)) / 256
    uvs = np.stack([left + u * (right - left), top + (1 - height) / 2 * (bottom - top)], -1)
    blend = np.clip(0.5 - height.ravel() / 0.9, 0, 1) * (len(joints) - 1)
    lower = blend * blend * (3 - 2 * blend)
    weights = np.column_stack([1 - lower, lower, 0 * lower, 0 * lower])
    numbers = np.where(weights > 0, [_NAMES.index(joints[0]), _NAMES.index(joints[-1]), 0, 0], 0)
    rows = np.arange(u.size).reshape(u.shape)
    a, b, c, d = rows[:-1, :-1], rows[1:, :-1], rows[1:, 1:], rows[:-1, 1:]
    halves = np.stack([a, b, c], -1)[:-1], np.stack([a, c, d], -1)[1:]  # None with two corners at a pole.
    triangles = np.concatenate([half.reshape(-1, 3) for half in halves])
    return positions.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), numbers, weights, triangles


def _paint():
    """Drawn at four times the size, for smooth edges."""
    image = Image.new("RGB", (1024, 1024), SHELL)
    draw = ImageDraw.Draw(image)

    def shape(box, colour, radius=0):
        draw.rounded_rectangle(np.multiply(box, 4).tolist(), 4 * radius, colour)

    shape((86, 26, 170, 104), DARK, 20)
    for x in (111, 145):
        shape((x - 5, 44, x + 5, 72), GLOW, 5)
    draw.arc((472, 280, 552, 364), 35, 145, GLOW, 10)
    for x in (62, 194):
        draw.ellipse((4 * x - 44, 176, 4 * x + 44, 336), TRIM)
    shape((0, 218, 128, 228), DARK)
    shape((52, 158, 76, 200), TRIM, 7)
    shape((59, 169, 69, 189), SHELL, 5)
    for y in (174, 187, 200):
        shape((128, y, 192, y + 8), DARK)
    shape(_CELLS["trim"], TRIM)
    shape(_CELLS["dark"], DARK)
    image.resize((256, 256), Image.Resampling.BOX).save(file := io.BytesIO(), "PNG", optimize=True)
    return file.getvalue()


def _add_skeleton(gltf):
    """It is stored in the middle of its wave."""
    turns, _ = _waving(0.0)
    for name, (parent, place) in JOINTS.items():
        offset = np.subtract(place, JOINTS[parent][1] if parent else 0).round(6).tolist()
        node = {"name": name, "translation": offset, "rotation": _quaternion(turns.get(name, (0, 0, 0)))}
        children = [_NAMES.index(child) for child, (above, _) in JOINTS.items() if above == name]
        gltf.add("nodes", **node, **({"children": children} if children else {}))
    binds = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    binds[:, 3, :3] = [np.negative(place) for _, place in JOINTS.values()]
    gltf.add("skins", joints=list(range(len(JOINTS))), inverseBindMatrices=gltf.accessor(binds))


def _walking(phase):
    """Each joint's angles about x, y and z in degrees, and how far the hips drop."""
    turns = {"chest": (4, -7 * np.sin(phase), 0), "head": (-4, 5 * np.sin(phase), 3 * np.cos(phase))}
    for side, x in SIDES.items():
        swing, lift = x * np.sin(phase), max(x * np.cos(phase + 0.3), 0)
        turns |= {
            f"{side} shoulder": (35 * swing, 0, 12 * x),
            f"{side} elbow": (-35 + 20 * swing, 0, 0),
            f"{side} hip": (-28 * swing - 6 - 18 * lift, 0, 0),
            f"{side} knee": (12 + 55 * lift, 0, 0),
            f"{side} ankle": (18 * swing - 6 - 25 * lift, 0, 0),
        }
    return turns, 0.035 * np.sin(phase) ** 2


def _waving(phase):
    sway = np.sin(2 * phase)
    return {
        "chest": (0, 0, -3),
        "head": (-6, 0, -7 + 2 * np.sin(phase)),
        "right shoulder": (0, 0, -100 - 6 * sway),
        "right elbow": (0, 0, -50 - 25 * sway),
        "left shoulder": (0, 0, 16),
        "left elbow": (-20, 0, 0),
    }, 0.0


def _add_animation(gltf, name, seconds, pose_at):
    times = np.linspace(0, seconds, 25)
    keys = gltf.accessor(times, min=[0], max=[float(np.float32(seconds))])
    poses = [pose_at(2 * np.pi * time / seconds) for time in times]
    tracks = {(0, "translation"): [np.subtract(JOINTS["hips"][1], (0, drop, 0)) for _, drop in poses]}
    for node, joint in enumerate(JOINTS):
        tracks[node, "rotation"] = [_quaternion(turns.get(joint, (0, 0, 0))) for turns, _ in poses]
    gltf.add(
        "animations",
        name=name,
        samplers=[{"input": keys, "output": gltf.accessor(values)} for values in tracks.values()],
        channels=[
            {"sampler": row, "target": {"node": node, "path": path}}
            for row, (node, path) in enumerate(tracks)
        ],
    )


def _quaternion(degrees):
    """Of a rotation vector."""
    vector = np.radians(degrees)
    angle = np.linalg.norm(vector)
    return [*(vector * np.sinc(angle / 2 / np.pi) / 2).round(8).tolist(), round(float(np.cos(angle / 2)), 8)]
