"""The ground of a generated world of any number of regions: continents, islands, and small groups out at sea.

The cells where a broad noise is highest become regions. Hills and crags are added to each cell as it is sampled.
Numbers without a stated reason were chosen by eye.
"""

import math

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.common.sampling import resample
from farshore.terrain.filters import highest_around, lowest_around, ramp, smoothed
from farshore.terrain.noise import cell_of_noise, noise
from farshore.world.cells import CELL, Cell

WATER = 20.0  # metres

_POINTS_PER_CELL = 4  # along a side, in the coarse grids
_LAND_SHARE = 0.42  # of the square that the world lies in
_FULL_HEIGHT_SIDE = 150  # cells; a smaller world has lower mountains, so that their slopes stay alike
_SEA_FLOOR = -16  # metres above the water
_COAST_WIDTH = 12  # points of a coarse grid, over which the land may rise from the regions' edge
# The hills and the crags repeat after so many samples. Together they do so after 30 cells.
_HILL_PERIOD = 1536
_CRAG_PERIOD = 1280

_REGIONS_PER_SMALL_GROUP = 250  # a world has one more small group for so many regions
_MIN_REGIONS_FOR_SMALL_GROUP = 30
_SMALL_GROUP_SPACING = 5  # cells between the places where one can lie, so that no two touch
_SMALL_GROUP_CLEARANCE = 3  # cells from its first region to any continent
_SMALL_GROUP_HEIGHTS = (14, 40)  # metres above the water, before its coast is lowered


class Continents:
    """The heights of exactly so many regions, whose columns and rows are listed in `cells`."""

    def __init__(self, regions: int, seed: int) -> None:
        side = math.ceil(math.sqrt(regions / _LAND_SHARE)) + 2
        rng = np.random.default_rng(seed)
        elevation = _elevation(side * _POINTS_PER_CELL, seed)
        cell_elevation = elevation.reshape(side, _POINTS_PER_CELL, side, _POINTS_PER_CELL).mean(axis=(1, 3))

        outlying_cells = _small_groups(cell_elevation, regions, rng)
        is_region = _highest_cells(cell_elevation, regions - len(outlying_cells))
        # The outermost regions are sea, so that no coast is cut off.
        inland = elevation - cell_elevation[is_region].min() - 0.12
        heights = np.where(inland > 0, 60 * inland + 150 * inland**2, 90 * inland).astype(np.float32)
        heights *= np.float32(min((side / _FULL_HEIGHT_SIDE) ** 0.75, 1))

        for col, row in outlying_cells:
            is_region[row, col] = True
            x = col * _POINTS_PER_CELL
            y = row * _POINTS_PER_CELL
            own_heights = heights[y : y + _POINTS_PER_CELL, x : x + _POINTS_PER_CELL]
            own_heights[:] = rng.uniform(*_SMALL_GROUP_HEIGHTS, own_heights.shape)

        self._coarse_heights = np.minimum(heights, _coastal_limit(is_region))  # metres above the water
        self._hills = noise(seed + 1, _HILL_PERIOD, longest=700, shortest=5, falloff=2.15)
        self._crags = np.abs(noise(seed + 2, _CRAG_PERIOD, longest=900, shortest=12, falloff=2.2))
        self.cells: list[Cell] = [(col, row) for row, col in np.argwhere(is_region).tolist()]

    def samples(self, col: int, row: int) -> Floats:
        """Return a cell's (CELL, CELL) heights in metres."""
        xs, ys = ((place + np.arange(CELL) / CELL) * _POINTS_PER_CELL - 0.5 for place in (col, row))
        coarse = resample(self._coarse_heights, xs, ys)
        # Both kinds of detail grow with height, and fade out under the sea.
        hills = cell_of_noise(self._hills, (col, row)) * np.sqrt(coarse.clip(0) + 1)
        crags = (0.8 - cell_of_noise(self._crags, (col, row))) * coarse.clip(0, 260) * 0.22
        heights: Floats = WATER + coarse.clip(_SEA_FLOOR) + (hills + crags) * ramp(coarse, -14, 0)
        return heights.astype(np.float32)


def _elevation(size: int, seed: int) -> Floats:
    """Return (size, size) broad noise, without a unit, that sinks toward the edges of a rounded square."""
    y, x = np.abs(np.mgrid[:size, :size] / size - 0.5) * 2
    from_middle = (x**4 + y**4) ** 0.25
    return noise(seed, size, longest=size / 2.2, shortest=3, falloff=1.75) - 5 * ramp(from_middle, 0.6, 1.1)


def _highest_cells(cell_elevation: Floats, count: int) -> Mask:
    chosen = np.zeros(cell_elevation.shape, bool)
    chosen.flat[np.argsort(-cell_elevation, axis=None, kind="stable")[:count]] = True
    return chosen


def _small_groups(cell_elevation: Floats, regions: int, rng: np.random.Generator) -> list[Cell]:
    """Return the cells of some groups of one to four regions, each well away from any other land."""
    near_land: Floats = _highest_cells(cell_elevation, regions).astype(np.float32)
    for _ in range(_SMALL_GROUP_CLEARANCE):
        near_land = highest_around(near_land)
    is_free = near_land[:-1:_SMALL_GROUP_SPACING, :-1:_SMALL_GROUP_SPACING] == 0
    sites = np.argwhere(is_free) * _SMALL_GROUP_SPACING
    count = regions // _REGIONS_PER_SMALL_GROUP + (regions >= _MIN_REGIONS_FOR_SMALL_GROUP)

    cells = []
    for row, col in rng.permutation(sites)[:count].tolist():
        square = [(col, row), (col + 1, row), (col, row + 1), (col + 1, row + 1)]
        cells += square[: rng.integers(1, len(square) + 1)]
    return cells


def _coastal_limit(is_region: Mask) -> Floats:
    """Return a coarse grid of the most metres that land may reach. It rises from the sea floor at the regions' edge."""
    inside = is_region.repeat(_POINTS_PER_CELL, axis=0).repeat(_POINTS_PER_CELL, axis=1)
    # A point's distance from the edge is the number of times that the inside can shrink and still hold it.
    shrunk: Floats = np.pad(inside.astype(np.float32), 1)
    distance = np.zeros_like(shrunk)
    for _ in range(_COAST_WIDTH):
        shrunk = lowest_around(shrunk)
        distance += shrunk
    smooth_distance = smoothed(distance)
    limit: Floats = np.where(distance > 0, 14 * smooth_distance**2 + 8 * smooth_distance, _SEA_FLOOR)
    return limit[1:-1, 1:-1]
