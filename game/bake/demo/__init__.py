"""The two generated worlds. They go through the same import and bake as a user's."""

DEMO_VERSION = 1  # raise it whenever a demo changes, so that cached copies are made again
