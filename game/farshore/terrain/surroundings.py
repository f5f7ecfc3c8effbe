"""Joins a cell's heights to its neighbours', since the maps of one cell depend on the ground around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.world.cells import AROUND, CELL

# The middle comes first and the corners last, since a missing cell repeats an edge of one that was filled before it.
_FILLING_ORDER = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))
_FAR_BELOW = -1e6  # metres; too low to shade anything


class _Strip(NamedTuple):
    """The samples along one axis that a cell gives to the joined grid."""

    source: slice  # in that cell
    target: slice  # in the joined grid
    nearest_edge: slice  # in the joined grid: the middle cell's line of samples that is nearest to the target


def join_around(cells: Sequence[Floats | None], margin_x: int, margin_y: int) -> Floats:
    """Return the middle one of nine cells with margins from the others, as (CELL + 2 margin_y, CELL + 2 margin_x).

    The cells are (CELL, CELL) heights, in the order of AROUND. Where a neighbour is missing, the nearest edge repeats,
    so that a coast gets no false slope.
    """
    by_offset = dict(zip(AROUND, cells, strict=True))
    joined = np.empty((CELL + 2 * margin_y, CELL + 2 * margin_x), np.float32)
    for dx, dy in _FILLING_ORDER:
        cols = _strip(dx, margin_x)
        rows = _strip(dy, margin_y)
        cell = by_offset[dx, dy]
        if cell is not None:
            heights = cell[rows.source, cols.source]
        elif by_offset[0, dy] is not None:
            heights = joined[rows.target, cols.nearest_edge]
        else:
            heights = joined[rows.nearest_edge, cols.target]
        joined[rows.target, cols.target] = heights
    return joined


def _strip(offset: int, margin: int) -> _Strip:
    """Return the strip of the cell that lies `offset` cells, -1, 0 or 1, from the middle one."""
    end = margin + CELL
    if offset < 0:
        return _Strip(
            source=slice(CELL - margin, CELL), target=slice(0, margin), nearest_edge=slice(margin, margin + 1)
        )
    if offset > 0:
        return _Strip(source=slice(0, margin), target=slice(end, None), nearest_edge=slice(end - 1, end))
    return _Strip(source=slice(0, CELL), target=slice(margin, end), nearest_edge=slice(margin, end))


def join_outlines(rows: Sequence[Sequence[Floats | None]], side: int) -> Floats:
    """Join rows of (side, side) outlines into one grid. A missing cell is too low to shade anything."""
    missing = np.full((side, side), _FAR_BELOW, np.float32)
    strips = [np.concatenate([missing if outline is None else outline for outline in row], axis=1) for row in rows]
    return np.concatenate(strips)
