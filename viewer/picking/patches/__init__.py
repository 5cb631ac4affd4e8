"""Selecting parts of a surface or a cloud: by feature, by connection, by angle, by brush, and by growing."""

from viewer.picking.patches.brush import select_brush
from viewer.picking.patches.flooding import select_feature, select_patch, select_piece
from viewer.picking.patches.growing import grow, shrink

__all__ = ["grow", "select_brush", "select_feature", "select_patch", "select_piece", "shrink"]
