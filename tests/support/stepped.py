"""Grids whose regions do not meet, and a ray cast of them. It shares no code with the game."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.baking.baker import bake
from farshore.importing.importer import import_sources
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion
from farshore.importing.terrain import cutter
from farshore.world.cells import Block
from farshore.world.world import World
from tests.support.raycast import Terrain

FAR_BELOW = -500.0  # metres; water that hides nothing


class Region(NamedTuple):
    col: int
    row: int
    heights: np.ndarray  # (256 * rows, 256 * cols) metres
    water: float = FAR_BELOW

    @property
    def corner(self):
        return np.array([self.col, self.row]) * 256.0

    @property
    def size(self):
        return np.array(self.heights.shape[::-1])


class SteppedGround:
    """Each region is a column of rock under its own heights, whose last samples repeat to its east and north sides."""

    def __init__(self, regions):
        self.regions = regions
        self._tops = [Terrain(np.pad(region.heights, (0, 1), "edge")) for region in regions]

    def baked_world(self, folder: Path):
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
            level = np.where(directions[:, :2] == 0, 1e-12, directions[:, :2])
            crossings = np.sort([-starts[:, :2] / level, (region.size - starts[:, :2]) / level], axis=0)
            enters = crossings[0].max(axis=1).clip(0)
            rays = np.flatnonzero((enters < crossings[1].min(axis=1)) & (enters < nearest))
            entries = starts[rays] + directions[rays] * enters[rays, None]
            hits_wall = entries[:, 2] < top.height_at(*entries[:, :2].T)
            distances = enters[rays]
            distances[~hits_wall] += top.cast(entries[~hits_wall], directions[rays[~hits_wall]])
            is_nearer = distances < nearest[rays]
            nearest[rays[is_nearer]] = distances[is_nearer]
            is_wall[rays[is_nearer]] = hits_wall[is_nearer]
        return nearest, is_wall


def tilted_regions(side, seed):
    """Return a square of regions, each a plane of its own, with a varregion of 2 x 2 cells in the north-east.

    Their steps go up and down, and many vary and pass through zero along a border. Any mesh can hold a plane exactly,
    so whatever differs from the ray cast is a fault at a step.
    """
    rng = np.random.default_rng(seed)
    places = [(col, row, 1) for col, row in np.ndindex(side, side) if min(col, row) < side - 2]
    regions = []
    for col, row, cells in [*places, (side - 2, side - 2, 2)]:
        y, x = np.mgrid[: 256 * cells, : 256 * cells] / cells - 128
        east, north = rng.uniform(-0.1, 0.1, 2)
        regions.append(Region(col, row, (rng.uniform(30, 110) + east * x + north * y).astype(np.float32)))
    return regions
