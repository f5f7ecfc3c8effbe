"""Names for the columns of a Model's arrays, as the bake reads and writes them."""

import numpy as np

# These are in `Model.run_colour`. Each value runs from 0 to 255.
TINT = np.s_[0:3]
TINT_AND_OPACITY = np.s_[0:4]
SHINE = 4  # how much of its colour a face gives off by itself
RUN_COLOUR_COLUMNS = 5

# These are in `Model.lights`, in metres.
LIGHT_XY = np.s_[0:2]
LIGHT_HEIGHT = 2
LIGHT_RADIUS = 6
LIGHT_COLUMNS = 7

UNIT_NORMAL = 127  # the length of a normal in `Model.normals`
