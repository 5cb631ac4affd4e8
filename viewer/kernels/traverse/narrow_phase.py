"""The narrow phase: rays against an object's surface, in that object's coordinates."""

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.leaves import AXIS_STEP, LEAF, LEAF_BYTES, Leaf, find_triangles, gather_corners
from viewer.kernels.bvh.nodes import LEAF_SIZE, leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.intersect.oriented_box import ORIENTED_BOX_BYTES, line_of, meets_oriented_box
from viewer.kernels.intersect.ray_sphere import intersect_sphere
from viewer.kernels.intersect.ray_triangle import intersect_plane, intersect_triangles, precompute_shear
from viewer.kernels.memory import flat_record, load, pointer, prefetch, record, store
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.compaction import set_bits
from viewer.kernels.simd.functions import broadcast, count_bits, lowest_bit, where
from viewer.kernels.simd.types import Float64x4
from viewer.kernels.simd.vec3 import magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, Tlas
from viewer.kernels.traverse.object_space import local_rays
from viewer.kernels.traverse.wavefront import (
    AHEAD,
    CANDIDATE,
    CROSSINGS,
    RAY_BITS,
    Wavefront,
    one_ray,
    prefetch_all,
    vec3_of,
)

_CACHED_TRIANGLES = 30_000
"""The vertices of a smaller mesh stay in the cache, so prefetching them is waste."""


@inlined
def test_leaves(tlas: Tlas, wave: Wavefront) -> None:
    """Turn the pairs into candidates."""
    if not tlas.leaves:
        _gather_leaves(wave)
    if tlas.oriented_boxes:
        _cull_pairs(tlas, wave)
    for place in range(min(wave.pairs.count, AHEAD) if tlas.leaves else 0):
        no_unrolling()
        prefetch_all(tlas.leaves + wave.pair_leaves[place] * LEAF_BYTES, LEAF_BYTES)
    if tlas.has_frames:
        _enter_frames(tlas, wave)
    _find_distances(wave, _test_pairs(wave, tlas.leaves or wave.leaves))
    wave.at_leaf.count = 0


@inlined
def pair_rays_with_leaves(tlas: Tlas, wave: Wavefront) -> int:
    """Also lets the traversals resume. Returns how many tests of a ray against a triangle that makes."""
    stored_leaves = tlas.leaves
    count, resuming, pairs, tested = wave.at_leaf.count, wave.resuming.count, 0, 0
    for place in range(count):
        no_unrolling()
        item = wave.at_leaf.items[place]
        wave.resuming.items[resuming + place] = traversal = item & 0xFFFF
        ray, active = item & RAY_BITS, item >> 16
        start, end = leaf_range(np.int64(wave.child[traversal]))
        row = start if stored_leaves else place
        if not stored_leaves:
            prefetch(record(wave.blas[ray], BLAS, 0).order + 4 * start)
        if active == 0:  # A ray alone.
            wave.pairs.items[pairs], wave.pair_leaves[pairs], rays = ray, row, 1
        else:
            store(wave.pairs.items, pairs, set_bits(active) + ray)
            store(wave.pair_leaves, pairs, broadcast(np.int32(row), 8))
            rays = count_bits(active)
        pairs, tested = pairs + rays, tested + rays * (end - start)
    wave.pairs.count, wave.resuming.count = pairs, resuming + count
    return tested


@inlined
def find_all_triangles(wave: Wavefront) -> None:
    for place in range(wave.at_leaf.count):
        no_unrolling()
        item, leaf = wave.at_leaf.items[place], flat_record(wave.leaves, LEAF, place)
        leaf.object_id, blas = wave.object_id[item & RAY_BITS], wave.blas[item & RAY_BITS]
        find_triangles(leaf, blas, np.int64(wave.child[item & 0xFFFF]))
        for lane in range(LEAF_SIZE):
            prefetch(record(blas, BLAS, 0).elements + 12 * leaf.triangles[lane])


