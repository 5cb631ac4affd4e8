"""The surface or the edge at a hit or an anchor."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from viewer.geometry.arrays import Triple, as_triple, unit
from viewer.geometry.transforms import transform_points
from viewer.picking.edges.mesh_edges import edge_of_segment, line_network, surface_edges
from viewer.picking.features.feature import Feature
from viewer.picking.features.frames import split_stretch
from viewer.picking.features.sites import Site, site_on_cap, site_on_mesh
from viewer.picking.features.surfaces import surface_at_point, surface_at_triangle
from viewer.picking.hits.hit import Hit
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene
from viewer.scene.shapes.sphere import Sphere


def feature_at(scene: Scene, where: Hit | Anchor) -> Feature:
    """The surface there or, on a line, the straight edge, circle or arc that it is part of."""
    object_id = _object_of(where)
    if where.kind == "sphere":
        return _ball(scene, object_id)
    site = _site(scene, where)
    if where.kind == "line":
        feature = line_network(site.mesh).edge_at(site.element)
    elif where.kind == "point":
        feature = surface_at_point(site.mesh, site.element)
    else:
        feature = surface_at_triangle(site.mesh, site.element)
    if where.kind == "cap":  # Its triangles are none of the file's.
        feature = replace(feature, elements=feature.elements[:0])
    return feature.placed(object_id, site.similarity)


def edge_at(scene: Scene, where: Hit | Anchor) -> Feature | None:
    """The edge along the nearest side of the triangle there that is part of one."""
    if where.kind in ("sphere", "point"):
        return None
    if where.kind == "line":
        return feature_at(scene, where)
    mesh, similarity, triangle = _site(scene, where)
    segments = surface_edges(mesh).segments_at(mesh, np.array([triangle]))[0]
    if (segments < 0).all():
        return None
    corners = transform_points(similarity, mesh.vertices[mesh.triangles[triangle]])
    sides = unit(corners[[1, 2, 0]] - corners)
    gaps = np.hypot.reduce(np.cross(sides, _point_of(scene, where) - corners), axis=1)
    segment = int(segments[np.where(segments < 0, np.inf, gaps).argmin()])
    return edge_of_segment(mesh, segment).placed(_object_of(where), similarity)


def _object_of(where: Hit | Anchor) -> int:
    if not isinstance(where, Hit | Anchor):
        raise TypeError(f"a feature is found at a Hit or an Anchor, not at {where!r}")
    if where.object_id is None:
        raise ValueError("the point is not on a model")
    return where.object_id


def _point_of(scene: Scene, where: Hit | Anchor) -> Triple:
    return where.point if isinstance(where, Hit) else position_of(scene, replace(where, offset=None))


def _site(scene: Scene, where: Hit | Anchor) -> Site:
    if where.kind != "cap":
        assert where.element is not None
        return site_on_mesh(scene, _object_of(where), where.element)
    if site := site_on_cap(scene, _object_of(where), _point_of(scene, where)):
        return site
    raise ValueError("no section passes through the point any more")


def _ball(scene: Scene, object_id: int) -> Feature:
    """A `Sphere`, which an uneven scale makes an ellipsoid."""
    shape, centre = scene.shape_of(object_id), (0.0, 0.0, 0.0)
    assert isinstance(shape, Sphere)
    similarity, stretch = split_stretch(scene.world_from_object[object_id])
    radius = shape.radius
    if stretch is None:
        sizes: dict[str, Any] = {
            "radius": radius,
            "area": 4 * math.pi * radius**2,
            "extent": (2 * radius,) * 3,
        }
        ball = Feature(
            kind="sphere", point=centre, centroid=centre, concave=False, rms=0.0, exact=True, **sizes
        )
    else:
        extent = as_triple(2 * radius * np.linalg.eigvalsh(stretch)[::-1], "extent")
        ball = Feature(kind="freeform", point=centre, centroid=centre, extent=extent)
    return ball.placed(object_id, similarity)
