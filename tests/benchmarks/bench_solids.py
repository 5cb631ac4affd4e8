"""Sections, volumes and proximity queries, beside VTK, Open3D, FCPW and libigl."""

from importlib.util import find_spec
from itertools import count

import numpy as np
import open3d
import pyvista
from vtkmodules.vtkCommonDataModel import vtkPlane, vtkPlaneCollection
from vtkmodules.vtkFiltersGeneral import vtkClipClosedSurface

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled

NORMAL = (0.2, 0.1, 1)


def ready_picker(vertices, faces):
    scene = viewer.Scene()
    scene.add(viewer.Mesh(vertices, faces))
    picker = viewer.Picker(scene)
    picker.signed_distance(vertices[:9])
    return picker


def sections(options):
    """Moving a capped plane through a million triangles, and the first volume of them."""
    vertices, faces = inputs.bumpy_sphere(1_000_000)
    scene, steps = ready_picker(vertices, faces).scene, count()
    surface = pyvista.PolyData.from_regular_faces(vertices, faces)
    plane, planes, clip = vtkPlane(), vtkPlaneCollection(), vtkClipClosedSurface()
    plane.SetNormal(np.negative(NORMAL))
    planes.AddItem(plane)
    clip.SetClippingPlanes(planes)
    clip.SetInputData(surface)

    def ours():
        scene.sections = [viewer.Section((0, 0, 0.03 * next(steps)), NORMAL)]
        cut = viewer.cut_of(scene)
        assert cut.area > 0
        return cut.mesh, cut.outline

    def theirs():
        plane.SetOrigin(0, 0, 0.03 * next(steps))
        clip.Update()

    calls = {OURS: ours, "VTK": theirs}
    yield Row("Move a capped plane: 1,000,000 triangles", "ms", scaled(best_seconds(calls), 1e3))
    calls = {OURS: lambda: viewer.properties(scene), "VTK": lambda: surface.volume}
    yield Row("Volume, once it is known to be closed", "ms", scaled(best_seconds(calls), 1e3))


def proximity(options):
    """Closest points near a surface in scan order, shuffled, and through the volume; then signs."""
    random = np.random.default_rng(0)
    scan = inputs.bumpy_sphere(400_000)[0]
    scan = scan + random.normal(size=scan.shape) * 0.002
    sets = {"in scan order": scan, "shuffled": random.permutation(scan)}
    sets["through the volume"] = random.uniform(-1.1, 1.1, (20_000, 3))
    for triangles in (10_000, 1_000_000):
        vertices, faces = inputs.bumpy_sphere(triangles)
        picker, caster = ready_picker(vertices, faces), open3d.t.geometry.RaycastingScene()
        caster.add_triangles(*map(open3d.core.Tensor, (np.float32(vertices), np.uint32(faces))))
        searches = {
            OURS: lambda points, picker=picker: picker.closest_many(points).point,
            "Open3D": lambda points, caster=caster: caster.compute_closest_points(np.float32(points)),
            **_other_searches(vertices, faces),
        }
        for name, points in sets.items():
            yield _rate(f"Closest points {name}: {triangles:,} triangles", searches, points)
    signs = {OURS: picker.signed_distance, "Open3D": lambda p: caster.compute_signed_distance(np.float32(p))}
    yield _rate("Signed distances in scan order: 1,000,000 triangles", signs, scan)
    signs = {OURS: picker.contains, "Open3D": lambda p: caster.compute_occupancy(np.float32(p))}
    yield _rate("Inside or not, in scan order: 1,000,000 triangles", signs, scan)


def _rate(work, searches, points):
    seconds = best_seconds({name: lambda each=each: each(points) for name, each in searches.items()}, 3)
    return Row(work, "M/s", {name: len(points) / 1e6 / each for name, each in seconds.items()}, True)


def _other_searches(vertices, faces):
    searches = {}
    if find_spec("fcpw"):
        import fcpw

        theirs = fcpw.scene_3D()
        theirs.set_object_count(1)
        theirs.set_object_vertices(np.asfortranarray(vertices, np.float32), 0)
        theirs.set_object_triangles(np.asfortranarray(faces, np.int32), 0)
        theirs.build(fcpw.aggregate_type.bvh_surface_area, True)
        searches["FCPW"] = lambda points: theirs.find_closest_points(
            np.asfortranarray(points, np.float32),
            np.full(len(points), np.inf, np.float32),
            fcpw.interaction_3D_list(),
        )
    if find_spec("igl"):
        import igl

        tree = igl.AABB()
        tree.init(vertices, faces)
        searches["libigl"] = lambda points: tree.squared_distance(vertices, faces, points)
    return searches


BENCHMARKS = {"sections": sections, "proximity": proximity}
