"""Lift a photograph's pixels to 3D, with OpenCV's intrinsics and pose. It writes lifted.xyz."""

import numpy as np

import viewer

scene, size = viewer.load("scenes/demo.json"), (640, 480)

# As cv2.calibrateCamera and cv2.solvePnP give them: x is right, y down and z forward.
k = np.array([[820.0, 0, 331.5], [0, 805.0, 228.0], [0, 0, 1]])
camera_from_world = np.array([[1, 0, 0, 0], [0, -0.96, 0.28, 0.96], [0, -0.28, -0.96, 10.28]])
camera = viewer.Camera.from_intrinsics(k, camera_from_world, size)

# A render stands in for your undistorted photograph, as an array (height, width, 3).
photograph = viewer.render(scene, camera, size)

hits = viewer.Picker(scene).pick_many(camera, size)  # Each field is a map the size of the photograph.
points, colors = hits.point[hits.hit], photograph[hits.hit]
np.savetxt("lifted.xyz", np.hstack([points, colors]), "%.6f %.6f %.6f %d %d %d")

print(f"{len(points):,} pixels lie on the model, {hits.depth[hits.hit].min():.2f} m away and more")
print(f"pixel (260, 170) shows {hits[170, 260]}")
