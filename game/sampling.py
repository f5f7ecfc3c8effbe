"""Reading a grid between its points."""

import math

from game.arrays import Floats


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
