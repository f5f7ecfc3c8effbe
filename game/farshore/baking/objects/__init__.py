"""The making of each cell's model from its prims. Start reading at `planning.mesh_objects`."""
