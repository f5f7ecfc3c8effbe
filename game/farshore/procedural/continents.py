"""Any number of regions: continents, islands and small estates."""

import math

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.sampling import resample
from farshore.terrain.filters import highest_around, ramp, smoothed
from farshore.terrain.noise import noise
from farshore.world.cells import CELL, Cell

WATER = 20.0
_PER_CELL = 4  # samples of the broad shape
_LAND_SHARE = 0.42
_REGIONS_AN_ESTATE = 250
_HILLS, _CRAGS = 1536, 1280  # samples after which each repeats; together they do after 30 cells


class Continents:
    def __init__(self, regions: int, seed: int) -> None:
        side = math.ceil(math.sqrt(regions / _LAND_SHARE)) + 2
        size, rng = side * _PER_CELL, np.random.default_rng(seed)
        y, x = np.abs(np.mgrid[:size, :size] / size - 0.5) * 2
        shape = noise(seed, size, size / 2.2, 3, 1.75) - 5 * ramp((x**4 + y**4) ** 0.25, 0.6, 1.1)
        score = shape.reshape(side, _PER_CELL, side, _PER_CELL).mean(axis=(1, 3))
        land = np.zeros((side, side), bool)
        estates = _estates(score, regions, rng)
        land.flat[np.argsort(-score, axis=None, kind="stable")[: regions - len(estates)]] = True
        # Metres above the water. The outermost cells are sea, so that no coast is a cut.
        inland = shape - score[land].min() - 0.12
        heights = np.where(inland > 0, 60 * inland + 150 * inland**2, 90 * inland).astype(np.float32)
        heights *= np.float32(min((side / 150) ** 0.75, 1))
        for row, col in estates:
            land[row, col] = True
            heights[row * _PER_CELL :, col * _PER_CELL :][:_PER_CELL, :_PER_CELL] = rng.uniform(14, 40, (4, 4))
        inside = land.repeat(_PER_CELL, axis=0).repeat(_PER_CELL, axis=1).astype(np.float32)
        self._broad = np.minimum(heights, _coastal_limit(inside))
        self._hills, self._crags = noise(seed + 1, _HILLS, 700, 5, 2.15), np.abs(noise(seed + 2, _CRAGS, 900, 12, 2.2))
        self.cells: list[Cell] = [(col, row) for row, col in np.argwhere(land).tolist()]

    def samples(self, col: int, row: int) -> Floats:
        xs, ys = ((place + np.arange(CELL) / CELL) * _PER_CELL - 0.5 for place in (col, row))
        broad = resample(self._broad, xs, ys)
        hills, crags = (
            field[row * CELL % len(field) :, col * CELL % len(field) :][:CELL, :CELL]
            for field in (self._hills, self._crags)
        )
        relief = np.sqrt(broad.clip(0) + 1)
        heights: Floats = (
            WATER + broad.clip(-16) + (hills * relief + (0.8 - crags) * broad.clip(0, 260) * 0.22) * ramp(broad, -14, 0)
        )
        return heights.astype(np.float32)


def _coastal_limit(inside: Floats) -> Floats:
    """The most metres that land may reach, rising from under the water at the regions' edge."""
    core = np.pad(inside, 1)
    steps = np.zeros_like(core)
    for _ in range(12):
        core = -highest_around(-core)
        steps += core
    limit: Floats = np.where(steps > 0, 14 * smoothed(steps) ** 2 + 8 * smoothed(steps), -16)[1:-1, 1:-1]
    return limit


def _estates(score: Floats, regions: int, rng: np.random.Generator) -> list[Cell]:
    """Rows and columns of groups of one to four cells, each well away from any other land."""
    taken = (score >= np.sort(score, axis=None)[-regions]).astype(np.float32)
    free = highest_around(highest_around(highest_around(taken))) == 0
    sites = np.argwhere(free[:-1:5, :-1:5]) * 5
    chosen = rng.permutation(sites)[: regions // _REGIONS_AN_ESTATE + (regions >= 30)].tolist()
    return [(row + part // 2, col + part % 2) for row, col in chosen for part in range(rng.integers(1, 5))]
