"""Prims and their textures into models and baked textures."""
