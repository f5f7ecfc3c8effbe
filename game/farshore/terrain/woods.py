"""Where single trees stand in a forest."""

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.geometry.model import Model
from farshore.geometry.model_editing import run_bounds
from farshore.world.cells import CELL, Cell

_APART = 8  # metres
_CLEARING = 3.0  # metres around whatever is built


def clearings(model: Model) -> bytes:
    """A bit for each place where a tree could stand: whether something is built there."""
    count = CELL // _APART
    lows, highs = (bounds[:, :2] for bounds in run_bounds(model.positions, model))
    west, south = np.floor((lows - _CLEARING) / _APART).clip(0, count).astype(int).T
    east, north = np.ceil((highs + _CLEARING) / _APART).clip(0, count).astype(int).T
    steps = np.zeros((count + 1, count + 1), int)
    for x, y, sign in ((west, south, 1), (east, south, -1), (west, north, -1), (east, north, 1)):
        np.add.at(steps, (x, y), sign)
    return np.packbits(steps.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0).tobytes()


def tree_stands(cell: Cell, colour: Bytes, points: Floats, built: bytes) -> Floats:
    """(n, 4): foot and height. They follow the baked colour, so that far forest and near trees agree."""
    rng, count = np.random.default_rng(cell), CELL // _APART
    places = (np.indices((count, count)).reshape(2, -1).T + rng.uniform(0.05, 0.95, (count * count, 2))) * _APART
    x, y = places.astype(int).T
    red, green = colour[y, x, 0].astype(int), colour[y, x, 1].astype(int)
    stands = (green > red + 14) & (red < rng.uniform(62, 92, len(x)))
    if built:
        stands &= np.unpackbits(np.frombuffer(built, np.uint8)) == 0
    trees: Floats = np.column_stack([places, points[y, x] - 0.4, rng.uniform(11, 20, len(x))])[stands]
    return trees
