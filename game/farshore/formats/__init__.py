"""Outside file formats, to and from plain arrays. Nothing here knows about worlds.

`heights` reads terrain files, and `objects` a grid's prims, meshes and textures. A reader raises `errors.FormatError`
for a bad file, and its caller adds the file's name with `errors.reading`.
"""
