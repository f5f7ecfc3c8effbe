"""Grids of heights for tests and benchmarks, and worlds that are made of them."""

import math

import numpy as np

from farshore.baking.baker import bake
from farshore.common.errors import FarshoreError
from farshore.formats.heights.readers import read_heights
from farshore.importing.cutting import cells_source, cutter
from farshore.importing.importer import import_sources
from farshore.importing.source import ImportOptions
from farshore.terrain.noise import noise
from farshore.world.cells import CELL, Block
from farshore.world.world import World

MEAN_SLOPE = 0.47  # of rough ground; the tangent of 25 degrees
FAR_BELOW = -500.0  # metres; water that hides nothing


def rough(size, seed=1):
    """Return (size, size) metres of fractal hills at 1 m a sample, with detail down to single samples."""
    hills = noise(seed, size, longest=1500, shortest=2, falloff=2.1)
    slopes = np.hypot(*np.gradient(hills[:1024, :1024]))  # A corner is enough to measure.
    hills *= MEAN_SLOPE / slopes.mean()
    return hills - hills.min()


def knolls(size, seed=1, count=60):
    """Return (size, size) metres of gentle ground with steep knolls on it, and the (count, 2) samples of their tops."""
    rng = np.random.default_rng(seed)
    heights = rough(size, seed) * 0.05
    tops = rng.integers(40, size - 40, (count, 2))
    offsets = np.arange(-16, 17)
    knoll = 12 * np.exp(-(offsets**2 + offsets[:, None] ** 2) / 30)  # 12 m high, and 9 m wide at half of that
    for x, y in tops.tolist():
        heights[y - 16 : y + 17, x - 16 : x + 17] += knoll
    return heights, tops


def real(path, options, max_side):
    """Return a terrain file's own samples as a square whose side is a power of two, and the metres between two of them.

    The side is the one nearest to the file's shorter side. The middle is cut out, and what is lacking is mirrored.
    """
    source = read_heights(path, options)
    side = min(2 ** round(math.log2(min(source.heights.shape))), max_side)
    lacking = [(0, max(side - count, 0)) for count in source.heights.shape]
    heights = np.pad(source.heights, lacking, "reflect")
    south, west = ((count - side) // 2 for count in heights.shape)
    square = heights[south : south + side, west : west + side]
    if np.isnan(square).any():
        raise FarshoreError(f"{path}: it has voids, over which no true picture is known.")
    return np.ascontiguousarray(square), math.sqrt(math.prod(source.spacing))


def imported_world(folder, heights, spacing=1.0, water=FAR_BELOW, **options):
    """Import heights of whole cells, and return the open world. `options` are those of ImportOptions."""
    rows, cols = (count // CELL for count in heights.shape)
    source = cells_source("Land", Block(0, 0, cols, rows), cutter(heights, 1, 1, wrap=False))
    source.spacing = spacing
    source.water = water
    import_sources(folder, [source], ImportOptions(**options))
    return World(folder)


def baked_world(folder, heights, **options):
    """Do as `imported_world` does, and bake the world too."""
    world = imported_world(folder, heights, **options)
    bake(world)
    return world
