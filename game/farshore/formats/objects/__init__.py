"""Prims, sculpts, meshes and their textures."""
