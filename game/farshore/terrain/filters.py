"""Smoothing and resampling of height grids."""

import numpy as np

from farshore.common.arrays import Floats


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
