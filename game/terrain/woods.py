"""Where single trees stand in a forest."""

import numpy as np

from game.arrays import Bytes, Floats
from game.world.cells import CELL, Cell

_APART = 8  # metres
_CLEARING = 6.0  # metres around whatever is built


def tree_stands(cell: Cell, colour: Bytes, points: Floats, built: tuple[float, ...] | None) -> Floats:
    """(n, 4): foot and height. They follow the baked colour, so that far forest and near trees agree."""
    rng, count = np.random.default_rng(cell), CELL // _APART
    places = (np.indices((count, count)).reshape(2, -1).T + rng.uniform(0.05, 0.95, (count * count, 2))) * _APART
    x, y = places.astype(int).T
    red, green = colour[y, x, 0].astype(int), colour[y, x, 1].astype(int)
    stands = (green > red + 14) & (red < rng.uniform(62, 92, len(x)))
    if built:
        stands &= ~((places > np.subtract(built[:2], _CLEARING)) & (places < np.add(built[3:5], _CLEARING))).all(axis=1)
    trees: Floats = np.column_stack([places, points[y, x] - 0.4, rng.uniform(11, 20, len(x))])[stands]
    return trees
