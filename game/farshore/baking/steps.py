"""The steps between regions in a bake: where they are, and the walls that close them in each impostor."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from farshore.baking.jobs import GroundMeshes, Job, Stores
from farshore.baking.runner import Runner
from farshore.terrain.tin import TOLERANCES
from farshore.terrain.walls import with_walls
from farshore.world.cells import CELL, SIDES, Block, Cell, Tile
from farshore.world.ground_mesh import GroundMesh, pack_grades, unpack_grades
from farshore.world.heights import AFLOAT, load_heights
from farshore.world.records import CellRow, RegionRow
from farshore.world.steps import Border, borders_after, step_height
from farshore.world.store import AssetId

MOST_STEPS = 512  # inside one tile; enough for every border among 16 x 16 cells
_FOOTING = 1.0  # metres that a wall reaches under the ground before it, so that rounding opens no crack


class StepHeights(Struct, frozen=True):
    """Metres at a cell's east and north borders; 0 where there is no step."""

    east: float
    north: float

    def assets(self) -> list[AssetId]:
        return []


class FindSteps(Job[StepHeights], frozen=True):
    gives: ClassVar[type] = StepHeights
    own: AssetId
    east: AssetId | None  # None: there is nothing to compare
    north: AssetId | None
    spacing: float

    def run(self, stores: Stores) -> StepHeights:
        def toward(neighbour: AssetId | None, runs_north: bool) -> float:
            if neighbour is None:
                return 0.0
            before, after = (load_heights(stores.sources, asset) for asset in (self.own, neighbour))
            return step_height(before, after, runs_north, self.spacing)

        return StepHeights(toward(self.east, runs_north=True), toward(self.north, runs_north=False))


class Walls(NamedTuple):
    """Where one impostor needs walls."""

    feet: tuple[float | None, ...]  # for each of SIDES, metres of the lowest ground beyond a step; None with no step
    inside: bool = False  # whether steps lie within it

    @property
    def sides(self) -> tuple[bool, ...]:
        return tuple(foot is not None for foot in self.feet)

    @property
    def are_needed(self) -> bool:
        return self.inside or any(self.sides)


class WalledShapes(Job[GroundMeshes], frozen=True):
    """The same meshes with their walls, in a box that reaches down to the walls' feet."""

    gives: ClassVar[type] = GroundMeshes
    shapes: GroundMeshes
    walls: Walls

    def run(self, stores: Stores) -> GroundMeshes:
        shapes = self.shapes
        feet = (*self.walls.feet, shapes.low if self.walls.inside else None)
        bottoms = [math.inf if foot is None else foot - _FOOTING for foot in feet]
        low = min(shapes.low, *bottoms)
        height = shapes.high - low or 1.0

        def walled(asset: AssetId) -> AssetId:
            grades = []
            for mesh in unpack_grades(stores.derived.get(asset)):
                metres = shapes.low + (mesh.vertices[:, 2] + 0.5).astype(float) * (shapes.high - shapes.low)
                vertices = np.column_stack([mesh.vertices[:, :2], (metres - low) / height - 0.5])
                unit_feet = [(bottom - low) / height - 0.5 for bottom in bottoms]
                grades.append(with_walls(GroundMesh(vertices, mesh.triangles), unit_feet))
            return stores.derived.put(pack_grades(grades))

        return replace(
            shapes,
            low=low,
            tile=walled(shapes.tile),
            medium=shapes.medium and walled(shapes.medium),
            sloped=shapes.sloped and walled(shapes.sloped),
        )


