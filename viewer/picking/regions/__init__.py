"""Box and lasso selection."""

from viewer.picking.regions.selecting import select_region

__all__ = ["select_region"]
