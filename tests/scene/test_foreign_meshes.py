import numpy as np
import open3d
import pytest
import pyvista
import trimesh
from PIL import Image

import viewer
from viewer import Mesh

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
HALVES = [[0, 1, 2], [0, 2, 3]]


def test_a_trimesh_with_face_colours():
    mesh = Mesh.of(trimesh.Trimesh(SQUARE, HALVES, face_colors=[[255, 0, 0, 255], [0, 0, 255, 255]]))
    assert mesh.triangles.tolist() == HALVES
    assert mesh.colors.values[mesh.colors.indices[1]].tolist() == [[0, 0, 255, 255]] * 3


def test_trimesh_makes_up_no_colours():
    assert Mesh.of(trimesh.creation.box()).colors is None
    assert Mesh.of(trimesh.PointCloud(SQUARE)).points.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("as_tensors", [False, True])
def test_an_open3d_mesh_or_cloud(as_tensors):
    points = open3d.utility.Vector3dVector(SQUARE)
    surface = open3d.geometry.TriangleMesh(points, open3d.utility.Vector3iVector(HALVES))
    cloud = open3d.geometry.PointCloud(points)
    if as_tensors:
        surface = open3d.t.geometry.TriangleMesh.from_legacy(surface)
        cloud = open3d.t.geometry.PointCloud.from_legacy(cloud)
    mesh = Mesh.of(surface)
    assert mesh.triangles.tolist() == HALVES and mesh.colors is None and np.array_equal(mesh.vertices, SQUARE)
    assert Mesh.of(cloud).points.tolist() == [0, 1, 2, 3]


def test_a_pyvista_mesh_keeps_its_cell_numbers():
    other = pyvista.PolyData(
        SQUARE, verts=[2, 0, 1, 1, 3], lines=[3, 0, 1, 2], faces=[4, 0, 1, 2, 3, 3, 1, 2, 3]
    )
    mesh = Mesh.of(other)
    for kind in ("point", "line", "triangle"):
        for rows, cell in zip(mesh.elements(kind).tolist(), mesh.labels(kind).faces.tolist(), strict=True):
            assert set(rows) <= set(other.get_cell(cell).point_ids)
    assert mesh.triangle_labels.faces.tolist() == [3, 3, 4]


def hit_on(mesh):
    scene = viewer.Scene()
    scene.add(mesh)
    return viewer.Picker(scene).cast((0.25, 0.75, 1), (0, 0, -1))


def texel_at(mesh, hit):
    texture = mesh.materials[-1].texture
    x, y = np.array(texture.image_from_uv) @ [*hit.uv, 1] * 2
    return texture.pixels[int(y), int(x), :3].tolist()


def test_values_are_kept():
    heat, label = SQUARE[:, 1].astype(np.float32), np.array([4, 7], np.int16)
    of_trimesh = trimesh.Trimesh(
        SQUARE, HALVES, vertex_attributes={"heat": heat}, face_attributes={"label": label}
    )
    of_pyvista = pyvista.PolyData.from_regular_faces(SQUARE, HALVES)
    of_pyvista.point_data["heat"], of_pyvista.cell_data["label"] = heat, label
    of_open3d = open3d.t.geometry.TriangleMesh(open3d.core.Tensor(SQUARE), open3d.core.Tensor(HALVES))
    of_open3d.vertex.heat, of_open3d.triangle.label = map(open3d.core.Tensor, (heat[:, None], label))
    meshes = [Mesh.of(other) for other in (of_trimesh, of_pyvista, of_open3d)]
    of_pyvista.point_data["heat"][:] = 0
    for mesh in meshes:
        assert hit_on(mesh).data == {"heat": 0.75, "label": 7} and mesh.face_data["label"].dtype == np.int16


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_the_properties_of_a_ply_that_trimesh_read(tmp_path, encoding):
    heat, label = SQUARE[:, 1].astype(np.float32), np.array([4, 7], np.int32)
    stored = trimesh.Trimesh(
        SQUARE, HALVES, vertex_attributes={"heat": heat}, face_attributes={"label": label}
    )
    stored.export(tmp_path / "a.ply", encoding=encoding)
    other = trimesh.load_mesh(tmp_path / "a.ply")
    assert hit_on(Mesh.of(other)).data == {"heat": 0.75, "label": 7}
    other.faces = other.faces[::-1]
    assert hit_on(Mesh.of(other)).data.get("label") is None


def test_an_explicit_structured_grid():
    grid = (
        pyvista.ImageData(dimensions=(3, 3, 3)).cast_to_structured_grid().cast_to_explicit_structured_grid()
    )
    mesh = Mesh.of(grid)
    assert (len(mesh.triangles), mesh.cells.count) == (48, 8)


@pytest.mark.parametrize("library", ["trimesh", "trimesh PBR", "open3d", "open3d tensors", "pyvista"])
def test_the_texture_lies_as_in_the_file(tmp_path, library):
    Image.fromarray(np.uint8([[[255, 0, 0], [0, 0, 0]], [[0, 0, 255], [0, 0, 0]]])).save(tmp_path / "a.png")
    (tmp_path / "a.mtl").write_text("newmtl paint\nmap_Kd a.png\n")
    corners = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y, _ in SQUARE)
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{corners}usemtl paint\nf 1/1 2/2 3/3\nf 1/1 3/3 4/4\n")
    path, texture = str(tmp_path / "a.obj"), None
    if library == "pyvista":
        other, texture = pyvista.read(path), pyvista.read_texture(tmp_path / "a.png")
    elif library.startswith("open3d"):
        other = (open3d.t if "tensors" in library else open3d).io.read_triangle_mesh(path)
    else:
        other = trimesh.load_mesh(path)
        if "PBR" in library:
            other.visual.material = other.visual.material.to_pbr()
    mesh = Mesh.of(other, texture)
    assert texel_at(mesh, hit_on(mesh)) == [255, 0, 0]


def test_float_colours_above_one_are_bytes_or_refused():
    assert hit_on(Mesh(SQUARE, HALVES, colors=[[204.0, 0, 51]] * 4)).color == pytest.approx((0.8, 0, 0.2, 1))
    assert Mesh(SQUARE, colors=SQUARE * 2.5, linear_colors=True).colors.values.max() == 2.5
    with pytest.raises(ValueError, match="from 0 to 1"):
        Mesh(SQUARE, colors=SQUARE * 2.5)


def test_colours_by_face():
    red_and_blue = [[1.0, 0, 0], [0, 0, 1]]
    assert hit_on(Mesh(SQUARE, HALVES, colors=red_and_blue)).color == (0, 0, 1, 1)
    assert hit_on(Mesh(SQUARE, [[0, 1, 2, 3]], face_colors=red_and_blue[:1])).color == (1, 0, 0, 1)
    with pytest.raises(ValueError, match="face_colors has 4 rows, where 2"):
        Mesh(SQUARE, HALVES, face_colors=SQUARE)


@pytest.mark.parametrize("other", ["cube.obj", trimesh.load_path(SQUARE), pyvista.MultiBlock()])
def test_anything_else_is_refused(other):
    with pytest.raises(TypeError):
        Mesh.of(other)
