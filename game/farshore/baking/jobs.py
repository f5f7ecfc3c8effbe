"""The pure jobs of a bake. A job's fields are all of its inputs, so their hash names its result."""

from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct

from farshore.common.arrays import Bytes, Floats
from farshore.formats.maptiles import WATER, decode_tile
from farshore.terrain import colour, ground_layers, relief
from farshore.terrain.pyramid import Grid, TileGrid, merge_grids, merge_pictures, merge_relief
from farshore.terrain.surroundings import join_around, join_outlines
from farshore.terrain.tin import TOLERANCES, triangulate, triangulate_between_steps
from farshore.terrain.walls import Cuts
from farshore.world.cells import AROUND, CELL, Cell
from farshore.world.ground_mesh import pack_grades
from farshore.world.heights import OUTLINE_STRIDE, load_heights, load_outline, with_shared_edges
from farshore.world.packing import pack, pack_maps, pack_picture, unpack, unpack_maps, unpack_picture
from farshore.world.records import GroundCover, GroundLayers
from farshore.world.steps import Border
from farshore.world.store import AssetId, Store

BAKER_VERSION = 3  # raise it whenever a job would give another result

MOST_TRIANGLES = 16_000
_SLOPED_TRIANGLES = 40  # with their walls; a land impact of about 2

Assets = tuple[AssetId | None, ...]  # None where there is no cell; among neighbours, also beyond a step


class Stores(NamedTuple):
    sources: Store
    derived: Store


class Single(Struct, frozen=True):
    """The result of a job that makes one asset."""

    asset: AssetId

    def assets(self) -> list[AssetId]:
        return [self.asset]


class GroundMeshes(Struct, frozen=True):
    low: float
    high: float
    tile: AssetId
    errors: tuple[float, ...]
    medium: AssetId | None = None
    medium_errors: tuple[float, ...] = ()
    grid: AssetId | None = None  # a pyramid tile's heights, kept for its parent
    grid_error: float = 0.0
    sloped: AssetId | None = None  # a few triangles in the same box, with slopes in place of the steps inside

    def assets(self) -> list[AssetId]:
        return [asset for asset in (self.tile, self.medium, self.grid, self.sloped) if asset]


Result = TypeVar("Result")


class Job(Struct, Generic[Result], frozen=True, tag=True, array_like=True):
    gives: ClassVar[type] = Single
    weight: ClassVar[int] = 1  # about how many times 10 ms it takes
    draws: ClassVar[bool] = False  # whether it needs OpenGL

    def run(self, stores: Stores) -> Result:
        raise NotImplementedError


class CellColour(Job[Single], frozen=True):
    around: Assets
    phase: Cell
    spacing: float
    water: float
    cover: GroundCover

    def run(self, stores: Stores) -> Single:
        near = join_around(_heights(stores, self.around), colour.MARGIN, colour.MARGIN)
        rgb = colour.ground_colour(near, self.phase, self.spacing, self.water, self.cover)
        return Single(stores.derived.put(pack_picture(rgb)))


class LayeredColour(Job[Single], frozen=True):
    quad: Assets
    phase: Cell
    ground_layers: GroundLayers

    def run(self, stores: Stores) -> Single:
        layers = ground_layers.layer_map(cell_grid(stores, self.quad).points, self.phase, self.ground_layers)
        return Single(stores.derived.put(pack_picture(ground_layers.layered_colour(layers, self.ground_layers))))


class MapColour(Job[Single], frozen=True):
    picture: AssetId | None  # None: open water

    def run(self, stores: Stores) -> Single:
        return Single(stores.derived.put(pack_picture(_map_tile(stores, self.picture))))


class MapRelief(Job[Single], frozen=True):
    """Of a cell with no heights."""

    picture: AssetId | None

    def run(self, stores: Stores) -> Single:
        maps = relief.level_maps(ground_layers.depth_in_picture(_map_tile(stores, self.picture)))
        return Single(stores.derived.put(pack_maps(maps)))


