"""The ground of the `archipelago` demo: mountainous islands in a deep sea.

The islands are eroded on a coarse grid, which can then be levelled for towns. Fine crags are added to each cell as it
is sampled. Numbers without a stated reason were chosen by eye.
"""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.sampling import enlarged, resample_at
from farshore.geometry.directions import heading_vector, signed_heading_of
from farshore.procedural.erosion import erode
from farshore.terrain.filters import ramp, smoothed
from farshore.terrain.noise import cell_of_noise, noise
from farshore.world.cells import CELL, Block
from farshore.world.records import GroundCover

CELLS = 40  # along each side of the world
WATER = 20.0  # metres
COVER = GroundCover(tree_line=450.0, snow_line=610.0, woods=True)
AIRFIELD = Block(col=11, row=4, cols=5, rows=2)
AIRFIELD_MIDDLE = ((AIRFIELD.col + AIRFIELD.cols / 2) * CELL, (AIRFIELD.row + AIRFIELD.rows / 2) * CELL)  # metres

_STRIDE = 16  # metres between the points of the coarse grid
_SIZE = CELLS * CELL // _STRIDE  # its points along each side
_SEA_DEPTH = 40.0  # metres
_CRAG_PERIOD = 4 * CELL  # metres
_AIRFIELD_HALF_LENGTH = 520  # metres of level ground, to the east and west of its middle
_AIRFIELD_HALF_WIDTH = 90
_AIRFIELD_HEIGHT = 4.0  # metres above the water
_QUAY_HEIGHT = 2.6  # metres above the water, at a town's seaward edge
_SHORE_SEARCH_STRIDE = 4  # metres

Shares = tuple[float, float]  # a place, in shares of the world's side from its south-west corner


class _Island(NamedTuple):
    """An ellipse of rising land. Lengths are shares of the world's side."""

    x: float
    y: float
    half_length: float
    half_width: float
    angle: float  # of its length, in degrees counter-clockwise from east
    uplift: float


_ISLANDS = (
    _Island(x=0.52, y=0.66, half_length=0.33, half_width=0.165, angle=20, uplift=1.25),
    _Island(x=0.74, y=0.27, half_length=0.16, half_width=0.085, angle=55, uplift=0.80),
    _Island(x=0.17, y=0.36, half_length=0.13, half_width=0.065, angle=100, uplift=0.62),
    _Island(x=0.44, y=0.30, half_length=0.06, half_width=0.034, angle=-25, uplift=0.55),
    _Island(x=0.33, y=0.12, half_length=0.07, half_width=0.028, angle=10, uplift=0.35),
    _Island(x=0.15, y=0.84, half_length=0.07, half_width=0.045, angle=40, uplift=0.70),
    _Island(x=0.88, y=0.53, half_length=0.045, half_width=0.03, angle=80, uplift=0.60),
    _Island(x=0.30, y=0.29, half_length=0.016, half_width=0.011, angle=60, uplift=0.80),
    _Island(x=0.37, y=0.39, half_length=0.020, half_width=0.012, angle=0, uplift=0.70),
    _Island(x=0.56, y=0.15, half_length=0.025, half_width=0.014, angle=120, uplift=0.60),
)


class Shore(NamedTuple):
    """A place where the land rises from the sea."""

    x: float  # metres
    y: float
    heading: float  # that leads inland