@inlined
def _gather_leaves(wave: Wavefront) -> None:
    count, leaves = wave.at_leaf.count, wave.leaves
    lead = min(count, AHEAD) if count > 1 else 0
    for place in range(-lead, count):
        no_unrolling()
        if lead and place + lead < count:
            _prefetch_vertices(flat_record(leaves, LEAF, place + lead), _blas_at(wave, place + lead))
        if place >= 0:
            gather_corners(flat_record(leaves, LEAF, place), _blas_at(wave, place))


@inlined
def _blas_at(wave: Wavefront, place: Int) -> Address:
    return wave.blas[wave.at_leaf.items[place] & RAY_BITS]


@inlined
def _prefetch_vertices(leaf: Leaf, blas_address: Address) -> None:
    blas = record(blas_address, BLAS, 0)
    if blas.count > _CACHED_TRIANGLES:
        for lane in range(LEAF_SIZE):
            rows = pointer(blas.elements + 12 * leaf.triangles[lane], np.int32)
            for corner in range(3):
                prefetch(blas.vertices + blas.vertex_bytes * rows[corner])


@inlined
def precompute_lines(tlas: Tlas, wave: Wavefront, count: Int) -> None:
    """Prepare new rays for a single-level BVH's oriented boxes."""
    centre = load(tlas.centre, 0, 4)
    scene_size = magnitude(centre) + 2 * tlas.radius
    for ray in range(count):
        no_unrolling()
        origin, unit = vec3_of(wave.origin, ray), vec3_of(wave.direction, ray) / wave.length[ray]
        size = magnitude(origin) + scene_size
        line, wave.line_start[ray] = line_of(origin - centre, unit, tlas.radius, size)
        store(wave.line, 8 * ray, line)


@inlined
def _cull_pairs(tlas: Tlas, wave: Wavefront) -> None:
    """Keep the pairs whose ray meets the leaf's oriented box before its t_max."""
    boxes, kept, count = tlas.oriented_boxes, 0, wave.pairs.count
    for place in range(min(count, AHEAD)):
        no_unrolling()
        prefetch(boxes + wave.pair_leaves[place] * ORIENTED_BOX_BYTES)
    for place in range(count):
        no_unrolling()
        prefetch(boxes + wave.pair_leaves[place + AHEAD] * ORIENTED_BOX_BYTES)
        ray, box = np.int64(wave.pairs.items[place]), boxes + wave.pair_leaves[place] * ORIENTED_BOX_BYTES
        t_max = np.float32(wave.t_max[ray] - wave.line_start[ray])
        wave.pair_is_kept[place] = meets_oriented_box(box, load(wave.line, 8 * ray, 8), t_max)
    # In the loop above, each pair's loads would wait until the last test had fixed where these stores go.
    for place in range(count):
        no_unrolling()
        wave.pairs.items[kept], wave.pair_leaves[kept] = wave.pairs.items[place], wave.pair_leaves[place]
        kept += wave.pair_is_kept[place]
    wave.pairs.count = kept


@inlined
def _enter_frames(tlas: Tlas, wave: Wavefront) -> None:
    """In a single-level BVH, carry each ray into the object of the leaf that it has come to."""
    for place in range(wave.pairs.count):
        prefetch_all(tlas.leaves + wave.pair_leaves[place + AHEAD] * LEAF_BYTES, LEAF_BYTES)
        ray = np.int64(wave.pairs.items[place])
        frame = flat_record(tlas.leaves, LEAF, wave.pair_leaves[place]).frame
        if frame != wave.object_id[ray]:
            wave.object_id[ray] = frame
            origin, direction = local_rays(record(tlas.instances, INSTANCE, frame), wave, ray, one_ray())
            precompute_shear(wave, ray, origin, direction)


