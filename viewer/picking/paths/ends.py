"""Which points a path along the surface can join."""

from viewer.picking.hits.hit import Hit


def check_ends(start: Hit, end: Hit) -> None:
    """Raises ValueError, with a message fit for a user. It searches nothing, so a click can wait for it."""
    if start.object_id != end.object_id:
        raise ValueError("A path along the surface needs both points on one object")
    if start.kind != end.kind or start.kind not in ("triangle", "sphere", "point"):
        raise ValueError("A path along the surface needs points on faces or a cloud, not on a line or a cut")
