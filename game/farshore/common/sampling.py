"""Reading a grid between its points."""

import math

import numpy as np

from farshore.common.arrays import Floats, Ints


def bilinear_at(grid: Floats, x: float, y: float, wrap: bool = False) -> float:
    """Return the value of a (rows, columns) grid at one fractional column and row, which lie within it or wrap."""
    rows, cols = grid.shape
    west = math.floor(x) if wrap else min(int(x), cols - 2)
    south = math.floor(y) if wrap else min(int(y), rows - 2)
    east_share = x - west
    north_share = y - south
    lower, upper = (
        grid.item(row % rows, west % cols) * (1 - east_share) + grid.item(row % rows, (west + 1) % cols) * east_share
        for row in (south, south + 1)
    )
    return float(lower * (1 - north_share) + upper * north_share)


def resample(grid: Floats, xs: Floats, ys: Floats, wrap: bool = False) -> Floats:
    """Values at fractional columns xs and rows ys, (len(ys), len(xs)). Past an edge, that edge repeats.

    Catmull-Rom, because linear interpolation shows as facets; each value is held between its two
    nearest samples, so that cliffs do not ring and no new peak or pit appears.
    """
    row_taps, row_fractions = _taps(ys, grid.shape[0], wrap)
    col_taps, col_fractions = _taps(xs, grid.shape[1], wrap)
    rows, row_taps = _renumber(row_taps)
    cols, col_taps = _renumber(col_taps)
    window = grid[np.ix_(rows, cols)]
    across = _cubic(window.T[col_taps], col_fractions)
    return _cubic(np.ascontiguousarray(across.T)[row_taps], row_fractions)


def _taps(positions: Floats, size: int, wrap: bool) -> tuple[Ints, Floats]:
    positions = positions if wrap else np.clip(positions, 0, size - 1)
    first = np.floor(positions).astype(np.intp)
    taps = first + np.arange(-1, 3)[:, None]
    return taps % size if wrap else np.clip(taps, 0, size - 1), (positions - first).astype(np.float32)[:, None]


def _renumber(taps: Ints) -> tuple[Ints, Ints]:
    used, inverse = np.unique(taps, return_inverse=True)
    return used, inverse.reshape(taps.shape)


def _cubic(taps: Floats, t: Floats) -> Floats:
    a, b, c, d = taps
    before, across, after = a - b, c - b, d - b
    curve = across - before + t * (2 * before + 4 * across - after + t * (after - before - 3 * across))
    value: Floats = np.clip(b + 0.5 * t * curve, np.minimum(b, c), np.maximum(b, c))
    return value
