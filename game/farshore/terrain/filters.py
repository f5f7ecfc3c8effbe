"""Small filters for grids of heights, and for masks that are made from them."""

import numpy as np

from farshore.common.arrays import Floats


def gaussian(grid: Floats) -> Floats:
    """Smooth the last two axes with a 3 x 3 Gaussian. The result is one sample smaller on every side."""
    rows = grid[..., 1:-1, :] * 2.0
    rows += grid[..., :-2, :]
    rows += grid[..., 2:, :]
    smooth: Floats = rows[..., 1:-1] * 2
    smooth += rows[..., :-2]
    smooth += rows[..., 2:]
    smooth *= 1 / 16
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
    # Working in place keeps the arrays in the processor's cache.
    t = np.asarray((value - start) * (1 / (end - start)))
    t.clip(0, 1, out=t)
    eased: Floats = t * t
    t *= -2
    t += 3
    eased *= t
    return eased


def highest_around(grid: Floats, stride: int = 1) -> Floats:
    """Return for each sample, or for those at a stride, the highest of the 3 x 3 around it, ignoring NaN."""
    rows = _highest_of_three_rows(grid, stride)
    return _highest_of_three_rows(rows.T, stride).T


def _highest_of_three_rows(grid: Floats, stride: int) -> Floats:
    highest = grid[::stride].copy(order="K")
    before = grid[stride - 1 : -1 : stride]
    after = grid[1::stride]
    np.fmax(highest[1:], before, out=highest[1:])
    np.fmax(highest[: len(after)], after, out=highest[: len(after)])
    return highest


def lowest_around(grid: Floats) -> Floats:
    """Return for each sample the lowest of the 3 x 3 around it, ignoring NaN."""
    return -highest_around(-grid)
