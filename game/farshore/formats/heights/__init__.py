"""Terrain files into height grids."""
