"""The square rings of cells around the camera, which decide the levels of the nearest cells."""

import math

from farshore.terrain.rings import ARC_RINGS, HYSTERESIS
from farshore.world.cells import CELL, Block, Cell, Tile
from farshore.world.records import Level

RING_LEVELS = (Level.FULL, Level.HIGH, Level.MEDIUM)  # the levels of rings 0, 1 and 2


def ring_centre(x: float, y: float, current: Cell | None = None, hysteresis: float = HYSTERESIS) -> Cell:
    """Return the cell corner that the rings surround, for a camera at (x, y) samples.

    The current centre is kept until the camera is `hysteresis` samples past the middle of a cell.
    """
    current_col, current_row = current or (None, None)
    return _nearest_corner(x, current_col, hysteresis), _nearest_corner(y, current_row, hysteresis)


def ring_of(tile: Tile, centre: Cell) -> int:
    """Return the innermost ring that the tile touches."""
    span = tile.span
    col = tile.col - centre[0]
    row = tile.row - centre[1]
    return max(col, -col - span, row, -row - span, 0)


def arc_block(centre: Cell) -> Block:
    """Return the cells of the rings that the arc draws."""
    col, row = centre
    return Block(col - ARC_RINGS, row - ARC_RINGS, 2 * ARC_RINGS, 2 * ARC_RINGS)


def _nearest_corner(position: float, current: int | None, hysteresis: float) -> int:
    if current is not None and abs(position - current * CELL) <= CELL / 2 + hysteresis:
        return current
    return math.floor(position / CELL + 0.5)
