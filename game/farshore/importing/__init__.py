"""Sources into a world.

`gathering` turns what a user names into sources, with one module in `sources` for each kind. `importer` then places
their regions, decides what may be overwritten, stores their contents, and changes the index in one transaction.
"""
