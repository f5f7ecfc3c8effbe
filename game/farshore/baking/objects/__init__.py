"""Prims and their textures into models and skins."""
