import json

import numpy as np
import trimesh

from tests.faults.damage import ring
from viewer.scene.faults.kinds import FAULT_KINDS


def test_job_of_seeing_the_faults_and_going_to_each(desktop, tmp_path):
    vertices, faces = map(np.array, ring(96, 48))
    centres = vertices[faces].mean(axis=1)
    hole, flipped, doubled = (
        np.linalg.norm(centres - place, axis=1) < 0.45
        for place in ((0, 2, 0.7), (2, 0.3, 0.7), (-1.4, -1.4, 0.7))
    )
    faces[flipped] = faces[flipped, ::-1]
    faces = np.vstack([faces[~hole], faces[doubled]])
    trimesh.Trimesh(vertices, faces, process=False).export(path := tmp_path / "ring.ply")

    window = desktop.open(path, "--size", 1000, 620, "--print-picks")
    window.pick(500, 570)
    window.keys("shift+m")

    def painted():
        scene = window.picture()[:, 320:800] / 255
        colors = [FAULT_KINDS[kind].color for kind in ("open", "flipped", "duplicate")]
        return all(np.count_nonzero(np.abs(scene - each).max(axis=2) < 0.25) > 150 for each in colors)

    window.wait(painted, "the three colours")
    window.keep_picture("checking")
    window.keys("F3", "F3", "c")
    hit = json.loads(window.wait(lambda: window.clipboard, "the copied hit"))
    assert np.linalg.norm(np.subtract(hit["point"], (2, 0.3, 0.7))) < 0.45 and hit["front"] is False
    assert window.errors == ""
