"""Finding the inside of a large mesh takes seconds, so a job does it before a section or a measurement."""

from viewer import progress
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_MOST_IN_A_FRAME = 100_000
"""Triangles, which take about 20 ms."""


def is_large(scene: Scene, object_id: int | None) -> bool:
    shape = None if object_id is None else scene.shape_of(object_id)
    return isinstance(shape, Mesh) and len(shape.triangles) > _MOST_IN_A_FRAME


def solids_are_quick(scene: Scene) -> bool:
    from viewer.scene.solids.solid import solid_of  # The first picture must not wait for it.

    unknown = [mesh for mesh in _meshes(scene) if solid_of.cached(mesh) is None]
    return sum(len(mesh.triangles) for mesh in unknown) <= _MOST_IN_A_FRAME


def prepare_solids(scene: Scene) -> None:
    """Without the scene's lock, which cutting holds and every frame needs."""
    from viewer.scene.cuts import prepare_cuts
    from viewer.scene.solids.solid import solid_of

    prepare_cuts()
    meshes = _meshes(scene)
    for done, mesh in enumerate(meshes):
        progress.report("Finding the solids", done / len(meshes))
        solid_of(mesh)


def prepare_sections(scene: Scene) -> None:
    """In the job that reads a scene, as its first frame would wait for the caps."""
    if scene.sections:
        prepare_solids(scene)


def _meshes(scene: Scene) -> list[Mesh]:
    return [shape for shape in scene.shapes if isinstance(shape, Mesh) and len(shape.triangles)]