class CellRelief(Job[Single], frozen=True):
    around: Assets  # with those beyond a step, which cast shadows too
    joined: Assets  # without them
    outlines: tuple[Assets, ...]
    spacing: float
    water: float

    def run(self, stores: Stores) -> Single:
        near = join_around(_heights(stores, self.around), relief.MARGIN_X, relief.MARGIN_Y)
        rows = [[load_outline(stores.sources, a) if a else None for a in row] for row in self.outlines]
        open_sea = [step for step, asset in zip(AROUND, self.around, strict=True) if not asset]
        steps = [side for side, one, other in zip(AROUND, self.around, self.joined, strict=True) if one != other]
        own = join_around(_heights(stores, self.joined), relief.MARGIN_X, relief.MARGIN_Y) if steps else near
        far = join_outlines(rows, CELL // OUTLINE_STRIDE)
        maps = relief.relief_maps(near, own, far, self.spacing, self.water, open_sea, steps)
        return Single(stores.derived.put(pack_maps(maps)))


class CellShapes(Job[GroundMeshes], frozen=True):
    gives: ClassVar[type] = GroundMeshes
    quad: Assets
    spacing: float

    def run(self, stores: Stores) -> GroundMeshes:
        return cell_shapes(stores, cell_grid(stores, self.quad), self.spacing)


class LevelShapes(Job[GroundMeshes], frozen=True):
    """Of a cell with no heights."""

    gives: ClassVar[type] = GroundMeshes
    height: float

    def run(self, stores: Stores) -> GroundMeshes:
        grid = Grid.level(self.height)
        grades, errors = triangulate(*grid, TOLERANCES[-1:])
        tile = stores.derived.put(pack_grades(grades))
        return GroundMeshes(self.height, self.height, tile, tuple(errors), grid=stores.derived.put(pack(grid)))


class TileColour(Job[Single], frozen=True):
    quarters: Assets

    def run(self, stores: Stores) -> Single:
        quarters = [unpack_picture(stores.derived.get(asset), CELL) if asset else None for asset in self.quarters]
        return Single(stores.derived.put(pack_picture(merge_pictures(quarters))))


class TileRelief(Job[Single], frozen=True):
    quarters: Assets

    def run(self, stores: Stores) -> Single:
        quarters = [unpack_maps(stores.derived.get(asset)) if asset else None for asset in self.quarters]
        return Single(stores.derived.put(pack_maps(merge_relief(quarters))))


class TileShapes(Job[GroundMeshes], frozen=True):
    gives: ClassVar[type] = GroundMeshes
    quarters: tuple[AssetId | Assets | None, ...]  # a tile's grid, or a cell's quad of heights
    inherited_error: float
    texel: float  # metres
    walls: bool  # whether it has buildings
    span: int  # cells along its side
    steps: tuple[Border, ...]  # inside it, in cells from its corner

    def run(self, stores: Stores) -> GroundMeshes:
        cuts = Cuts.along(self.steps, (CELL, CELL), CELL // self.span) if self.steps else None
        grid, added = merge_grids([_tile_grid(stores, quarter) if quarter else None for quarter in self.quarters], cuts)
        # A wall is never more than a texel out of place.
        grid_error = max(min(added, self.texel) if self.walls else added, self.inherited_error)
        tolerances = [tolerance * self.texel for tolerance in TOLERANCES]
        sloped = None
        if cuts is None or grid.corners is None:
            heights = grid.points
            grades, errors = triangulate(heights, grid.covered, tolerances, MOST_TRIANGLES, self.walls)
        else:
            heights = grid.corners[..., grid.covered]
            grades, errors = triangulate_between_steps(
                grid.corners, grid.covered, cuts, tolerances, MOST_TRIANGLES, self.walls
            )
            uncut = Cuts.along((), (CELL, CELL), CELL)
            few, _ = triangulate_between_steps(
                grid.corners, grid.covered, uncut, tolerances[-1:], _SLOPED_TRIANGLES, False
            )
            sloped = stores.derived.put(pack_grades(few))
        return GroundMeshes(
            low=float(np.nanmin(heights)),
            high=float(np.nanmax(heights)),
            tile=stores.derived.put(pack_grades(grades)),
            errors=tuple(max(error, grid_error) for error in errors),
            grid=stores.derived.put(pack([array for array in grid if array is not None])),
            grid_error=grid_error,
            sloped=sloped,
        )


def cell_shapes(stores: Stores, grid: Grid, spacing: float, walls: bool = False) -> GroundMeshes:
    grades, errors = triangulate(*grid, [t * spacing for t in TOLERANCES], MOST_TRIANGLES, walls)
    low, high, tile = float(grid.points.min()), float(grid.points.max()), stores.derived.put(pack_grades(grades[1:]))
    if walls:
        return GroundMeshes(low, high, tile, tuple(errors[1:]), grid=stores.derived.put(pack(grid)))
    return GroundMeshes(low, high, tile, tuple(errors[1:]), stores.derived.put(pack_grades(grades)), tuple(errors))


def _map_tile(stores: Stores, picture: AssetId | None) -> Bytes:
    return decode_tile(stores.sources.get(picture)) if picture else np.full((CELL, CELL, 3), WATER, np.uint8)


def _heights(stores: Stores, assets: Assets) -> list[Floats | None]:
    return [load_heights(stores.sources, asset) if asset else None for asset in assets]


def cell_grid(stores: Stores, quad: Assets) -> Grid:
    return Grid(with_shared_edges(_heights(stores, quad)), np.ones((CELL, CELL), bool))


def grid_of(stores: Stores, cell: AssetId | Assets) -> Grid:
    return Grid(*unpack(stores.derived.get(cell))) if isinstance(cell, str) else cell_grid(stores, cell)


def _tile_grid(stores: Stores, quarter: AssetId | Assets) -> TileGrid:
    return TileGrid(*(unpack(stores.derived.get(quarter)) if isinstance(quarter, str) else cell_grid(stores, quarter)))
