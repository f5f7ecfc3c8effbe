"""The islands of the `archipelago` demo."""

import numpy as np

from game.arrays import Floats
from game.terrain.erosion import erode
from game.terrain.filters import ramp, resample, smoothed
from game.terrain.noise import noise
from game.world.cells import CELL
from game.world.records import Cover, Pose

CELLS = 48
WATER = 20.0
COVER = Cover(tree_line=520.0, snow_line=700.0)
START = Pose(3300.0, 2500.0, 190.0, heading=32.0, pitch=1.0)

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


class Archipelago:
    def __init__(self, seed: int = 7) -> None:
        inland, uplift = _islands(seed)
        land = erode(uplift, _STRIDE, seed)
        shelf = -_DEPTH * (0.25 * ramp(inland, 0.0, -0.22) + 0.75 * ramp(inland, -0.1, -0.5))
        self._heights = smoothed(land + shelf + np.clip(inland * 30, -1.5, 2.0) * ramp(inland, -0.5, -0.1))
        self._crags = 1 - np.abs(noise(seed + 3, 4 * CELL, longest=170, shortest=5, falloff=2.15))
        slope = np.hypot(*np.gradient(land, _STRIDE))
        self._roughness = (0.15 + 4.0 * ramp(slope, 0.3, 1.0)) * ramp(self._heights, -20.0, 4.0)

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
