"""Makes the models of scenes/welcome.json: `python -m tests.scenes.generating` writes them again."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.scenes.robot import robot
from viewer.resources import SCENES

BORE, BOLT_HOLE = 0.36, 0.13
"""The flange's diameters."""


def write_models(folder):
    robot().save(folder / "robot.glb")
    _write_ply(folder / "flange.ply", *_flange())
    _write_ply(folder / "hot-plate.ply", *_hot_plate())


def _circle(radius, count, centre=(0, 0)):
    angles = 2 * np.pi * np.arange(count) / count
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _flange():
    """About z: a disc with six bolt holes, a hub and a chamfered bore."""
    from scipy.spatial import Delaunay

    vertices, triangles = [], []

    def ring(points, z):
        first = sum(map(len, vertices))
        vertices.append(np.column_stack([points, np.full(len(points), z)]))
        return first + np.arange(len(points))

    def join(*rings):
        for a, b in pairwise(rings):
            after_a, after_b = np.roll(a, -1), np.roll(b, -1)
            triangles.extend([np.column_stack([a, after_a, after_b]), np.column_stack([a, after_b, b])])

    def face(outline, holes):
        """Facing +z. The circles are so fine that the Delaunay triangulation has all their edges."""
        rows = np.concatenate([outline, *holes])
        corners = rows[Delaunay(np.concatenate(vertices)[rows, :2]).simplices]
        return corners[~np.any([np.isin(corners, hole).all(axis=1) for hole in holes], axis=0)]

    rim = [ring(_circle(radius, 64), z) for radius, z in ((0.5, 0), (0.5, 0.1), (0.48, 0.12))]
    profile = (0.26, 0.12), (0.26, 0.28), (0.24, 0.3), (BORE / 2 + 0.02, 0.3), (BORE / 2, 0.28), (BORE / 2, 0)
    hub = [ring(_circle(radius, 48), z) for radius, z in profile]
    bolts = [[ring(_circle(BOLT_HOLE / 2, 24, at), z) for z in (0.12, 0)] for at in _circle(0.37, 6)]
    for rings in (rim, hub, *bolts):
        join(*rings)
    triangles.append(face(rim[-1], [hub[0], *(top for top, _ in bolts)]))
    triangles.append(face(rim[0], [hub[-1], *(bottom for _, bottom in bolts)])[:, ::-1])
    return np.concatenate(vertices), np.concatenate(triangles)


def _hot_plate(rings=20, sides=64):
    """A round plate on y = 0 that bulges where it is hot."""
    radii = 0.62 * np.append(np.arange(1, rings + 1) / rings, 1)
    x, z = np.vstack([(0, 0), *(_circle(radius, sides) for radius in radii), (0, 0)]).T
    spots = ((0, 0, 0.55, 26), (-0.16, -0.14, 0.21, 50), (0.27, 0.06, 0.16, 36), (-0.1, 0.33, 0.13, 22))
    heat = sum(peak * np.exp(-((x - a) ** 2 + (z - b) ** 2) / size**2) for a, b, size, peak in spots)
    y = 0.06 + heat / 210
    y[-sides - 1 :] = 0
    rows = 1 + np.arange(len(radii) * sides).reshape(-1, sides)
    rows = np.vstack([np.zeros(sides, int), rows, np.full(sides, len(x) - 1)])
    turned = np.roll(rows, -1, axis=1)
    halves = (
        np.stack([rows[:-1], turned[1:], rows[1:]], -1)[:-1],
        np.stack([rows[:-1], turned[:-1], turned[1:]], -1)[1:],
    )
    return np.column_stack([x, y, z]), np.concatenate(halves).reshape(-1, 3), {"temperature": 20 + heat}


def _write_ply(path: Path, vertices, triangles, values=None):
    columns = dict(zip("xyz", vertices.T, strict=True)) | (values or {})
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {name}" for name in columns),
        f"element face {len(triangles)}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    faces = np.zeros(len(triangles), [("count", "u1"), ("rows", "<u2", 3)])
    faces["count"], faces["rows"] = 3, triangles
    rows = np.column_stack(list(columns.values())).astype("<f4")
    path.write_bytes("\n".join(header).encode() + rows.tobytes() + faces.tobytes())


if __name__ == "__main__":
    write_models(SCENES)
