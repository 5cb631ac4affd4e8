"""Aligning a scan with its reference, and mapping its deviation."""
