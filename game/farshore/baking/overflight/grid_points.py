"""How the objects of a cell lie over the points of its grid."""

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.world.cells import CELL

MIN_RAISED_HEIGHT = 1.5  # metres above the ground; from afar, the picture on the ground shows anything lower


def nearest_points(places: Floats) -> tuple[Ints, Ints]:
    """Return the rows and the columns of the grid's points that are nearest to (n, 3) metres, ready to index it."""
    cols, rows = np.rint(places[:, :2]).clip(0, CELL).astype(int).T
    return rows, cols
