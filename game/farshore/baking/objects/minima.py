"""The least value of an array in each of many rectangles."""

import numpy as np

from farshore.common.arrays import Floats, Ints


def lowest_within(values: Floats, first: Ints, last: Ints) -> Floats:
    """Return the least of (rows, cols) `values` in each rectangle, from its `first` to its `last` corner inclusive.

    The corners are (n, 2) columns and rows, and are clipped to the array. The method is a sparse table: any rectangle
    is covered by four overlapping windows whose sides are powers of two, and the minima of all the windows of one
    size come from those of half the size.
    """
    rows, cols = values.shape
    limit = np.array([cols - 1, rows - 1])
    first = first.clip(0, limit)
    last = last.clip(0, limit)
    powers = np.log2(last - first + 1).astype(int)
    second = last + 1 - (1 << powers)  # where the windows that end at `last` begin
    width_powers, height_powers = powers.T

    lowest = np.empty(len(first), values.dtype)
    row_minima = values  # of the windows that are one row high, and of the present width
    for width_power in range(width_powers.max(initial=-1) + 1):
        of_this_width = np.flatnonzero(width_powers == width_power)
        minima = row_minima
        for height_power in range(height_powers[of_this_width].max(initial=-1) + 1):
            of_this_size = of_this_width[height_powers[of_this_width] == height_power]
            starts = first[of_this_size], second[of_this_size]
            windows = [minima[row_start[:, 1], col_start[:, 0]] for row_start in starts for col_start in starts]
            lowest[of_this_size] = np.min(windows, axis=0)
            height = 1 << height_power
            minima = np.minimum(minima[:-height], minima[height:])
        width = 1 << width_power
        row_minima = np.minimum(row_minima[:, :-width], row_minima[:, width:])
    return lowest
