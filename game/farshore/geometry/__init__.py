"""Meshes as arrays: prim shapes, plants, reduction and collision."""
