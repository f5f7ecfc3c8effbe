"""A world into uploads, scenes and pictures, with one module for each target."""
