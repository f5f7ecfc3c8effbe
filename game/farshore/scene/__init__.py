"""Panda3D nodes: the arc, regions, streaming, sky and water."""
