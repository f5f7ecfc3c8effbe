"""Where single trees stand in a forest. A cell is cut into small squares, and each of those may hold one tree."""

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds
from farshore.world.cells import CELL, Cell

_SQUARE = 8  # metres along the side of one tree's square
_SQUARES_ACROSS = CELL // _SQUARE
_CLEARING = 3.0  # metres around whatever is built, in which no tree stands
_PLACE_IN_SQUARE = (0.05, 0.95)  # shares of its side
_TREE_HEIGHTS = (11, 20)  # metres
_SUNK = 0.4  # metres that a trunk goes into the ground, so that it does not hang over a slope
# Forest is told by its colour, which is green and dark. Each tree has its own limit, so that a forest's edge thins out.
_MIN_GREEN_OVER_RED = 14
_MAX_REDS = (62, 92)


def clearings(model: Model) -> bytes:
    """Return a bit for each of a cell's squares, [x, y], which is set if anything of the model is built near it."""
    lows, highs = run_bounds(model.positions, model)
    west, south = np.floor((lows[:, :2] - _CLEARING) / _SQUARE).clip(0, _SQUARES_ACROSS).astype(int).T
    east, north = np.ceil((highs[:, :2] + _CLEARING) / _SQUARE).clip(0, _SQUARES_ACROSS).astype(int).T
    # Each rectangle is marked at its four corners, and sums along both axes then fill all of them at once.
    marks = np.zeros((_SQUARES_ACROSS + 1, _SQUARES_ACROSS + 1), int)
    for x, y, sign in ((west, south, 1), (east, south, -1), (west, north, -1), (east, north, 1)):
        np.add.at(marks, (x, y), sign)
    is_built = marks.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0
    return np.packbits(is_built).tobytes()


def tree_places(cell: Cell, colour: Bytes, points: Floats, built: bytes) -> Floats:
    """Return (n, 4) metres for a cell's trees: the x, y and z of each one's foot, and its height.

    Trees follow the cell's baked (CELL, CELL, 3) `colour`, so that far forest and near trees agree. `points` are its
    heights, and `built` is its `clearings`, or empty if it has no objects.
    """
    rng = np.random.default_rng(cell)
    squares = np.indices((_SQUARES_ACROSS, _SQUARES_ACROSS)).reshape(2, -1).T
    places = (squares + rng.uniform(*_PLACE_IN_SQUARE, squares.shape)) * _SQUARE
    x, y = places.astype(int).T

    red = colour[y, x, 0].astype(int)
    green = colour[y, x, 1].astype(int)
    has_tree = (green > red + _MIN_GREEN_OVER_RED) & (red < rng.uniform(*_MAX_REDS, len(places)))
    if built:
        has_tree &= np.unpackbits(np.frombuffer(built, np.uint8)) == 0

    feet = points[y, x] - _SUNK
    heights = rng.uniform(*_TREE_HEIGHTS, len(places))
    trees: Floats = np.column_stack([places, feet, heights])[has_tree]
    return trees