class Archipelago:
    """The islands' heights. Positions are in metres from the world's south-west corner."""

    def __init__(self, seed: int = 7) -> None:
        inland, uplift = _islands(seed)
        mountains = erode(uplift, _STRIDE, seed)
        # The sea floor falls gently to a shelf, and then to the deep. A low bank keeps the coast above the water.
        sea_floor = -_SEA_DEPTH * (0.25 * ramp(inland, 0.0, -0.22) + 0.75 * ramp(inland, -0.1, -0.5))
        bank = np.clip(inland * 30, -1.5, 2.0) * ramp(inland, -0.5, -0.1)
        self._heights = smoothed(mountains + sea_floor + bank)  # metres above the water

        # Crags are ridged noise. They are high on steep slopes, and fade out under the sea.
        self._crags = 1 - np.abs(noise(seed + 3, _CRAG_PERIOD, longest=170, shortest=5, falloff=2.15))
        slope = np.hypot(*np.gradient(mountains, _STRIDE))
        self._crag_heights = (0.15 + 4.0 * ramp(slope, 0.3, 1.0)) * ramp(self._heights, -20.0, 4.0)

        self._y, self._x = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) * _STRIDE
        self._level_airfield()

    def samples(self, col: int, row: int) -> Floats:
        """Return a cell's (CELL, CELL) heights in metres."""
        crags = cell_of_noise(self._crags, (col, row)) * _over_cell(self._crag_heights, col, row)
        heights: Floats = _over_cell(self._heights, col, row) + crags + np.float32(WATER)
        return heights

    def height_at(self, x: float, y: float) -> float:
        """Return the height in metres without the crags, of which a town has none."""
        return WATER + resample_at(self._heights, x / _STRIDE, y / _STRIDE)

    def shore(self, sea: Shares, inland: Shares, height: float = 0.0) -> Shore:
        """Return where the land first rises `height` metres above the water, on the way from one place to another."""
        sea_x, sea_y = sea
        inland_x, inland_y = inland
        heading = signed_heading_of(inland_x - sea_x, inland_y - sea_y)
        return self.shore_from(sea_x * CELLS * CELL, sea_y * CELLS * CELL, heading, height)

    def shore_from(self, x: float, y: float, heading: float, height: float = 0.0) -> Shore:
        """Return such a shore along a heading from (x, y). From a place on land, the search first backs out to sea."""

        def is_land(x: float, y: float) -> bool:
            return self.height_at(x, y) > WATER + height

        east, north = heading_vector(heading, _SHORE_SEARCH_STRIDE)
        while is_land(x, y):
            x -= east
            y -= north
        across_world = range(CELLS * CELL // _SHORE_SEARCH_STRIDE)
        strides = next(count for count in across_world if is_land(x + count * east, y + count * north))
        return Shore(x + strides * east, y + strides * north, heading)

    def level_for_town(self, x: float, y: float, radius: float, heading: float, slope: float) -> None:
        """Turn the land around (x, y) into a plane that rises along a heading. The sea there stays as it is."""
        east = self._x - x
        north = self._y - y
        ahead_east, ahead_north = heading_vector(heading)
        from_quay = east * ahead_east + north * ahead_north + radius * 0.8
        plane = _QUAY_HEIGHT + slope * from_quay.clip(0)
        is_near = ramp(np.hypot(east, north), radius * 2.1, radius * 1.05)
        is_land = ramp(self._heights, -2.5, 1.0)
        self._level(is_near * is_land, plane)

    def _level_airfield(self) -> None:
        x, y = AIRFIELD_MIDDLE
        past_ends = (np.abs(self._x - x) - _AIRFIELD_HALF_LENGTH).clip(0)
        past_sides = (np.abs(self._y - y) - _AIRFIELD_HALF_WIDTH).clip(0)
        self._level(ramp(np.hypot(past_ends, past_sides), 170, 25), np.array(_AIRFIELD_HEIGHT))

    def _level(self, share: Floats, heights: Floats) -> None:
        """Move each point of the coarse grid by its share of the way to these heights, and lower its crags as much."""
        self._heights = (self._heights + (heights - self._heights) * share).astype(np.float32)
        self._crag_heights = (self._crag_heights * (1 - share)).astype(np.float32)


def _over_cell(coarse: Floats, col: int, row: int) -> Floats:
    """Return a coarse grid's values at a cell's samples. If they are all alike, as at sea, that is one number."""
    side = CELL // _STRIDE
    lines = coarse.take(np.arange(-1, side + 2) + row * side, axis=0, mode="clip")
    window = lines.take(np.arange(-1, side + 2) + col * side, axis=1, mode="clip")
    return window[:1, :1] if window.min() == window.max() else enlarged(window, _STRIDE)


def _islands(seed: int) -> tuple[Floats, Floats]:
    """Return two coarse grids: how far inland each point is, and its uplift.

    The first is 1 at an island's middle, 0 on its coast, and negative at sea.
    """
    y, x = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) / _SIZE
    from_edge = np.minimum(np.minimum(x, 1 - x), np.minimum(y, 1 - y))
    sinking = ramp(from_edge, 0.05, 0.005)  # No land may touch the world's edge.
    # Noise in the positions makes the ellipses' coasts ragged, and noise in the uplift makes mountain ranges.
    x = x + 0.017 * noise(seed, _SIZE, longest=130, shortest=7, falloff=2.0)
    y = y + 0.017 * noise(seed + 1, _SIZE, longest=130, shortest=7, falloff=2.0)
    ranges = 1 + 0.22 * noise(seed + 2, _SIZE, longest=120, shortest=25, falloff=1.5)

    inland = np.full_like(x, -1.0)
    uplift = np.zeros_like(x)
    for island in _ISLANDS:
        turned = ((x - island.x) + 1j * (y - island.y)) * np.exp(-1j * np.radians(island.angle))
        within = 1 - np.hypot(turned.real / island.half_length, turned.imag / island.half_width)
        # Distances at sea have the same unit for every island, so that an islet gets a shelf too.
        offshore = within * island.half_width / 0.07
        inland = np.maximum(inland, np.where(within > 0, within, offshore))
        uplift = np.maximum(uplift, island.uplift * (0.12 + ramp(within, 0.02, 0.6)) * (within > 0))
    uplift = uplift * np.maximum(ranges, 0.3) * (inland > sinking)
    return (inland - sinking).astype(np.float32), uplift.astype(np.float32)
