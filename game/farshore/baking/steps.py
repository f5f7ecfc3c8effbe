"""Where the steps between a world's regions are, and how tall."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import ClassVar

from msgspec import Struct

from farshore.baking.job import Job, Stores
from farshore.baking.runner import Runner
from farshore.baking.sources import BakeSources
from farshore.terrain.tin import TOLERANCES
from farshore.world.cells import CELL, SIDES, Block, Cell, Tile
from farshore.world.heights import AFLOAT, load_heights
from farshore.world.steps import Border, borders_after, step_height
from farshore.world.store import AssetId

MAX_STEPS_IN_A_TILE = 512  # This is enough for every border among 16 x 16 cells.

# For each of SIDES, the metres of the lowest ground beyond the steps there, or None if that side has no step.
Feet = tuple[float | None, ...]


class StepHeights(Struct, frozen=True):
    """The metres of the steps at a cell's east and north borders, with 0 where there is none."""

    east: float
    north: float

    def assets(self) -> list[AssetId]:
        return []


class FindSteps(Job[StepHeights], frozen=True):
    """Compare a cell's heights with those of its neighbours to the east and north."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = StepHeights
    own: AssetId
    east: AssetId | None  # None if there is nothing to compare
    north: AssetId | None
    spacing: float

    def run(self, stores: Stores) -> StepHeights:
        return StepHeights(
            east=self._step_to(stores, self.east, runs_north=True),
            north=self._step_to(stores, self.north, runs_north=False),
        )

    def _step_to(self, stores: Stores, neighbour: AssetId | None, runs_north: bool) -> float:
        if neighbour is None:
            return 0.0
        before = load_heights(stores.sources, self.own)
        after = load_heights(stores.sources, neighbour)
        return step_height(before, after, runs_north, self.spacing)


class Steps:
    """All the steps of a world. There are none until `find` has run."""

    def __init__(self, sources: BakeSources) -> None:
        self.heights: dict[Border, float] = {}  # the metres of each step, at its tallest
        self._sources = sources
        self._region_low = cache(self._lowest_of_region)

    def find(self, runner: Runner, cells: Iterable[Cell]) -> None:
        """Find the steps at the east and north borders of these cells."""
        comparisons = {}
        for cell in cells:
            self._find_beside_flat_cells(cell)
            if job := self._comparison_job(cell):
                comparisons[cell] = [job]
        results = runner.run_sets(comparisons.values(), "Comparing borders", map(self._sources.tile_at, comparisons))
        for cell, (found,) in zip(comparisons, results, strict=True):
            self.add_after(cell, (found.east, found.north))

    def add_after(self, cell: Cell, heights: tuple[float, float]) -> None:
        """Add the steps at a cell's east and north borders, in metres, with 0 for none."""
        for border, height in zip(borders_after(cell), heights, strict=True):
            self._add(border, height)

    def after(self, cell: Cell) -> tuple[float, float]:
        """Return what `add_after` takes."""
        east, north = borders_after(cell)
        return self.heights.get(east, 0.0), self.heights.get(north, 0.0)

    def inside_tiles(self, lod: int, tiles: Iterable[Tile]) -> dict[Tile, tuple[Border, ...]]:
        """Return the steps that each of some tiles of this size is cut along, counted in cells from its corner.

        A step that is lower than the error of the tile's finest mesh is left as a slope.
        """
        span = 1 << lod
        if span > CELL:  # A cell is then smaller than one square of the tile's grid.
            return {}
        min_height = TOLERANCES[0] * span * self._sources.spacing
        places = {(tile.col >> lod, tile.row >> lod) for tile in tiles}
        near = [border for border in self.heights if (border.before[0] >> lod, border.before[1] >> lod) in places]
        tallest_first = sorted(near, key=lambda border: (-self.heights[border], border))
        found: dict[Tile, list[Border]] = defaultdict(list)
        for border in tallest_first:
            tile = self._tile_over(border.before, lod)
            if tile == self._tile_over(border.after, lod) and self.heights[border] > min_height:
                found[tile].append(Border(_from_corner(border.before, tile), _from_corner(border.after, tile)))
        return {tile: tuple(sorted(borders[:MAX_STEPS_IN_A_TILE])) for tile, borders in found.items()}

    def feet_around(self, group: int, block: Block, lows_beside: Mapping[Cell, float]) -> Feet:
        """Return how far down the walls around a block of this group's cells must reach.

        A coarse mesh may dip to its lowest point anywhere, so a wall reaches the lowest of the whole region beyond it.
        For any of SIDES, `lows_beside` may give the lowest metres of a still larger mesh that stands there.
        """
        feet = []
        for side in SIDES:
            lows = self._lows_beyond_steps(group, block, side)
            feet.append(min(*lows, lows_beside.get(side, math.inf)) if lows else None)
        return tuple(feet)

    def _lows_beyond_steps(self, group: int, block: Block, side: Cell) -> list[float]:
        """Return the lowest metres of the region beyond each step on one side of a block."""
        east, north = side
        lows = []
        for cell in _cells_along(block, side):
            col, row = cell
            beyond = col + east, row + north
            is_step = Border.between(cell, beyond) in self.heights
            if is_step and self._sources.group_at(cell) == self._sources.group_at(beyond) == group:
                lows.append(self._region_low(self._sources.region_at(beyond).block))
        return lows

    def _lowest_of_region(self, block: Block) -> float:
        return min(low for low, _ in map(self._height_range, block.cells()))

    def _comparison_job(self, cell: Cell) -> FindSteps | None:
        own = self._sources.cell_rows[cell].heights
        east, north = (self._heights_in_another_region(border) for border in borders_after(cell))
        return FindSteps(own, east, north, self._sources.spacing) if own and (east or north) else None

    def _heights_in_another_region(self, border: Border) -> AssetId | None:
        """Return the heights after a border, if it lies between two regions. The cells of one region always meet."""
        before = self._sources.cell_rows[border.before]
        after = self._sources.cell_rows.get(border.after)
        return after.heights if after and after.region != before.region else None

    def _find_beside_flat_cells(self, cell: Cell) -> None:
        """Add the steps that need no job: a cell with no heights is flat, and meets only another at its level."""
        own = self._sources.cell_rows[cell]
        for border in borders_after(cell):
            other = self._sources.cell_rows.get(border.after)
            if other and not (own.heights and other.heights):
                low, high = self._height_range(cell)
                other_low, other_high = self._height_range(border.after)
                self._add(border, max(high - other_low, other_high - low))

    def _add(self, border: Border, height: float) -> None:
        if height:
            self.heights[border] = height

    def _height_range(self, cell: Cell) -> tuple[float, float]:
        """Return the lowest and highest metres of a cell as it is drawn."""
        cell_row = self._sources.cell_rows[cell]
        if cell_row.low is None or cell_row.high is None:
            flat = self._sources.region_at(cell).water + AFLOAT
            return flat, flat
        return cell_row.low, cell_row.high

    def _tile_over(self, cell: Cell, lod: int) -> Tile:
        col, row = cell
        span = 1 << lod
        return Tile(self._sources.group_at(cell), lod, col - col % span, row - row % span)


def _from_corner(cell: Cell, tile: Tile) -> Cell:
    col, row = cell
    return col - tile.col, row - tile.row


def _cells_along(block: Block, side: Cell) -> Iterable[Cell]:
    """Return the cells of a block that lie along one of its SIDES."""
    east, north = side
    col = block.col + block.cols - 1 if east > 0 else block.col
    row = block.row + block.rows - 1 if north > 0 else block.row
    return Block(col, row, cols=1 if east else block.cols, rows=1 if north else block.rows).cells()
