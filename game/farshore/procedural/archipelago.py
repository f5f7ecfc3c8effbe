"""The islands of the `archipelago` demo."""

import math

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.sampling import resample
from farshore.procedural.erosion import erode
from farshore.terrain.filters import ramp, smoothed
from farshore.terrain.noise import noise
from farshore.world.cells import CELL, Block
from farshore.world.records import GroundCover

CELLS = 40
WATER = 20.0
COVER = GroundCover(tree_line=450.0, snow_line=610.0, woods=True)
AIRFIELD = Block(11, 4, 5, 2)

_STRIDE = 16  # samples between the points of the eroded grid
_SIZE = CELLS * CELL // _STRIDE
_DEPTH = 40.0

# Middle, half length and half width as fractions of the world; bearing in degrees; uplift.
_ISLANDS = (
    (0.52, 0.66, 0.33, 0.165, 20, 1.25),
    (0.74, 0.27, 0.16, 0.085, 55, 0.80),
    (0.17, 0.36, 0.13, 0.065, 100, 0.62),
    (0.44, 0.30, 0.06, 0.034, -25, 0.55),
    (0.33, 0.12, 0.07, 0.028, 10, 0.35),
    (0.15, 0.84, 0.07, 0.045, 40, 0.70),
    (0.88, 0.53, 0.045, 0.03, 80, 0.60),
    (0.30, 0.29, 0.016, 0.011, 60, 0.80),
    (0.37, 0.39, 0.020, 0.012, 0, 0.70),
    (0.56, 0.15, 0.025, 0.014, 120, 0.60),
)


Place = tuple[float, float]


class Archipelago:
    def __init__(self, seed: int = 7) -> None:
        inland, uplift = _islands(seed)
        land = erode(uplift, _STRIDE, seed)
        shelf = -_DEPTH * (0.25 * ramp(inland, 0.0, -0.22) + 0.75 * ramp(inland, -0.1, -0.5))
        self._heights = smoothed(land + shelf + np.clip(inland * 30, -1.5, 2.0) * ramp(inland, -0.5, -0.1))
        self._crags = 1 - np.abs(noise(seed + 3, 4 * CELL, longest=170, shortest=5, falloff=2.15))
        slope = np.hypot(*np.gradient(land, _STRIDE))
        self._roughness = (0.15 + 4.0 * ramp(slope, 0.3, 1.0)) * ramp(self._heights, -20.0, 4.0)
        self._y, self._x = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) * _STRIDE
        col, row, cols, rows = AIRFIELD
        beyond = np.abs(self._x - (col + cols / 2) * CELL) - 520, np.abs(self._y - (row + rows / 2) * CELL) - 90
        self._level(ramp(np.hypot(*(past.clip(0) for past in beyond)), 170, 25), np.array(4.0))

    def make_room(self, x: float, y: float, radius: float, heading: float, slope: float) -> None:
        """Even out the land there for a town, rising gently along the heading."""
        east, north = self._x - x, self._y - y
        along = east * math.sin(math.radians(heading)) + north * math.cos(math.radians(heading))
        plane = 2.6 + slope * (along + radius * 0.8).clip(0)
        self._level(ramp(np.hypot(east, north), radius * 2.1, radius * 1.05) * ramp(self._heights, -2.5, 1.0), plane)

    def height_at(self, x: float, y: float) -> float:
        """Without the crags, of which a town has none."""
        return WATER + float(resample(self._heights, np.array([x / _STRIDE]), np.array([y / _STRIDE]))[0, 0])

    def shore(self, sea: Place, inland: Place, height: float = 0.0) -> tuple[float, float, float]:
        """Where the land first has that height between two shares of the world, and the heading there."""
        heading = math.degrees(math.atan2(inland[0] - sea[0], inland[1] - sea[1]))
        return self.shore_from(sea[0] * CELLS * CELL, sea[1] * CELLS * CELL, heading, height)

    def shore_from(self, x: float, y: float, heading: float, height: float = 0.0) -> tuple[float, float, float]:
        east, north = 4 * math.sin(math.radians(heading)), 4 * math.cos(math.radians(heading))
        while self.height_at(x, y) > WATER + height:
            x, y = x - east, y - north
        steps = next(
            n for n in range(_SIZE * _STRIDE // 4) if self.height_at(x + n * east, y + n * north) > WATER + height
        )
        return x + steps * east, y + steps * north, heading

    def _level(self, share: Floats, heights: Floats) -> None:
        self._heights = (self._heights + (heights - self._heights) * share).astype(np.float32)
        self._roughness = (self._roughness * (1 - share)).astype(np.float32)

    def samples(self, col: int, row: int) -> Floats:
        xs, ys = ((place * CELL + np.arange(CELL)) / _STRIDE for place in (col, row))
        x, y = col % 4 * CELL, row % 4 * CELL
        crags = self._crags[y : y + CELL, x : x + CELL] * resample(self._roughness, xs, ys)
        heights: Floats = resample(self._heights, xs, ys) + crags + np.float32(WATER)
        return heights


def _islands(seed: int) -> tuple[Floats, Floats]:
    """How far inland each point is (0 on the coast, 1 at an island's middle), and its uplift."""
    y, x = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) / _SIZE
    frame = ramp(np.minimum(np.minimum(x, 1 - x), np.minimum(y, 1 - y)), 0.05, 0.005)
    x = x + 0.017 * noise(seed, _SIZE, longest=130, shortest=7, falloff=2.0)
    y = y + 0.017 * noise(seed + 1, _SIZE, longest=130, shortest=7, falloff=2.0)
    ranges = 1 + 0.22 * noise(seed + 2, _SIZE, longest=120, shortest=25, falloff=1.5)
    inland, uplift = np.full_like(x, -1.0), np.zeros_like(x)
    for east, north, length, width, bearing, strength in _ISLANDS:
        turned = ((x - east) + 1j * (y - north)) * np.exp(-1j * np.radians(bearing))
        within = 1 - np.hypot(turned.real / length, turned.imag / width)
        # Outside, in the same units for every island, so that an islet gets a shelf too.
        inland = np.maximum(inland, np.where(within > 0, within, within * width / 0.07))
        uplift = np.maximum(uplift, strength * (0.12 + ramp(within, 0.02, 0.6)) * (within > 0))
    return (inland - frame).astype(np.float32), (uplift * np.maximum(ranges, 0.3) * (inland > frame)).astype(np.float32)
