"""A cell's heights together with its neighbours', as the maps of one cell need them."""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Floats
from farshore.world.cells import CELL


def join_around(cells: Sequence[Floats | None], margin_x: int, margin_y: int) -> Floats:
    """The middle of nine cells (in the order of AROUND) with margins from the others.

    Where a neighbour is missing, the nearest edge repeats, so a coast gets no false slope.
    """
    xs = (slice(CELL - margin_x, CELL), slice(0, CELL), slice(0, margin_x))
    ys = (slice(CELL - margin_y, CELL), slice(0, CELL), slice(0, margin_y))
    to_x = (slice(0, margin_x), slice(margin_x, margin_x + CELL), slice(margin_x + CELL, None))
    to_y = (slice(0, margin_y), slice(margin_y, margin_y + CELL), slice(margin_y + CELL, None))
    edge_x = {0: slice(margin_x, margin_x + 1), 2: slice(margin_x + CELL - 1, margin_x + CELL)}
    edge_y = {0: slice(margin_y, margin_y + 1), 2: slice(margin_y + CELL - 1, margin_y + CELL)}
    joined = np.empty((CELL + 2 * margin_y, CELL + 2 * margin_x), np.float32)
    for j, i in ((1, 1), (0, 1), (2, 1), (1, 0), (1, 2), (0, 0), (0, 2), (2, 0), (2, 2)):
        cell = cells[3 * j + i]
        if cell is not None:
            joined[to_y[j], to_x[i]] = cell[ys[j], xs[i]]
        elif j == 1 or (i != 1 and cells[3 * j + 1] is not None):
            joined[to_y[j], to_x[i]] = joined[to_y[j], edge_x[i]]
        else:
            joined[to_y[j], to_x[i]] = joined[edge_y[j], to_x[i]]
    return joined


def join_outlines(rows: Sequence[Sequence[Floats | None]], side: int) -> Floats:
    """Rows of outlines as one grid. Missing cells are too low to shade anything."""
    nothing = np.full((side, side), -1e6, np.float32)
    return np.concatenate([np.concatenate([nothing if o is None else o for o in row], axis=1) for row in rows])
