"""Bilinear and Catmull-Rom interpolation: reading a grid, or a curve, between its points.

A grid is indexed [row, column]. A position in it is a fractional column x and a fractional row y.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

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


def bilinear_at_many(grid: Floats, x: Floats, y: Floats, outside: float, wrap: bool = False) -> Floats:
    """Return the values of a (rows, columns) grid at many positions. x, y and the result have one shape.

    A position that has no four points of the grid around it gets the value `outside`. With `wrap`, positions are
    first brought into the grid; the seam between its last point and its first still counts as outside.
    """
    rows, cols = grid.shape
    if wrap:
        x = x % cols
        y = y % rows
    south_west = y.astype(np.intp) * cols + x.astype(np.intp)
    corners = [grid.take(south_west + offset, mode="clip") for offset in (0, 1, cols, cols + 1)]
    values = between_corners(corners, x - np.floor(x), y - np.floor(y))
    inside = (x >= 0) & (x < cols - 1) & (y >= 0) & (y < rows - 1)
    return np.where(inside, values, np.float32(outside))


def between_corners(corners: Sequence[float] | Sequence[Floats], east: Floats, north: Floats) -> Floats:
    """Interpolate bilinearly between a square's south-west, south-east, north-west and north-east values.

    `east` and `north` are shares of the way across the square, from 0 to 1. They broadcast against each other.
    """
    south_west, south_east, north_west, north_east = corners
    south_edge = south_west + (south_east - south_west) * east
    north_edge = north_west + (north_east - north_west) * east
    values: Floats = south_edge * (1 - north) + north_edge * north
    return values


def between_rows(grid: Floats, ys: Floats) -> Floats:
    """Interpolate linearly at fractional rows, giving (len(ys), columns). Rows outside the grid are NaN."""
    rows = np.full((len(ys), grid.shape[1]), np.nan, np.float32)
    inside = (ys >= 0) & (ys < len(grid) - 1)
    first = ys[inside].astype(np.intp)
    share = (ys[inside] - first).astype(np.float32)[:, None]
    rows[inside] = grid[first] * (1 - share) + grid[first + 1] * share
    return rows


def catmull_rom(keys: Floats, t: Floats | np.float32 | float) -> Floats:
    """Return the point at `t` on the Catmull-Rom curve through four keys, (4, ...).

    The curve passes through the second key at t = 0, and through the third at t = 1.
    """
    previous, start, end, following = keys
    # Offsets from `start` keep the precision of large float32 heights.
    before = previous - start
    across = end - start
    after = following - start
    curve = across - before + t * (2 * before + 4 * across - after + t * (after - before - 3 * across))
    point: Floats = start + 0.5 * t * curve
    return point


def resample(grid: Floats, xs: Floats, ys: Floats, wrap: bool = False) -> Floats:
    """Return a grid's values at fractional columns `xs` and rows `ys`, as (len(ys), len(xs)).

    The curve is Catmull-Rom, because linear interpolation shows as facets. Past an edge of the grid that edge
    repeats, unless the grid wraps.
    """
    rows = _taps(ys, grid.shape[0], wrap)
    cols = _taps(xs, grid.shape[1], wrap)
    window = grid[np.ix_(rows.used, cols.used)]
    across = _clamped_catmull_rom(window.T[cols.keys], cols.fractions)
    return _clamped_catmull_rom(np.ascontiguousarray(across.T)[rows.keys], rows.fractions)


def resample_at(grid: Floats, x: float, y: float) -> float:
    """Do as `resample` does for one position, in a third of the time."""
    rows, cols = grid.shape
    x = min(max(x, 0), cols - 1)
    y = min(max(y, 0), rows - 1)
    lines = grid.take(np.arange(-1, 3) + int(y), axis=0, mode="clip")
    window = lines.take(np.arange(-1, 3) + int(x), axis=1, mode="clip")
    across = _clamped_catmull_rom(window.T, np.float32(x % 1))
    return float(_clamped_catmull_rom(across, np.float32(y % 1)))


def enlarged(window: Floats, factor: int) -> Floats:
    """Do as `resample` does at `factor` even steps from each point, in a third of the time.

    The window's first row and column, and its last two, only guide the curve. So n + 3 points give n * factor.
    """
    shares = np.arange(factor, dtype=np.float32)[:, None] / factor
    for _ in range(2):
        lines = np.ascontiguousarray(window.T)
        keys = np.stack([lines[key : len(lines) - 3 + key, None] for key in range(4)])
        window = _clamped_catmull_rom(keys, shares).reshape(-1, lines.shape[1])
    return window


class _Taps(NamedTuple):
    """The points along one axis of a grid that n positions are interpolated from."""

    used: Ints  # the indices that are read at all, so that only that part of a mapped file is touched
    keys: Ints  # (4, n) indices into `used`: the four points around each position
    fractions: Floats  # (n, 1) how far each position lies past its second key


def _taps(positions: Floats, size: int, wrap: bool) -> _Taps:
    if not wrap:
        positions = np.clip(positions, 0, size - 1)
    first = np.floor(positions).astype(np.intp)
    indices = first + np.arange(-1, 3)[:, None]
    indices = indices % size if wrap else np.clip(indices, 0, size - 1)
    used, keys = np.unique(indices, return_inverse=True)
    fractions = (positions - first).astype(np.float32)[:, None]
    return _Taps(used, keys.reshape(indices.shape), fractions)


def _clamped_catmull_rom(keys: Floats, t: Floats | np.float32) -> Floats:
    """Hold each value between its two nearest keys, so that cliffs do not ring and no new peak or pit appears."""
    _, start, end, _ = keys
    values: Floats = np.minimum(np.maximum(catmull_rom(keys, t), np.minimum(start, end)), np.maximum(start, end))
    return values