class Steps:
    """All the steps of a world."""

    def __init__(
        self, cell_rows: Mapping[Cell, CellRow], region_rows: Mapping[Cell, RegionRow], spacing: float
    ) -> None:
        self.heights: dict[Border, float] = {}  # metres, at the tallest
        self._cell_rows = cell_rows
        self._region_rows = region_rows
        self._spacing = spacing
        self._region_lows: dict[int, float] = {}
        for cell, cell_row in cell_rows.items():
            self._region_lows[cell_row.region] = min(
                self._span(cell)[0], self._region_lows.get(cell_row.region, math.inf)
            )

    def find(self, runner: Runner, cells: Iterable[Cell]) -> None:
        """Compare each cell with its east and north neighbours, in this order of cells."""
        todo: dict[Cell, FindSteps] = {}
        for cell in cells:
            own = self._cell_rows[cell]
            compared: list[AssetId | None] = []
            for border in borders_after(cell):
                other = self._cell_rows.get(border.after)
                compared.append(other.heights if other and other.region != own.region else None)
                if other and not (own.heights and other.heights):
                    self._note(border, self._widest_gap(border))
            east, north = compared
            if own.heights and (east or north):
                todo[cell] = FindSteps(own.heights, east, north, self._spacing)
        for cell, found in zip(todo, runner.run(todo.values(), "Comparing borders"), strict=True):
            for border, height in zip(borders_after(cell), (found.east, found.north), strict=True):
                self._note(border, height)

    def inside_tiles(self, lod: int) -> dict[Tile, tuple[Border, ...]]:
        """Return the steps that each tile of this size is cut along, counted in cells from its corner.

        A step that is lower than the error of the tile's finest mesh is left as a slope.
        """
        span = 1 << lod
        if span > CELL:  # a cell is then less than one square of the tile's grid
            return {}
        found: dict[Tile, list[Border]] = defaultdict(list)
        for border in sorted(self.heights, key=lambda border: (-self.heights[border], border)):
            tile, other = (self._tile_of(cell, lod) for cell in border)
            if tile == other and self.heights[border] > TOLERANCES[0] * span * self._spacing:
                found[tile].append(Border(*((col - tile.col, row - tile.row) for col, row in border)))
        return {tile: tuple(sorted(borders[:MOST_STEPS])) for tile, borders in found.items()}

    def feet_around(self, group: int, block: Block, lows_beside: Mapping[Cell, float] = {}) -> tuple[float | None, ...]:
        """Return the `feet` of Walls for a block of cells.

        A coarse mesh may dip to its lowest point anywhere, so a wall reaches the lowest of the whole region beyond it.
        lows_beside: for any of SIDES, the lowest point of a larger mesh that stands there.
        """
        feet = []
        for dx, dy in SIDES:
            col = block.col + (block.cols - 1) * (dx > 0)
            row = block.row + (block.rows - 1) * (dy > 0)
            rim = Block(col, row, 1 if dx else block.cols, 1 if dy else block.rows)
            lows = [
                self._region_lows[self._cell_rows[beyond].region]
                for cell in rim.cells()
                if Border.between(cell, beyond := (cell[0] + dx, cell[1] + dy)) in self.heights
                and self._region_rows[cell].group == self._region_rows[beyond].group == group
            ]
            feet.append(min(*lows, lows_beside.get((dx, dy), math.inf)) if lows else None)
        return tuple(feet)

    def _note(self, border: Border, height: float) -> None:
        if height:
            self.heights[border] = height

    def _span(self, cell: Cell) -> tuple[float, float]:
        """Return the lowest and highest metres of a cell as it is drawn."""
        cell_row = self._cell_rows[cell]
        if cell_row.low is None or cell_row.high is None:
            return (self._region_rows[cell].water + AFLOAT,) * 2
        return cell_row.low, cell_row.high

    def _widest_gap(self, border: Border) -> float:
        """A cell with no heights is drawn level, and meets nothing but another at the same level."""
        (low, high), (other_low, other_high) = map(self._span, border)
        return max(high - other_low, other_high - low)

    def _tile_of(self, cell: Cell, lod: int) -> Tile:
        return Tile(self._region_rows[cell].group or 0, lod, cell[0] >> lod << lod, cell[1] >> lod << lod)
