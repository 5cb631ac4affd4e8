import pytest

from tests.comparing.models import lump, pose


def test_a_scan_is_aligned_and_a_click_reads_its_deviation(desktop, tmp_path):
    lump(3).export(tmp_path / "part.stl")
    scan = lump(3).subdivide().subdivide()
    scan.vertices += 0.01 * scan.vertex_normals
    scan.apply_transform(pose(0, 15, 0.1)).export(tmp_path / "scan.ply")
    window = desktop.open(tmp_path / "part.stl", tmp_path / "scan.ply", "--print-picks")
    window.pick(640, 40)
    window.keys("shift+a", "Return")
    window.wait_for_title("*")
    window.settled_picture()
    window.click(170, 380)  # Compare
    hit = window.wait(lambda: (hit := window.pick(640, 360)) and hit["data"] and hit, "the field")
    assert hit["object"] == "scan" and hit["data"]["deviation"] == pytest.approx(0.01, abs=0.001)
    assert not window.errors
