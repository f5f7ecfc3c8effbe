"""The mathematics of ground: the arc, levels, meshes, maps and generated land."""
