"""Faces and edges that are painted over a picture in one colour."""

from msgspec import Struct

from viewer.geometry.arrays import Ints, Triple
from viewer.scene.shapes.topology import Topology


class Marks(Struct, frozen=True, eq=False):
    color: Triple
    objects: Ints
    topology: Topology
    """The marks follow an object for as long as its mesh has this one."""
    triangles: Ints
    """The row that each mark belongs to. It is hidden with it."""
    corners: Ints
    """Vertex rows: (k, 3) for faces, and (k, 2) for edges."""
