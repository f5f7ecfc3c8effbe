"""A world into files for use elsewhere.

`targets` holds one module for each `--format` of `farshore export`; start there. The modules beside it are what the
targets share, and the outputs of three other commands: `uploads`, `map` and `photograph`.
"""
