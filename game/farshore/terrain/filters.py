"""Small filters for grids of heights, and for masks that are made from them."""

import numpy as np

from farshore.common.arrays import Floats


def gaussian(grid: Floats) -> Floats:
    """Smooth the last two axes with a 3 x 3 Gaussian. The result is one sample smaller on every side."""
    rows = grid[..., :-2, :] + 2 * grid[..., 1:-1, :] + grid[..., 2:, :]
    smooth: Floats = (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) * (1 / 16)
    return smooth


def smoothed(grid: Floats, wrap: bool = False) -> Floats:
    """Smooth a (rows, columns) grid with a 3 x 3 Gaussian, and keep its size."""
    return gaussian(np.pad(grid, 1, "wrap" if wrap else "edge"))


def centres(points: Floats) -> Floats:
    """Return the mean of each square's four corners: n points along each of the last two axes become n - 1."""
    rows = points[..., :-1, :] + points[..., 1:, :]
    means: Floats = (rows[..., :-1] + rows[..., 1:]) * 0.25
    return means


def doubled(points: Floats) -> Floats:
    """Put a mean between each two neighbours: n points along each of the last two axes become 2n - 1."""
    *leading, rows, cols = points.shape
    fine = np.empty((*leading, 2 * rows - 1, 2 * cols - 1), points.dtype)
    fine[..., ::2, ::2] = points
    fine[..., ::2, 1::2] = (points[..., :-1] + points[..., 1:]) * 0.5
    fine[..., 1::2, :] = (fine[..., :-2:2, :] + fine[..., 2::2, :]) * 0.5
    return fine


def ramp(value: Floats, start: float, end: float) -> Floats:
    """Return 0 at `start` and 1 at `end`, eased between them as by GLSL's smoothstep. `end` may be the smaller."""
    t = np.clip((value - start) * (1 / (end - start)), 0, 1)
    eased: Floats = t * t * (3 - 2 * t)
    return eased


def highest_around(grid: Floats) -> Floats:
    """Return for each sample the highest of the 3 x 3 around it, ignoring NaN."""
    padded = np.pad(grid, 1, "edge")
    rows = np.fmax(np.fmax(padded[:-2], padded[1:-1]), padded[2:])
    highest: Floats = np.fmax(np.fmax(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return highest


def lowest_around(grid: Floats) -> Floats:
    """Return for each sample the lowest of the 3 x 3 around it, ignoring NaN."""
    return -highest_around(-grid)
