"""Ray against triangle: the ray-plane and barycentric test, on four triangles at once.

Textbook, for the triangle (a, b, c) with n = (b - a) x (c - a):

    ray-plane     t = n.(a - o) / n.d, and p = o + t d
    barycentric   u = n.((b - p) x (c - p)) / n.n, and v and w likewise; inside if none is negative

Here both are worked out in a sheared frame in which the ray is the z axis (Woop, Benthin and Wald 2013,
"Watertight Ray/Triangle Intersection"). There p is (0, 0), so the weights need no t and come first, in
`intersect_triangles`; `intersect_plane` then gives t. A corner lands on the same point whichever triangle
it is read for, and the signs are exact, so no ray passes between triangles that share an edge or a vertex.
"""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, store
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import absolute, bitmask, broadcast, fma, maximum, minimum, where
from viewer.kernels.simd.types import Float64x4, Mask, Triple, Vec3PerRay, Vec3x4
from viewer.kernels.traverse.wavefront import Wavefront


@inlined
def precompute_shear(wave: Wavefront, ray: Int, origin: Vec3PerRay, direction: Vec3PerRay) -> None:
    """Call the direction's largest component z, and find the shear that takes the others to zero."""
    x, y, z = absolute(direction[0]), absolute(direction[1]), absolute(direction[2])
    along_z, along_y = z >= maximum(x, y), y >= x
    ox, oy, oz = _cycled(origin, along_z, along_y)
    dx, dy, dz = _cycled(direction, along_z, along_y)
    store(wave.z_axis, ray, where(along_z, 2, where(along_y, 1, broadcast(np.int32(0), x))))
    store(wave.origin_x, ray, ox)
    store(wave.origin_y, ray, oy)
    store(wave.origin_z, ray, oz)
    store(wave.shear_x, ray, dx / dz)
    store(wave.shear_y, ray, dy / dz)
    store(wave.distance_per_z, ray, load(wave.length, ray, x) / dz)


@inlined
def _cycled(vector: Vec3PerRay, along_z: Mask, along_y: Mask) -> Vec3PerRay:
    x, y, z = vector
    return (
        where(along_z, x, where(along_y, z, y)),
        where(along_z, y, where(along_y, x, z)),
        where(along_z, z, where(along_y, y, x)),
    )


@inlined
def intersect_triangles(
    a: Vec3x4, b: Vec3x4, c: Vec3x4, shear_x: float, shear_y: float
) -> tuple[int, tuple[Float64x4, Float64x4, Float64x4]]:
    """Corners are (x, y, z) from the ray's origin, with z its largest component, and a triangle in each lane.

    Returns a bit for each triangle that the ray's line crosses, and the barycentrics, not yet normalised.
    """
    ax, ay = a[0] - a[2] * shear_x, a[1] - a[2] * shear_y
    bx, by = b[0] - b[2] * shear_x, b[1] - b[2] * shear_y
    cx, cy = c[0] - c[2] * shear_x, c[1] - c[2] * shear_y
    u, v, w = _determinant(bx, by, cx, cy), _determinant(cx, cy, ax, ay), _determinant(ax, ay, bx, by)
    # Mixed signs are outside, and zero is inside. Three zeros mean that the ray is parallel.
    return bitmask(minimum(minimum(u, v), w) < 0.0) ^ bitmask(maximum(maximum(u, v), w) > 0.0), (u, v, w)


@inlined
def intersect_plane(barycentrics: Triple, z: Triple, distance_per_z: float) -> tuple[float, Triple, bool]:
    """For a triangle that is crossed: the distance, the weights, and whether the ray meets the front."""
    u, v, w = barycentrics
    denominator = u + v + w  # n.d, over d's z
    u, v, w = u / denominator, v / denominator, w / denominator
    # The plane's distance n.(a - origin) / n.d is the weighted mean of the corners' z.
    distance = (z[0] + (v * (z[1] - z[0]) + w * (z[2] - z[0]))) * distance_per_z
    return distance, (u, v, w), denominator * distance_per_z < 0


@inlined
def _determinant(a: Float64x4, b: Float64x4, c: Float64x4, d: Float64x4) -> Float64x4:
    """a * d - b * c by Kahan's method, which makes good the rounding of b * c. Its sign is exact."""
    product = b * c
    return fma(a, d, -product) - fma(b, c, -product)
