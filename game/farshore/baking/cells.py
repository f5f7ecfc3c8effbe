"""The jobs of single cells."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from farshore.baking import jobs
from farshore.baking.built import Built
from farshore.baking.jobs import Assets, GroundMeshes, Single
from farshore.baking.overflight.jobs import (
    BuiltRelief,
    CellImpostors,
    FacadeMaps,
    Overflight,
    StoredImpostor,
    SuppliedHigh,
)
from farshore.baking.runner import Runner
from farshore.baking.steps import Steps
from farshore.terrain import colour, ground_layers
from farshore.terrain.relief import HORIZON_REACH
from farshore.world.cells import AROUND, CELL, SIDES, Cell, Tile
from farshore.world.heights import AFLOAT, quad_of
from farshore.world.records import GroundLayers, MeshedObjects, RegionRow, Structures
from farshore.world.schema import BakedCellTable
from farshore.world.snapshot import Snapshot
from farshore.world.steps import Border, is_joined
from farshore.world.store import AssetId
from farshore.world.world import World

_IN_A_HURRY = 8  # overflights
SURFACE_FIELDS = [
    BakedCellTable.col,
    BakedCellTable.row,
    BakedCellTable.colour,
    BakedCellTable.relief,
    BakedCellTable.ground_layers,
    BakedCellTable.meshed_objects,
]


class Baked(NamedTuple):
    """A cell or a pyramid tile."""

    colour: Single
    relief: Single
    shapes: GroundMeshes
    grid: AssetId | Assets  # what the parent's shape is made from
    waters: Counter[float]  # cells at each level
    built_on: bool = False
    afloat: bool = False  # whether any of it has no heights
    facades: FacadeMaps | None = None
    frames: Structures | None = None
    high: StoredImpostor | None = None
    medium: tuple[StoredImpostor, GroundMeshes, Single] | None = (
        None  # its structures, and the bare ground and relief below
    )
    steps: tuple[bool, ...] = (False,) * len(SIDES)  # for each of SIDES, whether one lies there
    has_steps_inside: bool = False


class CellJobs:
    def __init__(self, world: World) -> None:
        self._spacing, self._wrap = world.properties.spacing, world.properties.wrap
        snapshot = Snapshot.of(world)
        region_rows = {region_row.id: region_row for region_row in snapshot.regions.values()}
        self._cell_rows, self.regions = snapshot.cell_rows, list(snapshot.regions.values())
        self._region_rows = {cell: region_rows[cell_row.region] for cell, cell_row in snapshot.cell_rows.items()}
        self.sizes = Counter(region_row.group or 0 for region_row in self._region_rows.values())
        # In blocks of 4 x 4, so that a batch decodes few cells beyond its own.
        self.order = sorted(self._cell_rows, key=lambda cell: (cell[1] // 4, cell[0] // 4, cell[1], cell[0]))
        self._heights = {cell: cell_row.heights for cell, cell_row in self._cell_rows.items()}
        self._outlines = {cell: cell_row.outline for cell, cell_row in self._cell_rows.items()}
        start, self.postponed = world.properties.start, False
        self._opening = (start.x / CELL - 0.5, start.y / CELL - 0.5) if start else (0, 0)
        self._built = Built(world, snapshot, self._region_rows)
        self.steps = Steps(self._cell_rows, self._region_rows, self._spacing)

    def bake(
        self, runner: Runner, groups: set[int], opening_view_only: bool
    ) -> tuple[list[tuple[Any, ...]], dict[Tile, Baked]]:
        """Every cell's row of the surface table, and the tiles of the cells in `groups` or with no heights."""
        self._built.bake_textures(runner)
        sceneries = self._built.bake_sceneries(runner)
        if not self._wrap:
            self.steps.find(runner, self.order)
        results = iter(runner.run((job for cell in self.order for job in self.of(cell, groups)), "Baking cells"))
        surfaces, tiles = [], {}
        for cell in self.order:
            region_row, picture, relief = self._region_rows[cell], next(results), next(results)
            surfaces.append((*cell, picture.asset, relief.asset, self._ground_layers(cell), sceneries.get(cell)))
            if region_row.group in groups or not self._heights[cell]:
                shapes = next(results)
                grid = shapes.grid or self._joined(cell, quad_of(cell))
                marks = cell in sceneries, not self._heights[cell]
                tiles[cell] = Baked(picture, relief, shapes, grid, Counter([region_row.water]), *marks)
        self._bake_impostors_of_buildings(runner, tiles, sceneries, opening_view_only)
        return surfaces, {Tile(self._region_rows[cell].group or 0, 0, *cell): baked for cell, baked in tiles.items()}

    def of(self, cell: Cell, groups: set[int]) -> Iterator[jobs.Job[Any]]:
        """Its colour, its relief, and its shapes if it needs them."""
        (col, row), region_row, cell_row = cell, self._region_rows[cell], self._cell_rows[cell]
        if not cell_row.heights:
            yield from (
                jobs.MapColour(cell_row.picture),
                jobs.MapRelief(cell_row.picture),
                jobs.LevelShapes(region_row.water + AFLOAT),
            )
            return
        nine = [(col + dx, row + dy) for dx, dy in AROUND]
        joined = self._joined(cell, nine)
        quad = self._joined(cell, quad_of(cell))
        reach = range(col - HORIZON_REACH, col + HORIZON_REACH + 1)
        if cell_row.picture:
            yield jobs.MapColour(cell_row.picture)
        elif layers := self._ground_layers(cell):
            yield jobs.LayeredColour(quad, _phase(cell, ground_layers.NOISE_PERIOD), layers)
        else:
            yield jobs.CellColour(
                joined, _phase(cell, colour.NOISE_PERIOD), self._spacing, region_row.water, region_row.cover
            )
        outlines = tuple(self._assets(self._outlines, [(x, row + dy) for x in reach]) for dy in (-1, 0, 1))
        yield jobs.CellRelief(self._assets(self._heights, nine), joined, outlines, self._spacing, region_row.water)
        if region_row.group in groups:
            yield jobs.CellShapes(quad, self._spacing)

    def _bake_impostors_of_buildings(
        self, runner: Runner, tiles: dict[Cell, Baked], real: dict[Cell, MeshedObjects], opening_view_only: bool
    ) -> None:
        supplied = {cell: model for cell, model in self._built.supplied.items() if cell in tiles}
        subjects = real | self._built.bake_stand_ins(runner, sorted(supplied.keys() - real.keys()))
        flights = {
            cell: Overflight(meshed_objects, tiles[cell].grid, tiles[cell].colour.asset, self._region_rows[cell].water)
            for cell, meshed_objects in subjects.items()
            if cell in tiles and (meshed_objects.box or meshed_objects.lamps)
        }
        if opening_view_only and len(flights) > _IN_A_HURRY:
            first = sorted(flights, key=lambda cell: self._smallness(cell, subjects[cell]))[:_IN_A_HURRY]
            flights, self.postponed = {cell: flights[cell] for cell in first}, True
        models = {
            cell: SuppliedHigh(
                own, tuple(self._built.textures[t] for t in own.textures), tiles[cell].grid, tiles[cell].colour.asset
            )
            for cell, own in supplied.items()
        }
        flown: dict[Cell, CellImpostors] = dict(
            zip(flights, runner.run(flights.values(), "Flying over buildings"), strict=True)
        )
        reliefs = runner.run((BuiltRelief(tiles[cell].relief.asset, own.roofs) for cell, own in flown.items()), "Roofs")
        for (cell, own), relief in zip(flown.items(), reliefs, strict=True):
            assert own.shapes.grid is not None
            medium = own.medium, tiles[cell].shapes, tiles[cell].relief
            tiles[cell] = tiles[cell]._replace(
                medium=medium if tiles[cell].shapes.medium else None,
                colour=own.colour,
                relief=relief,
                shapes=own.shapes,
                grid=own.shapes.grid,
                facades=own.facades,
                frames=own.frames.structures(),
                high=own.high,
            )
        for cell, high in zip(models, runner.run(models.values(), "Fitting models"), strict=True):
            tiles[cell] = tiles[cell]._replace(high=high)

    def _smallness(self, cell: Cell, meshed_objects: MeshedObjects) -> float:
        """In the opening view."""
        return (
            math.dist(cell, self._opening) / (meshed_objects.box[5] - meshed_objects.box[2] + 20)
            if meshed_objects.box
            else math.inf
        )

    def _ground_layers(self, cell: Cell) -> GroundLayers | None:
        region_row = self._region_rows[cell]
        if (textures := region_row.cover.textures) is None or self._cell_rows[cell].picture:
            return None
        starts, ranges = (_at_corners(values, cell, region_row) for values in (textures.starts, textures.ranges))
        return GroundLayers(tuple(map(self._built.textures.get, textures.uuids)), starts, ranges)

    def _joined(self, cell: Cell, nearby: list[Cell]) -> Assets:
        """Return the heights of these cells, with None for those that lie beyond a step from `cell`."""
        assets = zip(nearby, self._assets(self._heights, nearby), strict=True)
        return tuple(asset if is_joined(cell, other, self._is_smooth) else None for other, asset in assets)

    def _is_smooth(self, border: Border) -> bool:
        return all(self._assets(self._heights, list(border))) and border not in self.steps.heights

    def _assets(self, assets: Mapping[Cell, AssetId | None], cells: list[Cell]) -> Assets:
        return tuple(map(assets.get, map(self._wrap.wrapped, cells) if self._wrap else cells))


def _phase(cell: Cell, period: int) -> Cell:
    return cell[0] % period, cell[1] % period


def _at_corners(values: tuple[float, ...], cell: Cell, region_row: RegionRow) -> tuple[float, ...]:
    """From the region's corners to the cell's."""
    col, row, cols, rows = region_row.block
    east, north = (cell[0] - col + np.array([0, 1, 0, 1])) / cols, (cell[1] - row + np.array([0, 0, 1, 1])) / rows
    return tuple(ground_layers.between_corners(values, east, north).tolist())
