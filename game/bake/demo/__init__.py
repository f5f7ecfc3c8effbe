"""The two generated worlds. They go through the same import and bake as a user's."""
