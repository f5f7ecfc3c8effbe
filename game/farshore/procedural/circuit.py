"""The desert of the `circuit` demo: mesas and dunes, cut by a canyon that runs in a loop. It wraps."""

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.sampling import resample
from farshore.geometry.pose import Pose
from farshore.terrain.filters import ramp
from farshore.terrain.noise import noise
from farshore.world.cells import CELL
from farshore.world.records import GroundCover

CELLS = 16
WATER = -100.0  # below all of its ground
COVER = GroundCover(climate="desert")
START = Pose(3305.0, 2048.0, 0.0, heading=22.0, pitch=4.0)

_STRIDE = 4
_SIZE = CELLS * CELL // _STRIDE
_CANYON_HALF_WIDTH = 42.0
# Each ledge: where it starts and ends on the plateau's ramp, and its height in metres.
_LEDGES = ((0.0, 0.55, 16.0), (0.16, 0.32, 26.0), (0.42, 0.55, 19.0), (0.7, 0.88, 32.0), (1.5, 1.8, 42.0))


def loop_radius(angle: Floats) -> Floats:
    """Metres from the middle of the world to the canyon's floor, at an angle from east."""
    radius: Floats = 1200 + 230 * np.sin(3 * angle) + 110 * np.sin(5 * angle + 2.6) + 45 * np.sin(11 * angle)
    return radius


class Circuit:
    def __init__(self, seed: int = 11) -> None:
        y, x = (np.mgrid[:_SIZE, :_SIZE] - _SIZE / 2) * _STRIDE
        angle, radius = np.arctan2(y, x), np.hypot(x, y)
        swerve = (loop_radius(angle + 1e-3) - loop_radius(angle)) / 1e-3 / np.maximum(radius, 1)
        aside = np.abs(radius - loop_radius(angle)) / np.hypot(1, swerve * np.minimum(radius / 900, 1) ** 2)
        mesas = 0.6 * noise(seed, _SIZE, longest=220, shortest=24, falloff=2.1) - 0.2 + 1.35 * ramp(aside, 520, 200)
        gullies = 0.06 * np.abs(noise(seed + 1, _SIZE, longest=26, shortest=3, falloff=1.8))
        self._plateau = (np.minimum(mesas, (aside - _CANYON_HALF_WIDTH) / 135) - gullies).astype(np.float32)
        crests = np.abs(noise(seed + 2, _SIZE, longest=34, shortest=22, stretch=0.4))
        dunes = 5.5 * np.exp(-1.3 * np.hypot(crests, 0.12)) * (0.35 + 0.65 * ramp(aside, 30, 400))
        self._sand = (20 + dunes + 3 * noise(seed + 3, _SIZE, longest=260, shortest=90)).astype(np.float32)

    def samples(self, col: int, row: int) -> Floats:
        xs, ys = ((place * CELL + np.arange(CELL)) / _STRIDE for place in (col, row))
        plateau, heights = (resample(grid, xs, ys, wrap=True) for grid in (self._plateau, self._sand))
        for start, end, height in _LEDGES:
            heights += height * ramp(plateau, start, end)
        return heights
