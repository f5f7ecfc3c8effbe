"""Terrain files into grids of heights.

To add a format, write a module here with a function `read` that fits `heightmap.Reader`, and add a line to `table.py`.
`readers.py` then picks it by a file's extension, checks what it returns, applies the user's options and fills voids.
"""
