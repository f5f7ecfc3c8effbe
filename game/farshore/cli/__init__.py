"""The command line: thin commands over `farshore.api` and the packages below it. Begin with `main.py`.

Each command imports what it needs when it runs, so that `--help` and the other commands start quickly.
"""
