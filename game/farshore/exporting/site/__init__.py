"""A world as a static web site: 3D Tiles, a flat map, and a page that shows both."""
