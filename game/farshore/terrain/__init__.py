"""The mathematics of ground: the arc's geometry, relief, ground colour and height meshes."""
