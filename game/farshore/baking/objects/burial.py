"""What of a model lies under the ground, where it must not add to an impostor's size."""

import numpy as np

from farshore.baking.columns import LIGHT_HEIGHT, LIGHT_RADIUS, LIGHT_XY
from farshore.baking.objects.minima import lowest_within
from farshore.common.arrays import Floats
from farshore.geometry.model import Model
from farshore.geometry.model_editing import cut_below, only_runs, run_bounds
from farshore.world.cells import CELL

_FOUNDATIONS = 1.0  # metres under the lowest ground that are not worth the triangles of a cut
_FLUSH = 0.05  # metres; a face that is laid level with the ground still shows


def unburied(model: Model, ground: Floats, water: float) -> Model:
    """Return the model without the faces and lamps that the ground covers, and cut off at the ground's lowest point.

    `ground` is (CELL, CELL) or (CELL + 1, CELL + 1) metres. The sea beyond the cell is taken to be as deep as that
    lowest point.
    """
    floor = _with_sea_around(ground, water)
    model = _without_buried_lamps(model, floor)
    lows, highs = run_bounds(model.positions, model)
    run_floors = _lowest_under(floor, lows[:, :2], highs[:, :2])
    showing = np.flatnonzero(highs[:, 2] >= run_floors - _FLUSH)
    if len(showing) < len(lows):
        model = only_runs(model, showing)
    bottom = float(run_floors[showing].min(initial=ground.min()))
    if lows[showing, 2].min(initial=bottom) < bottom - _FOUNDATIONS:
        return cut_below(model, bottom - _FLUSH)
    return model


def _with_sea_around(ground: Floats, water: float) -> Floats:
    """Return (CELL + 3, CELL + 3) metres: the cell's points, inside a rim of one point of sea floor."""
    points = np.pad(ground, (0, CELL + 1 - len(ground)), "edge")
    return np.pad(points, 1, constant_values=min(float(ground.min()), water))


def _without_buried_lamps(model: Model, floor: Floats) -> Model:
    places = model.lights[:, LIGHT_XY]
    tops = model.lights[:, LIGHT_HEIGHT] + model.lights[:, LIGHT_RADIUS]
    return model._replace(lights=model.lights[tops > _lowest_under(floor, places, places)])


def _lowest_under(floor: Floats, south_west: Floats, north_east: Floats) -> Floats:
    """Return the least of a `_with_sea_around` under each rectangle, whose corners are (n, 2) metres."""
    # The rounding keeps a face that was cut at the border from counting as over the sea. The 1 skips the rim.
    first = np.floor(south_west + _FLUSH).astype(int) + 1
    last = np.ceil(north_east - _FLUSH).astype(int) + 1
    return lowest_within(floor, np.minimum(first, last), np.maximum(first, last))
