"""Carrying rays into an object's coordinates. A direction is not normalised again, so distances stay."""

from viewer.kernels.compiling import inlined
from viewer.kernels.records import Int
from viewer.kernels.simd.types import Simd, Vec3PerRay
from viewer.kernels.tlas.layout import Instance
from viewer.kernels.traverse.wavefront import Wavefront, vectors_of


@inlined
def local_rays(instance: Instance, wave: Wavefront, ray: Int, lanes: Simd) -> tuple[Vec3PerRay, Vec3PerRay]:
    """Their origins and directions."""
    (x, y, z), position = vectors_of(wave.origin, ray, lanes), instance.position
    origin = into_object(instance, (x - position[0], y - position[1], z - position[2]))
    return origin, into_object(instance, vectors_of(wave.direction, ray, lanes))


@inlined
def into_object(instance: Instance, vector: Vec3PerRay) -> Vec3PerRay:
    (x, y, z), columns = vector, instance.object_from_world
    return (
        columns[0, 0] * x + columns[1, 0] * y + columns[2, 0] * z,
        columns[0, 1] * x + columns[1, 1] * y + columns[2, 1] * z,
        columns[0, 2] * x + columns[1, 2] * y + columns[2, 2] * z,
    )
