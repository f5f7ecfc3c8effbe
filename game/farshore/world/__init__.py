"""Cells, regions, groups, the index and the asset store."""
