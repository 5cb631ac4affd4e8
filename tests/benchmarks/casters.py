"""pickview and its peers behind one interface.

`arrays` and `rays` convert the input to the form that the library takes. That is left out of the
timings, so a peer is never charged for float64. pickview gets the arrays as they are.
"""

import numpy as np

import viewer
from tests.benchmarks.harness import OURS


class Pickview:
    @staticmethod
    def arrays(model):
        return model.parts

    def __init__(self, parts):
        scene = viewer.Scene()
        for vertices, faces in parts:
            scene.add(viewer.Mesh(vertices, faces))
        self.picker = viewer.Picker(scene)

    @staticmethod
    def rays(origins, directions):
        return origins, directions

    @staticmethod
    def ray(origin, direction):
        return origin, direction

    def cast(self, origin, direction):
        hit = self.picker.cast(origin, direction)
        return hit.distance if hit else np.inf

    def cast_many(self, origins, directions):
        return self.picker.cast_many(origins, directions).distance


class Open3D:
    @staticmethod
    def arrays(model):
        from open3d.core import Tensor

        return [(Tensor(v.astype(np.float32)), Tensor(f.astype(np.uint32))) for v, f in model.parts]

    def __init__(self, parts):
        import open3d

        self.scene = open3d.t.geometry.RaycastingScene()
        for vertices, faces in parts:
            self.scene.add_triangles(vertices, faces)

    @staticmethod
    def rays(origins, directions):
        from open3d.core import Tensor

        return (Tensor(np.hstack([origins, directions]).astype(np.float32)),)

    @classmethod
    def ray(cls, origin, direction):
        return cls.rays(origin[None], direction[None])

    def cast(self, ray):
        return self.scene.cast_rays(ray)["t_hit"].item()

    def cast_many(self, rays):
        return self.scene.cast_rays(rays)["t_hit"].numpy()


class Embreex:
    @staticmethod
    def arrays(model):
        return [(vertices.astype(np.float32), faces.astype(np.int32)) for vertices, faces in model.parts]

    def __init__(self, parts):
        from embreex import mesh_construction, rtcore_scene

        self.scene = rtcore_scene.EmbreeScene()
        for vertices, faces in parts:
            mesh_construction.TriangleMesh(self.scene, vertices, faces)

    @staticmethod
    def rays(origins, directions):
        return origins.astype(np.float32), directions.astype(np.float32)

    @classmethod
    def ray(cls, origin, direction):
        return cls.rays(origin[None], direction[None])

    def cast(self, origin, direction):
        distance = self.scene.run(origin, direction, query="DISTANCE")[0]
        return distance if distance < 1e36 else np.inf

    def cast_many(self, origins, directions):
        distances = self.scene.run(origins, directions, query="DISTANCE")
        return np.where(distances < 1e36, distances, np.inf)


class Vtk:
    """The static cell locator, which is VTK's quickest to build, on all cores."""

    @staticmethod
    def arrays(model):
        vertices, faces = model.merged()
        return vertices, faces.astype(np.int64).ravel(), 8 * model.radius

    def __init__(self, arrays):
        from vtkmodules import vtkCommonCore as core
        from vtkmodules import vtkCommonDataModel as data
        from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray

        core.vtkSMPTools.SetBackend("STDThread")
        vertices, corners, self.reach = arrays
        points, cells, surface = core.vtkPoints(), data.vtkCellArray(), data.vtkPolyData()
        points.SetData(numpy_to_vtk(vertices))
        cells.SetData(3, numpy_to_vtkIdTypeArray(corners))
        surface.SetPoints(points)
        surface.SetPolys(cells)
        self.locator = data.vtkStaticCellLocator()
        self.locator.SetDataSet(surface)
        self.locator.BuildLocator()
        self.results = core.reference(0.0), [0.0] * 3, [0.0] * 3, core.reference(0), core.reference(0)
        self.cell = data.vtkGenericCell()

    @staticmethod
    def ray(origin, direction):
        return origin.tolist(), direction.tolist()

    def cast(self, origin, direction):
        (x, y, z), (dx, dy, dz), reach = origin, direction, self.reach
        end = x + reach * dx, y + reach * dy, z + reach * dz
        found = self.locator.IntersectWithLine(origin, end, 0.0, *self.results, self.cell)
        return self.results[0].get() * reach if found else np.inf


class Trimesh:
    """With Embree."""

    @staticmethod
    def arrays(model):
        return model.merged()

    def __init__(self, arrays):
        import trimesh

        self.mesh = trimesh.Trimesh(*arrays, process=False)

    @staticmethod
    def ray(origin, direction):
        return origin[None], direction[None]

    def cast(self, origin, direction):
        points, _, _ = self.mesh.ray.intersects_location(origin, direction, multiple_hits=False)
        return np.linalg.norm(points[0] - origin[0]) if len(points) else np.inf


CASTERS = {OURS: Pickview, "Open3D": Open3D, "embreex": Embreex, "VTK": Vtk, "trimesh": Trimesh}


def first_hit(caster, arrays, ray):
    """A caster that is built and has answered once."""
    built = caster(arrays)
    built.cast(*ray)
    return built
