"""Smoothing and resampling of height grids."""

import numpy as np

from game.arrays import Floats, Ints


def gaussian(grid: Floats) -> Floats:
    """3 x 3 Gaussian over the last two axes. The result is one sample smaller on every side."""
    rows = grid[..., :-2, :] + 2 * grid[..., 1:-1, :] + grid[..., 2:, :]
    smooth: Floats = (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) * (1 / 16)
    return smooth


def smoothed(grid: Floats, wrap: bool = False) -> Floats:
    """The same Gaussian, keeping the size."""
    return gaussian(np.pad(grid, 1, "wrap" if wrap else "edge"))


def centres(points: Floats) -> Floats:
    """The mean of each square's four corners."""
    rows = points[..., :-1, :] + points[..., 1:, :]
    means: Floats = (rows[..., :-1] + rows[..., 1:]) * 0.25
    return means


def doubled(points: Floats) -> Floats:
    """Bilinear refinement: n points along each of the last two axes become 2n - 1."""
    *lead, rows, cols = points.shape
    fine = np.empty((*lead, 2 * rows - 1, 2 * cols - 1), points.dtype)
    fine[..., ::2, ::2] = points
    fine[..., ::2, 1::2] = (points[..., :-1] + points[..., 1:]) * 0.5
    fine[..., 1::2, :] = (fine[..., :-2:2, :] + fine[..., 2::2, :]) * 0.5
    return fine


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


def ramp(value: Floats, start: float, end: float) -> Floats:
    """0 at `start`, 1 at `end`, smooth between."""
    t = np.clip((value - start) * (1 / (end - start)), 0, 1)
    eased: Floats = t * t * (3 - 2 * t)
    return eased


def highest_around(grid: Floats) -> Floats:
    """Of each 3 x 3, ignoring NaN."""
    padded = np.pad(grid, 1, "edge")
    rows = np.fmax(np.fmax(padded[:-2], padded[1:-1]), padded[2:])
    highest: Floats = np.fmax(np.fmax(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return highest
