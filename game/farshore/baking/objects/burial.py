"""What of a model lies under the ground, where it must not add to a miniature's size."""

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.model import Model
from farshore.geometry.model_editing import cut_below, only_runs, run_bounds
from farshore.world.cells import CELL

_FOUNDATIONS = 1.0  # metres under the lowest ground that are not worth the triangles of a cut
_FLUSH = 0.05  # metres; a face that is laid level with the ground still shows


def unburied(model: Model, ground: Floats, water: float) -> Model:
    """Return the model without the faces and lamps that the ground covers, and cut off at its lowest point.

    ground: (CELL, CELL) or (CELL + 1, CELL + 1) metres. Beyond the cell, the sea is taken to be as deep as that point.
    """
    with_sea = np.pad(ground, ((0, CELL + 1 - len(ground)),) * 2, "edge")
    with_sea = np.pad(with_sea, 1, constant_values=min(float(ground.min()), water))

    def lowest_under(south_west: Floats, north_east: Floats) -> Floats:
        # The rounding keeps a face that was cut at the border from counting as over the sea.
        first = np.floor(south_west + _FLUSH).astype(int) + 1
        last = np.ceil(north_east - _FLUSH).astype(int) + 1
        return lowest_within(with_sea, np.minimum(first, last), np.maximum(first, last))

    places, radii = model.lights[:, :3], model.lights[:, 6]
    model = model._replace(lights=model.lights[places[:, 2] + radii > lowest_under(places[:, :2], places[:, :2])])
    lows, highs = run_bounds(model.positions, model)
    floors = lowest_under(lows[:, :2], highs[:, :2])
    showing = np.flatnonzero(highs[:, 2] >= floors - _FLUSH)
    model = only_runs(model, showing)
    bottom = float(floors[showing].min(initial=ground.min()))
    if lows[showing, 2].min(initial=bottom) < bottom - _FOUNDATIONS:
        return cut_below(model, bottom - _FLUSH)
    return model


def lowest_within(grid: Floats, first: Ints, last: Ints) -> Floats:
    """Return the least value of `grid` in each rectangle. first, last: (n, 2) column and row, which are clipped to it.

    Four overlapping windows whose sides are powers of two cover any rectangle.
    """
    limit = np.array(grid.shape[::-1]) - 1
    first = first.clip(0, limit)
    last = last.clip(0, limit)
    powers = np.log2(last - first + 1).astype(int)
    second = last + 1 - (1 << powers)
    lowest = np.empty(len(first), grid.dtype)
    wide = grid
    for across in range(powers[:, 0].max(initial=-1) + 1):
        windows = wide
        as_wide = np.flatnonzero(powers[:, 0] == across)
        for along in range(powers[as_wide, 1].max(initial=-1) + 1):
            own = as_wide[powers[as_wide, 1] == along]
            corners = [windows[rows[own, 1], cols[own, 0]] for rows in (first, second) for cols in (first, second)]
            lowest[own] = np.min(corners, axis=0)
            windows = np.minimum(windows[: -(1 << along)], windows[1 << along :])
        wide = np.minimum(wide[:, : -(1 << across)], wide[:, 1 << across :])
    return lowest
