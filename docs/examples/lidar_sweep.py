"""One turn of a spinning LiDAR with 64 beams, shown as a cloud that can be clicked."""

import numpy as np

import viewer

scene = viewer.load("scenes/demo.json")
sensor, reach = np.array([0.0, 1.5, 2.5]), 20.0

azimuth, elevation = np.meshgrid(np.radians(np.arange(0, 360, 0.2)), np.radians(np.linspace(-45, 30, 64)))
level = np.cos(elevation)
beams = np.stack([level * np.sin(azimuth), np.sin(elevation), level * np.cos(azimuth)], axis=-1)

hits = viewer.Picker(scene).cast_many(sensor, beams, max_distance=reach)  # shaped like the beams
returned = hits.hit
values = {
    "range": hits.distance[returned],
    "intensity": np.abs(np.sum(hits.normal * beams, axis=-1))[returned],  # Lambert's cosine law
    "ring": np.nonzero(returned)[0],
}
print(f"{returned.sum():,} of {returned.size:,} beams returned")

cloud = viewer.Scene()
cloud.add(viewer.Mesh(hits.point[returned], vertex_data=values), "sweep")
cloud.color_by("range")
viewer.show(cloud, on_pick=lambda hit: hit and print(hit.to_json()))
