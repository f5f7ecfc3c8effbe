"""Fills the holes in a grid from what surrounds them."""

import numpy as np

from farshore.common.arrays import Floats

_RELAXATIONS = 6


def filled(heights: Floats) -> Floats:
    """Gortler's pull-push (1996): fill a grid of half the size, then smooth its values into the voids."""
    rows, cols = np.nonzero(np.isnan(heights))
    if not len(rows):
        return heights
    padded = np.pad(heights, [(0, size % 2) for size in heights.shape], "edge")
    known = ~np.isnan(padded)
    counts = _sum_of_fours(known.astype(np.float32))
    coarse = filled(_sum_of_fours(np.where(known, padded, 0)) / np.where(counts, counts, np.float32(np.nan)))
    whole = heights.copy()
    whole[rows, cols] = coarse[rows // 2, cols // 2]
    flat, (height, width) = whole.reshape(-1), whole.shape
    place = rows * width + cols
    beside = [place - (cols > 0), place + (cols < width - 1)]
    beside += [place - width * (rows > 0), place + width * (rows < height - 1)]
    for _ in range(_RELAXATIONS):
        flat[place] = (sum(flat[index] for index in beside) + flat[place]) / 5
    return whole


def _sum_of_fours(grid: Floats) -> Floats:
    sums: Floats = grid[::2, ::2] + grid[1::2, ::2] + grid[::2, 1::2] + grid[1::2, 1::2]
    return sums
