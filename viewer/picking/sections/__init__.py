"""Picking on what section planes leave."""
