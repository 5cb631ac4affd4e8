"""Ray against sphere.

Textbook: |o + t d - c|^2 = r^2 gives t = (-b +- sqrt(b^2 - a k)) / a, with f = o - c, a = d.d, b = f.d and
k = f.f - r^2. That subtracts two huge squares when the origin is far. Here the discriminant is
a (r^2 - |f - (b / a) d|^2), which does not (Haines, Gunther and Akenine-Moller 2019, "Precision
Improvements for Ray/Sphere Intersection").
"""

from viewer.kernels.compiling import inlined
from viewer.kernels.simd.functions import square_root
from viewer.kernels.simd.types import PerRay, Vec3PerRay


@inlined
def intersect_sphere(
    offset: Vec3PerRay, direction: Vec3PerRay, radius: PerRay
) -> tuple[PerRay, PerRay, Vec3PerRay]:
    """The line offset + t * direction meets a sphere around 0 at t = middle - half and middle + half.

    Returns middle, half (NaN on a miss), and the line's closest point to the centre.
    """
    (fx, fy, fz), (dx, dy, dz) = offset, direction
    per_square = 1 / (dx * dx + dy * dy + dz * dz)
    middle = -(fx * dx + fy * dy + fz * dz) * per_square
    x, y, z = fx + dx * middle, fy + dy * middle, fz + dz * middle
    half = square_root((radius * radius - (x * x + y * y + z * z)) * per_square)
    return middle, half, (x, y, z)
