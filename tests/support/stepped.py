"""Grids whose regions do not meet, and a ray cast of them. The ray cast shares no code with the game."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.baking.baker import bake
from farshore.importing.cutting import cutter
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.world.cells import Block
from farshore.world.world import World
from tests.support.raycast import Terrain
from tests.support.terrains import FAR_BELOW


class Region(NamedTuple):
    """A region of whole cells, at 1 m a sample."""

    col: int
    row: int
    heights: np.ndarray  # (256 * rows, 256 * cols) metres
    water: float = FAR_BELOW

    @property
    def corner(self):
        """The (2,) metres of its south-west corner."""
        return np.array([self.col, self.row]) * 256.0

    @property
    def size(self):
        """The (2,) metres that it spans to the east and to the north."""
        return np.array(self.heights.shape[::-1])


class SteppedGround:
    """Each region is a column of rock under its own heights, whose last samples repeat to its east and north sides."""

    def __init__(self, regions):
        self.regions = regions
        self._tops = [Terrain(np.pad(region.heights, (0, 1), "edge")) for region in regions]

    def baked_world(self, folder: Path):
        """Import and bake the regions, and return the open world."""
        regions = [
            SourceRegion(f"Region {number}", Block(region.col, region.row, *(region.size // 256).tolist()))
            for number, region in enumerate(self.regions)
        ]
        contents = [Contents(cutter(region.heights, 1, 1, wrap=False), region.water) for region in self.regions]
        import_sources(folder, [Source("grid", regions, lambda _: contents)], ImportOptions())
        world = World(folder)
        bake(world)
        return world

    def height_at(self, x, y):
        """Return metres at these places, or NaN outside the regions."""
        places = np.stack(np.broadcast_arrays(x, y), axis=-1)
        heights = np.full(places.shape[:-1], np.nan)
        for region, top in zip(self.regions, self._tops, strict=True):
            own = places - region.corner
            inside = ((own >= 0) & (own < region.size)).all(axis=-1)
            heights[inside] = top.height_at(*own[inside].T)
        return heights

    def cast(self, origins, directions):
        """Return the metres along each (n, 3) unit direction to the ground, or inf, and whether a wall is hit there."""
        origins = np.broadcast_to(origins, directions.shape)
        nearest = np.full(len(directions), np.inf)
        is_wall = np.zeros(len(directions), bool)
        for region, top in zip(self.regions, self._tops, strict=True):
            starts = origins - np.append(region.corner, 0)
            enters, leaves = _span_over(region.size, starts, directions)
            rays = np.flatnonzero((enters < leaves) & (enters < nearest))
            # A ray that enters the column below its top has hit the wall. Any other goes on to the ground.
            entries = starts[rays] + directions[rays] * enters[rays, None]
            hits_wall = entries[:, 2] < top.height_at(*entries[:, :2].T)
            distances = enters[rays]
            distances[~hits_wall] += top.cast(entries[~hits_wall], directions[rays[~hits_wall]])
            is_nearer = distances < nearest[rays]
            nearest[rays[is_nearer]] = distances[is_nearer]
            is_wall[rays[is_nearer]] = hits_wall[is_nearer]
        return nearest, is_wall


def _span_over(size, starts, directions):
    """Return the metres along each ray at which it enters and leaves the space over a rectangle at the origin."""
    level = np.where(directions[:, :2] == 0, 1e-12, directions[:, :2])
    near_sides, far_sides = np.sort([-starts[:, :2] / level, (size - starts[:, :2]) / level], axis=0)
    return near_sides.max(axis=1).clip(0), far_sides.min(axis=1)


def tilted_regions(side, seed):
    """Return a square of regions, each a plane of its own, with a varregion of 2 x 2 cells in the north-east.

    Their steps go up and down, and many vary and pass through zero along a border. Any mesh can hold a plane exactly,
    so whatever differs from the ray cast is a fault at a step.
    """
    rng = np.random.default_rng(seed)

    def tilted(col, row, cells):
        y, x = np.mgrid[: 256 * cells, : 256 * cells] / cells - 128
        slope_east, slope_north = rng.uniform(-0.1, 0.1, 2)
        heights = rng.uniform(30, 110) + slope_east * x + slope_north * y
        return Region(col, row, heights.astype(np.float32))

    regions = [tilted(col, row, cells=1) for col, row in np.ndindex(side, side) if min(col, row) < side - 2]
    return [*regions, tilted(side - 2, side - 2, cells=2)]
