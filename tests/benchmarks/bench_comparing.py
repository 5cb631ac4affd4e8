"""Aligning and comparing a scan."""

from functools import partial

import numpy as np
import open3d
import trimesh

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from tests.comparing.models import pose, sampled
from viewer.geometry.transforms import transform_points

NOISE = 1e-3


def comparing(options):
    """A noisy scan of a million points, 5 degrees off its reference: aligned, and its signed deviation."""
    vertices, faces = inputs.bumpy_sphere(200_000)
    model = trimesh.Trimesh(vertices * (1.3, 1, 0.8), faces, process=False)
    truth = sampled(model, 1_000_000, NOISE)
    points, errors = transform_points(pose(0, 5, 0.02), truth), {}

    def ours():
        scene = viewer.Scene()
        scan, reference = scene.add(viewer.Mesh(points)), scene.add(viewer.Mesh(model.vertices, faces))
        motion = viewer.align(scan, reference).transform
        viewer.compare(scan, reference)
        errors[OURS] = np.abs(transform_points(motion, points[:999]) - truth[:999]).max()

    def theirs(name, last_count):
        """Coarse to fine, as ours is. The more points it ends on, the less the error of its pose."""
        registration, arrays = open3d.pipelines.registration, open3d.utility
        mesh = open3d.geometry.TriangleMesh(
            arrays.Vector3dVector(model.vertices), arrays.Vector3iVector(faces)
        )
        target = open3d.geometry.PointCloud(mesh.vertices)
        target.normals, motion = mesh.compute_vertex_normals().vertex_normals, np.eye(4)
        for count, reach, steps in ((2_000, 0.3, 80), (20_000, 0.03, 12), (last_count, 0.02, 3)):
            source = open3d.geometry.PointCloud(arrays.Vector3dVector(points[:count]))
            method = registration.TransformationEstimationPointToPlane()
            criteria = registration.ICPConvergenceCriteria(max_iteration=steps)
            motion = registration.registration_icp(
                source, target, reach, motion, method, criteria
            ).transformation
        solid = open3d.t.geometry.RaycastingScene()
        solid.add_triangles(np.float32(model.vertices), np.uint32(faces))
        solid.compute_signed_distance(np.float32(transform_points(motion, points)))
        errors[name] = np.abs(transform_points(motion, points[:999]) - truth[:999]).max()

    counts = {f"Open3D ending on {count:,}": count for count in (200_000, 600_000)}
    peers = {name: partial(theirs, name, count) for name, count in counts.items()}
    yield Row("Align and compare 1M points", "s", best_seconds({OURS: ours} | peers, 3))
    yield Row("The pose's largest error", "thousandths of the noise", scaled(errors, 1e3 / NOISE))


BENCHMARKS = {"comparing": comparing}
