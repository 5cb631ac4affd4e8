"""`pickview compile`: fills the kernels' cache now, by using each feature once on a sample model."""

from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from numpy.typing import DTypeLike

from viewer import progress
from viewer.cli.terminal import progress_bar
from viewer.geometry.transforms import translation
from viewer.kernels.jit.first_run import FOR_MANY_RAYS, FOR_SCATTERED_RAYS, compile_now
from viewer.kernels.skinning import prepare_skinning
from viewer.kernels.workers import core_count
from viewer.picking.comparing.alignment import align
from viewer.picking.comparing.deviation import compare
from viewer.picking.hits.hit import Hit
from viewer.picking.patches import select_patch
from viewer.picking.picker import Picker
from viewer.picking.regions.selecting import prepare as prepare_regions
from viewer.picking.snapping.snaps import prepare_snapping
from viewer.picking.solids.gap import least_gap
from viewer.picking.solids.properties import properties
from viewer.scene.cuts import prepare_cuts
from viewer.scene.faults.checking import check
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import cylinder

_SIZE = (64, 64)
_GRID_SIDE = 400
"""Vertices. A mesh this large is partitioned, and a path across it needs the guided search."""
_MOST_PROCESSES = 4
"""Each holds a compiler of some 300 MB."""


def run(args: Namespace) -> None:
    with ProcessPoolExecutor(min(core_count(), _MOST_PROCESSES), get_context("spawn")) as pool:
        done = pool.map(_use, USES)
        shares = ((None, (index + 1) / len(USES)) for index, _ in enumerate(done))
        with progress_bar("Compiling", shares) as steps:
            list(steps)


def _use(feature: Callable[[Picker], object]) -> None:
    progress.explains_waits = False
    scene = Scene()
    scene.add(cylinder())
    feature(Picker(scene))


def _hit(picker: Picker, direction: tuple[float, float, float] = (1, 0.1, 0.2)) -> Hit:
    hit = picker.cast((0, 0, 0), direction)
    assert hit, "the ray starts inside the cylinder or the bowl"
    return hit


def _cuts(picker: Picker) -> None:
    prepare_cuts()


def _maps(picker: Picker) -> None:
    picker.pick_many(picker.scene.opening_camera(_SIZE), _SIZE)
    compile_now(FOR_MANY_RAYS + FOR_SCATTERED_RAYS)


def _features(picker: Picker, dtype: DTypeLike) -> None:
    """Some kernels are compiled for each type of coordinate. STL and most PLY files hold float32."""
    picker.scene[0].shape = Mesh(cylinder().vertices.astype(dtype), cylinder().triangles)
    picker.feature_at(_hit(picker))
    picker.edge_at(_hit(picker))
    select_patch(picker, _hit(picker))
    check(Mesh(np.eye(3, dtype=dtype), [[0, 1, 2]], uvs=np.eye(3, 2, dtype=dtype)))


def _solids(picker: Picker) -> None:
    properties(picker.scene)
    picker.scene.add(cylinder(), transform=translation((2, 0, 0)))
    picker.contains(np.zeros((1, 3)))
    least_gap(picker, 0, 1)


def _clouds(picker: Picker) -> None:
    picker.scene[0].shape = Mesh(np.random.default_rng(0).random((2_000, 3)) * (1, 1, 1e-4))
    picker.prepare()
    first, second = picker.closest((0.5, 0.5, 0)), picker.closest((0.9, 0.9, 0))
    assert first and second
    picker.feature_at(first)
    select_patch(picker, first)
    picker.surface_path(first, second)
    _comparing(picker)


def _comparing(picker: Picker) -> None:
    reference = picker.scene[0]
    scan = picker.scene.add(reference.shape)
    align(scan, reference)
    compare(scan, reference)
    picker.closest_many(np.zeros((10_000, 3)))  # A batch this large is sorted first.


def _large_bowl() -> Mesh:
    x, y = np.mgrid[-1 : 1 : _GRID_SIDE * 1j, -1 : 1 : _GRID_SIDE * 1j].reshape(2, -1)
    corners = np.arange(_GRID_SIDE**2).reshape(_GRID_SIDE, -1)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, _GRID_SIDE, 1, 1, _GRID_SIDE, _GRID_SIDE + 1])
    return Mesh(np.column_stack([x, y, 2 * (x * x + y * y) - 1]), triangles.reshape(-1, 3))


def _large_meshes(picker: Picker) -> None:
    picker.scene[0].shape = _large_bowl()
    _hit(picker)


def _paths(picker: Picker) -> None:
    picker.scene[0].shape = _large_bowl()
    picker.surface_path(_hit(picker), _hit(picker, (-1, 0.1, 0.2)))


def _changes(picker: Picker) -> None:
    mesh = cylinder()
    picker.scene[0].shape = mesh
    _hit(picker)
    picker.scene[0].shape = mesh.with_vertices(mesh.vertices.clip(max=0))  # Some triangles collapse.
    picker.scene.add(mesh)
    _hit(picker)
    prepare_skinning()


USES = (
    Picker.prepare,
    _large_meshes,
    _cuts,
    prepare_snapping,
    partial(_features, dtype=np.float32),
    partial(_features, dtype=np.float64),
    prepare_regions,
    _maps,
    _solids,
    _clouds,
    _comparing,
    _paths,
    _changes,
)
"""In the order in which a window is likely to want them."""
