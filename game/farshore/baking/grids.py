"""The heights that jobs read, and the meshes that they make from them.

A grid here is the (CELL + 1, CELL + 1) points of a cell or a tile. A cell has only CELL by CELL samples, so its grid
is made from its *quad*: its own heights and those of its neighbours to the east, north and north-east.
"""

import numpy as np
from msgspec import Struct

from farshore.baking.job import Assets, Stores
from farshore.common.arrays import Floats
from farshore.terrain.pyramid import HeightGrid, TileGrid
from farshore.world.cells import CELL
from farshore.world.heights import load_heights, with_shared_edges
from farshore.world.packing import unpack
from farshore.world.store import AssetId

GridSource = AssetId | Assets  # a grid that a job has stored, or else the source heights of a cell's quad


class GroundMeshes(Struct, frozen=True):
    """The unit meshes of a cell's or a tile's ground, which span `low` to `high` metres. Each asset holds grades.

    A cell's `tile` and `medium` may both be DEFERRED.
    """

    low: float
    high: float
    tile: AssetId  # for the level `tile`
    errors: tuple[float, ...]  # metres, for each of its grades
    medium: AssetId | None = None  # for the level `medium`, which only a cell's bare ground has
    medium_errors: tuple[float, ...] = ()
    grid: AssetId | None = None  # what they were made from, if the parent tile cannot make that from source heights
    grid_error: float = 0.0  # metres between that grid and the true ground
    sloped: AssetId | None = None  # a few triangles in the same box, with slopes in place of the steps inside

    def assets(self) -> list[AssetId]:
        return [asset for asset in (self.tile, self.medium, self.grid, self.sloped) if asset]


def load_each_heights(stores: Stores, assets: Assets) -> list[Floats | None]:
    """Return the (CELL, CELL) metres in each of these source assets, with None for None."""
    return [load_heights(stores.sources, asset) if asset else None for asset in assets]


def load_cell_grid(stores: Stores, source: GridSource) -> HeightGrid:
    """Return the grid of one cell."""
    if isinstance(source, str):
        return HeightGrid(*unpack(stores.derived.get(source)))
    return HeightGrid(with_shared_edges(load_each_heights(stores, source)), covered=np.ones((CELL, CELL), bool))


def load_tile_grid(stores: Stores, source: GridSource) -> TileGrid:
    """Return the grid of a tile of any size, which may have steps inside."""
    if isinstance(source, str):
        return TileGrid(*unpack(stores.derived.get(source)))
    grid = load_cell_grid(stores, source)
    return TileGrid(grid.points, grid.covered)
