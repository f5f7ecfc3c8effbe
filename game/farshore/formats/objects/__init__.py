"""A grid's own formats for objects: the XML of prims, mesh assets and textures."""
