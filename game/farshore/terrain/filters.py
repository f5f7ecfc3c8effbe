"""Small filters for grids of heights, and for masks that are made from them."""

from collections.abc import Callable

import numpy as np

from farshore.common.arrays import Floats


def along_rows(grid: Floats, combine: Callable[..., object], taps: int) -> Floats:
    """Filter the last axis, which becomes `taps` - 1 shorter. `combine` is given each tap's values, and `out`.

    The rows are filtered as one run of memory, which takes numpy half the time, and their ends are then cut off.
    """
    values = grid.ravel()
    count = len(values) - taps + 1
    result = np.empty_like(values)
    combine(*(values[tap : tap + count] for tap in range(taps)), out=result[:count])
    return result.reshape(grid.shape)[..., : 1 - taps]


def gaussian(grid: Floats) -> Floats:
    """Smooth the last two axes with a 3 x 3 Gaussian. The result is one sample smaller on every side."""
    grid = np.ascontiguousarray(grid)
    rows = _one_two_one(grid[..., :-2, :], grid[..., 1:-1, :], grid[..., 2:, :])
    smooth = np.ascontiguousarray(along_rows(rows, _one_two_one, taps=3))
    smooth *= 1 / 16
    return smooth


def _one_two_one(before: Floats, middle: Floats, after: Floats, out: Floats | None = None) -> Floats:
    sums: Floats = np.multiply(middle, 2.0, out=out)
    sums += before
    sums += after
    return sums


def smoothed(grid: Floats, wrap: bool = False) -> Floats:
    """Smooth a (rows, columns) grid with a 3 x 3 Gaussian, and keep its size."""
    return gaussian(np.pad(grid, 1, "wrap" if wrap else "edge"))


def centres(points: Floats) -> Floats:
    """Return the mean of each square's four corners: n points along each of the last two axes become n - 1."""
    rows = points[..., :-1, :] + points[..., 1:, :]
    means: Floats = along_rows(rows, np.add, taps=2) * 0.25
    return means


def doubled(points: Floats) -> Floats:
    """Put a mean between each two neighbours: n points along each of the last two axes become 2n - 1."""
    *leading, rows, cols = points.shape
    fine = np.empty((*leading, 2 * rows - 1, 2 * cols - 1), points.dtype)
    wide = np.empty((*leading, rows, 2 * cols - 1), points.dtype)
    wide[..., ::2] = points
    wide[..., 1::2] = along_rows(points * 0.5, np.add, taps=2)
    fine[..., ::2, :] = wide
    wide *= 0.5
    fine[..., 1::2, :] = wide[..., :-1, :] + wide[..., 1:, :]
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
    padded = np.concatenate([grid[:1], grid, grid[-1:]])
    rows = _highest_of_three(padded[:-2:stride], padded[1:-1:stride], padded[2::stride])
    padded = np.concatenate([rows[:, :1], rows, rows[:, -1:]], axis=1)
    return np.ascontiguousarray(along_rows(padded, _highest_of_three, taps=3)[:, ::stride])


def _highest_of_three(first: Floats, second: Floats, third: Floats, out: Floats | None = None) -> Floats:
    highest: Floats = np.fmax(first, second, out=out)
    np.fmax(highest, third, out=highest)
    return highest


def lowest_around(grid: Floats) -> Floats:
    """Return for each sample the lowest of the 3 x 3 around it, ignoring NaN."""
    return -highest_around(-grid)
