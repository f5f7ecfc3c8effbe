"""The export targets, one module for each `--format`.

To add a target, write a module here with a function `export` that fits `interface.Exporter`, and list it in
`table.py`. The command line takes its choices and its help from that table, and knows no target by name.
"""
