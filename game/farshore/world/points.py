"""The ground, water and region at one point or at arrays of points, in metres east and north."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from farshore.common.arrays import Floats, Ints
from farshore.common.sampling import bilinear_at_many
from farshore.world.cells import CELL, GRID_CELLS, Cell
from farshore.world.heights import Land

_NUMBER = (int, float, np.integer, np.floating)


def ground_at(land: Land, x: ArrayLike, y: ArrayLike) -> Floats | float | None:
    """Return the ground's height. Where there is none, two numbers give None and arrays give NaN."""
    if isinstance(x, _NUMBER) and isinstance(y, _NUMBER):
        return land.height_at(float(x), float(y)) if _is_in_reach(land, float(x), float(y)) else None
    columns, rows = _in_samples(land, x, y)
    heights = np.full(columns.shape, np.nan)
    for (col, row), inside in _by_cell(columns, rows):
        points = land.points((col, row))
        if points is not None:
            east = columns.flat[inside] - col * CELL
            north = rows.flat[inside] - row * CELL
            heights.flat[inside] = bilinear_at_many(points, east, north, outside=np.nan)
    return heights


def water_at(land: Land, x: ArrayLike, y: ArrayLike) -> Floats | float | None:
    """Return the region's water level. Off the map, two numbers give None and arrays give NaN."""
    if isinstance(x, _NUMBER) and isinstance(y, _NUMBER):
        info = land.cell_info_at(float(x), float(y)) if _is_in_reach(land, float(x), float(y)) else None
        return info.water if info else None
    columns, rows = _in_samples(land, x, y)
    levels = np.full(columns.shape, np.nan)
    for cell, inside in _by_cell(columns, rows):
        info = land.cell_info(cell)
        if info:
            levels.flat[inside] = info.water
    return levels


def region_at(land: Land, x: float, y: float) -> str | None:
    """Return the name of the region at a point, or None off the map."""
    info = land.cell_info_at(x, y) if _is_in_reach(land, x, y) else None
    return info.region if info else None


def _is_in_reach(land: Land, x: float, y: float) -> bool:
    """Return whether a point is near enough to have a cell. NaN and infinity are not."""
    return math.hypot(x, y) < 2 * GRID_CELLS * CELL * land.spacing


def _in_samples(land: Land, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    east, north = np.broadcast_arrays(np.asarray(x, np.float64), np.asarray(y, np.float64))
    return np.asarray(east / land.spacing), np.asarray(north / land.spacing)


def _by_cell(columns: Floats, rows: Floats) -> Iterator[tuple[Cell, Ints]]:
    """Yield each cell that holds any of these points, given in samples, with their flat indices."""
    in_reach = np.flatnonzero(np.hypot(columns, rows) < 2 * GRID_CELLS * CELL)
    if not len(in_reach):
        return
    cell_cols = np.floor(columns.flat[in_reach] / CELL).astype(np.int64)
    cell_rows = np.floor(rows.flat[in_reach] / CELL).astype(np.int64)
    keys = cell_rows * 4 * GRID_CELLS + cell_cols
    order = np.argsort(keys)
    for members in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        first = members[0]
        yield (int(cell_cols[first]), int(cell_rows[first])), in_reach[members]