@inlined
def _test_pairs(wave: Wavefront, leaves: Address) -> int:
    """Note which of its leaf's triangles each ray's line crosses. Returns how many rays cross any."""
    table, count, is_stored = wave.crossings, 0, leaves != wave.leaves
    for place in range(wave.pairs.count):
        no_unrolling()
        if is_stored:
            prefetch_all(leaves + wave.pair_leaves[place + AHEAD] * LEAF_BYTES, LEAF_BYTES)
        ray, address = wave.pairs.items[place], leaves + wave.pair_leaves[place] * LEAF_BYTES
        leaf, z_axis = flat_record(address, LEAF, 0), np.int64(wave.z_axis[ray])
        x = _coordinates(leaf, where(z_axis == 2, 0, z_axis + 1), wave.origin_x[ray])
        y = _coordinates(leaf, where(z_axis == 0, 2, z_axis - 1), wave.origin_y[ray])
        z = _coordinates(leaf, z_axis, wave.origin_z[ray])
        a, b, c = (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
        crossed, barycentrics = intersect_triangles(a, b, c, wave.shear_x[ray], wave.shear_y[ray])
        crossings, crossed = flat_record(table, CROSSINGS, count), crossed & leaf.used_lanes
        for corner in range(3):
            store(crossings.barycentrics, LEAF_SIZE * corner, barycentrics[corner])
            store(crossings.depths, LEAF_SIZE * corner, z[corner])
        crossings.lanes, crossings.ray, crossings.leaf = crossed, ray, address
        count += crossed != 0
    return count


@inlined
def _coordinates(leaf: Leaf, axis: Int, origin: float) -> tuple[Float64x4, Float64x4, Float64x4]:
    """Of the three corners along one axis, from the ray's origin."""
    corners, at = leaf.corners, AXIS_STEP * axis
    return load(corners, at, 4) - origin, load(corners, at + 4, 4) - origin, load(corners, at + 8, 4) - origin


@inlined
def _find_distances(wave: Wavefront, count: Int) -> None:
    table, candidates, found = wave.crossings, wave.candidates, wave.candidate_count
    for row in range(count):
        crossings = flat_record(table, CROSSINGS, row)
        ray, leaf = crossings.ray, flat_record(crossings.leaf, LEAF, 0)
        crossed, weights, z = crossings.lanes, crossings.barycentrics, crossings.depths
        while crossed:
            lane, crossed = lowest_bit(crossed), crossed & crossed - 1
            barycentrics = weights[lane], weights[4 + lane], weights[8 + lane]
            distance, (u, v, w), front = intersect_plane(
                barycentrics, (z[lane], z[4 + lane], z[8 + lane]), wave.distance_per_z[ray]
            )
            hit = record(candidates, CANDIDATE, found)
            hit.distance, hit.u, hit.v, hit.w, hit.front = distance, u, v, w, front
            hit.ray, hit.object_id, hit.triangle = ray, leaf.object_id, leaf.triangles[lane]
            found += (distance <= wave.t_max[ray]) & (distance >= wave.t_min[ray])
    wave.candidate_count = found


@inlined
def test_spheres(tlas: Tlas, wave: Wavefront) -> None:
    """Turn the rays that have come to a `Sphere` into candidates."""
    for place in range(wave.at_sphere.count):
        ray = np.int64(wave.at_sphere.items[place])
        instance = record(tlas.instances, INSTANCE, wave.object_id[ray])
        origin, direction = local_rays(instance, wave, ray, one_ray())
        radius = broadcast(record(instance.shape, SHAPE, 0).radius, 1)
        middle, half, closest = intersect_sphere(origin, direction, radius)
        for side in range(2 if half[0] > 0 else 1 if half[0] == 0 else 0):
            along, hit = half if side else -half, record(wave.candidates, CANDIDATE, wave.candidate_count)
            hit.distance, hit.front = (middle + along)[0] * wave.length[ray], side == 0
            hit.u = (closest[0] + direction[0] * along)[0]
            hit.v = (closest[1] + direction[1] * along)[0]
            hit.w = (closest[2] + direction[2] * along)[0]
            hit.ray, hit.object_id, hit.triangle = ray, wave.object_id[ray], -1
            wave.candidate_count += 1
    wave.at_sphere.count = 0
