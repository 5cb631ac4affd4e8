"""VTK's glTF reader poses the same files."""

import numpy as np
import pytest

import viewer
from tests.animation.models import random_creature, world_vertices


def vtk_vertices(path, seconds):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOGeometry import vtkGLTFReader

    reader = vtkGLTFReader()
    reader.SetFileName(str(path))
    reader.SetFrameRate(0)
    reader.UpdateInformation()
    reader.EnableAnimation(0)
    reader.UpdateTimeStep(seconds)
    blocks, found = reader.GetOutput().NewTreeIterator(), {}
    blocks.InitTraversal()
    while not blocks.IsDoneWithTraversal():
        points = vtk_to_numpy(blocks.GetCurrentDataObject().GetPoints().GetData())
        found[len(points)] = points.copy()
        blocks.GoToNextItem()
    return found


@pytest.mark.parametrize("interpolation", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_node_tracks_skins_and_morphs(tmp_path, interpolation):
    pytest.importorskip("vtkmodules")
    path = random_creature(interpolation).save(tmp_path / "creature.glb")
    scene = viewer.load(path)
    for seconds in (0.3, 0.7, 1.2, 1.9):
        scene.pose("Move", seconds)
        theirs = vtk_vertices(path, seconds)
        for name in ("rigid", "skin"):
            ours = world_vertices(scene[name])
            np.testing.assert_allclose(ours, theirs[len(ours)], atol=2e-5, err_msg=f"{name} at {seconds}")
