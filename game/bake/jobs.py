"""The pure jobs of a bake. A job's fields are all of its inputs, so their hash names its result."""

from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct

from game.arrays import Floats
from game.terrain import colour, relief
from game.terrain.pyramid import Grid, merge_grids, merge_pictures
from game.terrain.surroundings import join_around, join_outlines
from game.terrain.tin import TOLERANCES, triangulate
from game.world.cells import CELL, Cell
from game.world.heights import OUTLINE_STRIDE, load_heights, load_outline, with_shared_edges
from game.world.mesh import pack_grades
from game.world.packing import pack, pack_maps, pack_picture, unpack, unpack_maps, unpack_picture
from game.world.records import Cover
from game.world.store import AssetId, Store

BAKER_VERSION = 1  # raise it whenever a job would give another result

MOST_TRIANGLES = 16_000

Assets = tuple[AssetId | None, ...]  # None where there is no cell


class Stores(NamedTuple):
    sources: Store
    derived: Store


class Picture(Struct, frozen=True):
    asset: AssetId

    def assets(self) -> list[AssetId]:
        return [self.asset]


class Shapes(Struct, frozen=True):
    low: float
    high: float
    tile: AssetId
    errors: tuple[float, ...]
    medium: AssetId | None = None
    medium_errors: tuple[float, ...] = ()
    grid: AssetId | None = None  # a pyramid tile's heights, kept for its parent
    grid_error: float = 0.0

    def assets(self) -> list[AssetId]:
        return [asset for asset in (self.tile, self.medium, self.grid) if asset]


Result = TypeVar("Result", Picture, Shapes)


class Job(Struct, Generic[Result], frozen=True, tag=True, array_like=True):
    gives: ClassVar[type] = Picture

    def run(self, stores: Stores) -> Result:
        raise NotImplementedError


class CellColour(Job[Picture], frozen=True):
    around: Assets
    phase: Cell
    spacing: float
    water: float
    cover: Cover

    def run(self, stores: Stores) -> Picture:
        near = join_around(_heights(stores, self.around), colour.MARGIN, colour.MARGIN)
        rgb = colour.ground_colour(near, self.phase, self.spacing, self.water, self.cover)
        return Picture(stores.derived.put(pack_picture(rgb)))


class CellRelief(Job[Picture], frozen=True):
    around: Assets
    outlines: tuple[Assets, ...]
    spacing: float
    water: float

    def run(self, stores: Stores) -> Picture:
        near = join_around(_heights(stores, self.around), relief.MARGIN_X, relief.MARGIN_Y)
        rows = [[load_outline(stores.sources, a) if a else None for a in row] for row in self.outlines]
        maps = relief.relief_maps(near, join_outlines(rows, CELL // OUTLINE_STRIDE), self.spacing, self.water)
        return Picture(stores.derived.put(pack_maps(maps)))


class CellShapes(Job[Shapes], frozen=True):
    gives: ClassVar[type] = Shapes
    quad: Assets
    spacing: float

    def run(self, stores: Stores) -> Shapes:
        points, covered = _cell_grid(stores, self.quad)
        grades, errors = triangulate(points, covered, [t * self.spacing for t in TOLERANCES], MOST_TRIANGLES)
        tile, medium = stores.derived.put(pack_grades(grades[1:])), stores.derived.put(pack_grades(grades))
        return Shapes(float(points.min()), float(points.max()), tile, tuple(errors[1:]), medium, tuple(errors))


class TileColour(Job[Picture], frozen=True):
    quarters: Assets

    def run(self, stores: Stores) -> Picture:
        quarters = [unpack_picture(stores.derived.get(asset)) if asset else None for asset in self.quarters]
        return Picture(stores.derived.put(pack_picture(merge_pictures(quarters))))


class TileRelief(Job[Picture], frozen=True):
    quarters: Assets

    def run(self, stores: Stores) -> Picture:
        quarters = [unpack_maps(stores.derived.get(asset)) if asset else None for asset in self.quarters]
        return Picture(stores.derived.put(pack_maps(merge_pictures(quarters))))


class TileShapes(Job[Shapes], frozen=True):
    gives: ClassVar[type] = Shapes
    quarters: tuple[AssetId | Assets | None, ...]  # a tile's grid, or a cell's quad of heights
    inherited_error: float
    texel: float  # metres

    def run(self, stores: Stores) -> Shapes:
        grid, added = merge_grids([_grid(stores, quarter) if quarter else None for quarter in self.quarters])
        grid_error = max(added, self.inherited_error)
        grades, errors = triangulate(*grid, [t * self.texel for t in TOLERANCES], MOST_TRIANGLES)
        return Shapes(
            low=float(np.nanmin(grid.points)),
            high=float(np.nanmax(grid.points)),
            tile=stores.derived.put(pack_grades(grades)),
            errors=tuple(max(error, grid_error) for error in errors),
            grid=stores.derived.put(pack(grid)),
            grid_error=grid_error,
        )


def _heights(stores: Stores, assets: Assets) -> list[Floats | None]:
    return [load_heights(stores.sources, asset) if asset else None for asset in assets]


def _cell_grid(stores: Stores, quad: Assets) -> Grid:
    return Grid(with_shared_edges(_heights(stores, quad)), np.ones((CELL, CELL), bool))


def _grid(stores: Stores, quarter: AssetId | Assets) -> Grid:
    return Grid(*unpack(stores.derived.get(quarter))) if isinstance(quarter, str) else _cell_grid(stores, quarter)
