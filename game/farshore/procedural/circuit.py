"""The ground of the `circuit` demo: a wrapping desert of mesas and dunes, cut by a canyon that runs in a loop.

Numbers without a stated reason were chosen by eye.
"""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.sampling import resample
from farshore.geometry.pose import Pose
from farshore.terrain.filters import ramp
from farshore.terrain.noise import noise
from farshore.world.cells import CELL
from farshore.world.records import GroundCover

CELLS = 16  # along each side of the world
WATER = -100.0  # metres; below all of its ground
COVER = GroundCover(climate="desert")
START = Pose(x=3305.0, y=2048.0, z=0.0, heading=22.0, pitch=4.0)  # on the canyon's floor, looking along it

_STRIDE = 4  # metres between the points of the coarse grids
_SIZE = CELLS * CELL // _STRIDE  # their points along each side
_CANYON_HALF_WIDTH = 42.0  # metres of floor
_CANYON_WALL_WIDTH = 135  # metres from the floor's edge to a plateau value of 1
_SAND_HEIGHT = 20  # metres


class _Ledge(NamedTuple):
    """One layer of rock. It rises from nothing to its whole height between two plateau values."""

    start: float
    end: float
    height: float  # metres


_LEDGES = (
    _Ledge(start=0.0, end=0.55, height=16.0),
    _Ledge(start=0.16, end=0.32, height=26.0),
    _Ledge(start=0.42, end=0.55, height=19.0),
    _Ledge(start=0.7, end=0.88, height=32.0),
    _Ledge(start=1.5, end=1.8, height=42.0),
)


def loop_radius(angle: Floats) -> Floats:
    """Return the metres from the middle of the world to the canyon's floor, at angles in radians from east."""
    radius: Floats = 1200 + 230 * np.sin(3 * angle) + 110 * np.sin(5 * angle + 2.6) + 45 * np.sin(11 * angle)
    return radius


class Circuit:
    """The desert's heights: sand, with ledges of rock wherever a smooth plateau value is above 0."""

    def __init__(self, seed: int = 11) -> None:
        from_canyon = _distances_from_canyon()
        self._plateau = _plateau(from_canyon, seed)
        self._sand = _sand(from_canyon, seed)

    def samples(self, col: int, row: int) -> Floats:
        """Return a cell's (CELL, CELL) heights in metres."""
        xs, ys = ((place * CELL + np.arange(CELL)) / _STRIDE for place in (col, row))
        plateau = resample(self._plateau, xs, ys, wrap=True)
        heights = resample(self._sand, xs, ys, wrap=True)
        for ledge in _LEDGES:
            heights += ledge.height * ramp(plateau, ledge.start, ledge.end)
        return heights


def _distances_from_canyon() -> Floats:
    """Return about how many metres each point of the coarse grid lies from the middle of the canyon's floor."""
    y, x = (np.mgrid[:_SIZE, :_SIZE] - _SIZE / 2) * _STRIDE
    angle = np.arctan2(y, x)
    radius = np.hypot(x, y)
    # Where the loop swerves outward or inward, the way to it is shorter than that along the radius.
    nudge = 1e-3  # radians
    swerve = (loop_radius(angle + nudge) - loop_radius(angle)) / nudge / np.maximum(radius, 1)
    # That correction fades toward the world's middle, where all angles meet.
    fading = np.minimum(radius / 900, 1) ** 2
    distances: Floats = np.abs(radius - loop_radius(angle)) / np.hypot(1, swerve * fading)
    return distances


def _plateau(from_canyon: Floats, seed: int) -> Floats:
    """Return the plateau values: scattered mesas, which join up beside the canyon to give it walls."""
    scattered = 0.6 * noise(seed, _SIZE, longest=220, shortest=24, falloff=2.1) - 0.2
    mesas = scattered + 1.35 * ramp(from_canyon, 520, 200)
    canyon = (from_canyon - _CANYON_HALF_WIDTH) / _CANYON_WALL_WIDTH
    gullies = 0.06 * np.abs(noise(seed + 1, _SIZE, longest=26, shortest=3, falloff=1.8))
    plateau: Floats = (np.minimum(mesas, canyon) - gullies).astype(np.float32)
    return plateau


def _sand(from_canyon: Floats, seed: int) -> Floats:
    """Return the sand's heights in metres. Dunes crest where a noise crosses zero, and are low in the canyon."""
    from_crest = np.abs(noise(seed + 2, _SIZE, longest=34, shortest=22, stretch=0.4))
    dunes = 5.5 * np.exp(-1.3 * np.hypot(from_crest, 0.12)) * (0.35 + 0.65 * ramp(from_canyon, 30, 400))
    swell = 3 * noise(seed + 3, _SIZE, longest=260, shortest=90)
    sand: Floats = (_SAND_HEIGHT + dunes + swell).astype(np.float32)
    return sand
