"""Ray against triangle: the ray-plane and barycentric test, on four triangles at once.

It works in the ray's sheared frame, after Woop, Benthin and Wald, where the ray is the z axis. A corner
lands on the same spot whichever triangle it is read for, and the signs are then exact, so a ray
cannot pass between two triangles that share an edge or a vertex.
"""

from typing import Any

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import absolute, bits, fused, where
from viewer.kernels.lanes import maximum, minimum


@inlined
def aim_at_triangles(ray: Any, direction: Any) -> None:
    """Call the direction's largest component z, and find the shear that takes the others to zero."""
    sizes = absolute(direction)
    z = where(sizes[2] >= max(sizes[0], sizes[1]), 2, where(sizes[1] >= sizes[0], 1, 0))
    x, y = where(z == 2, 0, z + 1), where(z == 0, 2, z - 1)
    ray.axes[0], ray.axes[1], ray.axes[2] = x, y, z
    ray.shear_x, ray.shear_y = direction[x] / direction[z], direction[y] / direction[z]
    ray.distance_per_z = ray.length / direction[z]


@inlined
def meet_triangles(a: Any, b: Any, c: Any, shear_x: float, shear_y: float) -> tuple[int, Any]:
    """Corners are (x, y, z) from the ray's origin, along its `axes`, with a triangle in each lane.

    Returns a bit for each triangle that the ray's line crosses, and the barycentrics, not yet normalised.
    """
    ax, ay = a[0] - a[2] * shear_x, a[1] - a[2] * shear_y
    bx, by = b[0] - b[2] * shear_x, b[1] - b[2] * shear_y
    cx, cy = c[0] - c[2] * shear_x, c[1] - c[2] * shear_y
    u, v, w = _determinant(bx, by, cx, cy), _determinant(cx, cy, ax, ay), _determinant(ax, ay, bx, by)
    # Mixed signs are outside, and zero is inside. Three zeros mean that the ray is parallel.
    return bits(minimum(minimum(u, v), w) < 0.0) ^ bits(maximum(maximum(u, v), w) > 0.0), (u, v, w)


@inlined
def meet_plane(barycentrics: Any, z: Any, distance_per_z: float) -> tuple[float, Any, bool]:
    """For a triangle that is crossed: the distance, the weights, and whether the ray meets the front."""
    u, v, w = barycentrics
    denominator = u + v + w  # n.d, over d's z
    u, v, w = u / denominator, v / denominator, w / denominator
    # The plane's distance n.(a - origin) / n.d is the weighted mean of the corners' z.
    distance = (z[0] + (v * (z[1] - z[0]) + w * (z[2] - z[0]))) * distance_per_z
    return distance, (u, v, w), denominator * distance_per_z < 0


@inlined
def _determinant(a: Any, b: Any, c: Any, d: Any) -> Any:
    """a * d - b * c by Kahan's method, which makes good the rounding of b * c. Its sign is exact."""
    product = b * c
    return fused(a, d, -product) - fused(b, c, -product)
