"""Finds the horizon to the east and to the west of each point of a cell. The sun moves in no other plane.

Farther ridges cast softer shadows, so they need fewer points. The search therefore starts on the outlines of far
cells, and then refines its result on ever finer grids as it comes nearer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.terrain.filters import doubled
from farshore.world.cells import CELL, SIDES, Cell
from farshore.world.heights import OUTLINE_STRIDE

HORIZON_REACH = 32  # cells to the east and to the west that can cast a shadow
MARGIN_X = CELL  # samples around a cell that are searched at full resolution
MARGIN_Y = 2 * OUTLINE_STRIDE

_, _SOUTH, _EAST, _NORTH = SIDES
_OUTLINE_SIDE = CELL // OUTLINE_STRIDE  # points


class _Search(NamedTuple):
    stride: int  # samples between the points that are used
    distances: range  # in strides


# Each search takes over at the distance where the one before it ends.
_NEAREST_OUTLINE_DISTANCE = 15  # in strides of an outline
_NEAR_SEARCHES = (_Search(4, range(7, 57)), _Search(2, range(4, 14)), _Search(1, range(1, 8)))


def horizon_rises(near: Floats, own: Floats, far: Floats, steps: Sequence[Cell]) -> Floats:
    """Return (2, CELL + 3, CELL + 3): the steepest rise to the east and to the west, in metres to a sample.

    The points are those of `cell_points`, and the arguments are those of `relief.relief_maps`.
    """
    near = _without_rows_beyond_steps(near, MARGIN_Y, steps)
    far = _without_rows_beyond_steps(far, _OUTLINE_SIDE, steps)
    stride = OUTLINE_STRIDE
    rises = _rises_to_outlines(cell_points(own, stride), far)
    for search in _NEAR_SEARCHES:
        while stride > search.stride:
            rises = doubled(rises)[:, 1:-1, 1:-1]
            stride //= 2
        _raise_to_near_ground(rises, own, near, search)
    if _EAST in steps:
        rises[..., -1] = rises[..., -2]  # the last column lies behind the wall
    return rises


def cell_points(near: Floats, stride: int = 1, reach: int = 0) -> Floats:
    """Cut a cell's points at this stride out of its heights with margins.

    One more point is kept on every side, and `reach` more than that to the east and to the west.
    """
    beyond = stride * (1 + reach)
    rows = slice(MARGIN_Y - stride, MARGIN_Y + CELL + stride + 1, stride)
    cols = slice(MARGIN_X - beyond, MARGIN_X + CELL + beyond + 1, stride)
    return np.ascontiguousarray(near[rows, cols])


def _without_rows_beyond_steps(grid: Floats, margin: int, steps: Sequence[Cell]) -> Floats:
    """Repeat the cell's own rows into a margin that lies beyond a step, as the sun never shines from there."""
    south = margin if _SOUTH in steps else 0
    north = margin if _NORTH in steps else 0
    if not south and not north:
        return grid
    return np.pad(grid[south : len(grid) - north], ((south, north), (0, 0)), "edge")


def _raise_to_near_ground(rises: Floats, own: Floats, near: Floats, search: _Search) -> None:
    """Raise the (2, n, n) rises, in place, wherever the ground at the search's distances is steeper."""
    reach = search.distances[-1]
    shading = cell_points(near, search.stride, reach)
    shaded = shading if own is near else cell_points(own, search.stride, reach)
    if shading.max() <= shaded.min():  # The open sea is like this.
        return
    # The rows are taken as one run of memory, margins and all, which numpy works through several times as fast.
    steepest_rise = np.zeros(shading.size, np.float32)  # to the east
    steepest_fall = np.zeros(shading.size, np.float32)  # from the west
    buffer = np.empty(shading.size, np.float32)

    def slopes_between(west: Floats, east: Floats, distance: int) -> Floats:
        slopes: Floats = np.subtract(east.ravel()[distance:], west.ravel()[:-distance], out=buffer[:-distance])
        slopes *= 1 / (distance * search.stride)
        return slopes

    for distance in search.distances:
        slopes = slopes_between(shaded, shading, distance)
        np.maximum(steepest_rise[:-distance], slopes, out=steepest_rise[:-distance])
        if shaded is not shading:
            slopes = slopes_between(shading, shaded, distance)
        np.minimum(steepest_fall[distance:], slopes, out=steepest_fall[distance:])
    for known, found in zip(rises, (steepest_rise, -steepest_fall), strict=True):
        np.maximum(known, found.reshape(shading.shape)[:, reach:-reach], out=known)


def _rises_to_outlines(own: Floats, far: Floats) -> Floats:
    """Return the (2, n, n) rises from a cell's n x n points at the outlines' stride to the far outlines."""
    rows = far[_OUTLINE_SIDE - 1 : 2 * _OUTLINE_SIDE + 2]  # the cell's rows, and one more point on either side
    first_column = HORIZON_REACH * _OUTLINE_SIDE - 1
    eastward = _rises_along_rows(own, rows, first_column)
    # The westward search is the eastward one in a mirror, where the cell's points start one column sooner.
    westward = _rises_along_rows(own[:, ::-1], rows[:, :0:-1], first_column - 1)[:, ::-1]
    return np.stack([eastward, westward], dtype=np.float32)


def _rises_along_rows(own: Floats, rows: Floats, first_column: int) -> Floats:
    """Return the steepest rise from each point to the outlines after it. `own` starts at `first_column` of `rows`."""
    nearest = first_column + _NEAREST_OUTLINE_DISTANCE
    ahead = rows[:, nearest:]
    # The search ends at the last column that is above any point. Most often that is the coast, or sooner.
    higher_columns = np.flatnonzero(ahead.max(axis=0) > own.min())
    if not len(higher_columns):
        return np.zeros_like(own)
    count = min(higher_columns[-1] + 1, HORIZON_REACH * _OUTLINE_SIDE - 1 - _NEAREST_OUTLINE_DISTANCE)
    distances = _NEAREST_OUTLINE_DISTANCE + np.arange(count)
    windows = np.lib.stride_tricks.sliding_window_view(ahead[:, : len(own) + count - 1].copy(), count, axis=1)
    rises = windows - own[..., None]
    rises *= (1 / (distances * OUTLINE_STRIDE)).astype(np.float32)
    steepest: Floats = rises.max(axis=2, initial=0)
    return steepest
