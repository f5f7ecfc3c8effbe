"""The jobs of cells that are built on."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from farshore.baking.objects.jobs import CellGround, CellModel, GridTexture, Meshed, StockTexture
from farshore.baking.objects.shares import ONE_CELL, Share, slots_of
from farshore.baking.objects.skyboxes import FindSkyboxes, with_neighbours
from farshore.baking.objects.strays import Rectangle
from farshore.baking.objects.textures import LARGEST
from farshore.baking.overflight import atlas
from farshore.baking.overflight.jobs import SuppliedScenery
from farshore.baking.runner import Runner
from farshore.formats.objects.object_warnings import ObjectWarning
from farshore.geometry.stock_textures import STOCK
from farshore.terrain.cell_models import FARTHEST_CUT
from farshore.world.cells import CELL, Block, Cell
from farshore.world.records import BakedTexture, Landmark, MeshedObjects, RegionRow, StoredObjects, SuppliedModel
from farshore.world.schema import AdditionTable, GridAssetTable
from farshore.world.snapshot import Snapshot
from farshore.world.store import AssetId
from farshore.world.world import World

log = logging.getLogger(__name__)


class _Placed(NamedTuple):
    """The prims of one cell, or of one landmark."""

    home: Cell
    objects: StoredObjects
    offset: tuple[float, float, float]  # of their origin, from the home's corner
    region: Rectangle | None  # as in a Share


class Built:
    def __init__(self, world: World, snapshot: Snapshot, region_rows: Mapping[Cell, RegionRow]) -> None:
        self._cell_rows, self._region_rows = snapshot.cell_rows, region_rows
        self._names = {region_row.id: name for name, region_row in snapshot.regions.items()}
        self._filed: dict[str, AssetId] = dict(
            world.rows(GridAssetTable.select(GridAssetTable.uuid, GridAssetTable.asset))
        )
        self._placed: list[_Placed] = []
        self._reaching: dict[Cell, list[int]] = defaultdict(list)  # numbers in _placed; also for cells of open sea
        self._built_on: set[Cell] = set()
        self._reached: dict[Cell, set[Cell]] = defaultdict(set)  # from each home, the steps to cells of its group
        self.supplied: dict[Cell, SuppliedModel] = {}
        self.textures: dict[str, BakedTexture] = {}  # by the grid's UUID, or for a supplied model by its asset
        for cell, cell_row in sorted(snapshot.cell_rows.items()):
            if cell_row.objects:
                self._share_out(_Placed(cell, cell_row.objects, (0.0, 0.0, 0.0), self._region_around(cell)))
        blocks = {region_row.id: region_row.block for region_row in snapshot.regions.values()}
        additions = AdditionTable.select(AdditionTable.region, AdditionTable.content, AdditionTable.placement).order_by(
            AdditionTable.id
        )
        for region, content, at in world.rows(additions):
            col, row, cols, rows = blocks[region]
            east, north = min(max(int(at.x // CELL), 0), cols - 1), min(max(int(at.y // CELL), 0), rows - 1)
            if isinstance(content, Landmark):
                offset = at.x - east * CELL, at.y - north * CELL, at.z
                self._share_out(_Placed((col + east, row + north), content.objects, offset, None))
            elif (east, north) == (at.x // CELL, at.y // CELL):  # the region may have shrunk
                self.supplied[col + east, row + north] = content

    def bake_textures(self, runner: Runner) -> None:
        uuids = {uuid for placed in self._placed for uuid in placed.objects.textures}
        uuids.update(
            uuid
            for region_row in self._region_rows.values()
            if region_row.cover.textures
            for uuid in region_row.cover.textures.uuids
        )
        todo = {
            uuid: GridTexture(self._filed[uuid], LARGEST) if uuid in self._filed else StockTexture(STOCK[uuid])
            for uuid in sorted(uuids & (self._filed.keys() | STOCK.keys()))
        }
        todo |= {asset: GridTexture(asset, atlas.LARGEST) for own in self.supplied.values() for asset in own.textures}
        self.textures = dict(zip(todo, runner.run(todo.values(), "Decoding textures"), strict=True))

    def bake_sceneries(self, runner: Runner) -> dict[Cell, MeshedObjects]:
        """Mesh the real objects of every cell that any reach into, and warn of what had to be reduced."""
        skyboxes = self._find_skyboxes(runner)
        todo = {cell: self._model_job(cell, skyboxes) for cell in sorted(self._built_on)}
        sceneries = {}
        for (cell, job), meshed in zip(todo.items(), runner.run(todo.values(), "Meshing objects"), strict=True):
            for reduction in meshed.reductions:
                self._warn(cell, reduction)
            if meshed.model:
                sceneries[cell] = self._scenery(meshed, slots_of(job.shares))
        return sceneries

    def bake_stand_ins(self, runner: Runner, cells: Iterable[Cell]) -> dict[Cell, MeshedObjects]:
        """These cells' supplied models, to be photographed for want of real objects."""
        todo = {cell: SuppliedScenery(self.supplied[cell].model, self._ground(cell)) for cell in cells}
        meshed = zip(todo, runner.run(todo.values(), "Reading models"), strict=True)
        return {cell: self._scenery(result, self.supplied[cell].textures) for cell, result in meshed}

    def _scenery(self, meshed: Meshed, slots: Iterable[str]) -> MeshedObjects:
        assert meshed.model is not None
        textures = tuple(map(self.textures.get, slots))
        return MeshedObjects(meshed.model, textures, meshed.box, meshed.lamps, meshed.clearings, meshed.public)

    def _share_out(self, placed: _Placed) -> None:
        x, y, _ = placed.offset
        steps = (math.floor((edge + at) / CELL) for edge, at in zip(placed.objects.reach, (x, y, x, y), strict=True))
        west, south, east, north = (min(max(step, -FARTHEST_CUT), FARTHEST_CUT) for step in steps)
        for step in {(0, 0), *Block.around([(west, south), (east, north)]).cells()}:
            cell = placed.home[0] + step[0], placed.home[1] + step[1]
            self._reaching[cell].append(len(self._placed))
            if self._in_one_group(placed.home, cell):
                self._built_on.add(cell)
                self._reached[placed.home].add(step)
        self._placed.append(placed)

    def _find_skyboxes(self, runner: Runner) -> dict[int, set[int]]:
        """Return the prims of each of `_placed` that are in a skybox.

        Each cell is judged by itself first. A build in doubt that crosses a border is followed, round by round.
        """
        found: dict[int, set[int]] = defaultdict(set)
        windows = dict.fromkeys(sorted(self._built_on), ONE_CELL)
        while windows:
            results = runner.run((self._skybox_job(*pair) for pair in windows.items()), "Finding skyboxes")
            wider = {}
            for (cell, window), result in zip(windows.items(), results, strict=True):
                if (needs := _within_reach(result.needs)) != window:
                    wider[cell] = needs
                    continue
                for number, prims in zip(self._seen_from(cell, window), result.prims, strict=True):
                    found[number].update(prims)
            windows = wider
        return found

    def _skybox_job(self, cell: Cell, window: Block) -> FindSkyboxes:
        shares = tuple(self._share(number, cell) for number in self._seen_from(cell, window))
        sea = CellGround(None, self._region_rows[cell].water)
        around = with_neighbours(window).moved(cell).cells()
        heights, waters = zip(*(self._ground(c) if self._in_one_group(cell, c) else sea for c in around), strict=True)
        return FindSkyboxes(window, shares, self._shapes(shares), heights, waters)

    def _model_job(self, cell: Cell, skyboxes: Mapping[int, set[int]]) -> CellModel:
        shares = tuple(self._share(number, cell, skyboxes.get(number, ())) for number in self._seen_from(cell))
        neighbours = tuple(sorted(self._reached[cell] - {(0, 0)}))
        return CellModel(shares, neighbours, self._shapes(shares), self._ground(cell))

    def _seen_from(self, cell: Cell, window: Block = ONE_CELL) -> list[int]:
        """Return those of `_placed` that are of the cell's group and reach into a window counted from it."""
        numbers = {number for place in window.moved(cell).cells() for number in self._reaching.get(place, ())}
        return sorted(number for number in numbers if self._in_one_group(cell, self._placed[number].home))

    def _share(self, number: int, cell: Cell, skyboxes: Iterable[int] = ()) -> Share:
        home, objects, (x, y, z), region = self._placed[number]
        offset = x + (home[0] - cell[0]) * CELL, y + (home[1] - cell[1]) * CELL, z
        return Share(objects, offset, home == cell, region, tuple(sorted(skyboxes)))

    def _shapes(self, shares: Iterable[Share]) -> dict[str, AssetId]:
        return {uuid: self._filed[uuid] for share in shares for uuid in share.objects.shapes if uuid in self._filed}

    def _in_one_group(self, cell: Cell, other: Cell) -> bool:
        return other in self._region_rows and self._region_rows[other].group == self._region_rows[cell].group

    def _ground(self, cell: Cell) -> CellGround:
        return CellGround(self._cell_rows[cell].heights, self._region_rows[cell].water)

    def _region_around(self, cell: Cell) -> Rectangle:
        """Return the edges of the cell's region, from the cell's corner."""
        block = self._region_rows[cell].block
        west = (block.col - cell[0]) * CELL
        south = (block.row - cell[1]) * CELL
        return Rectangle(west, south, west + block.cols * CELL, south + block.rows * CELL)

    def _warn(self, cell: Cell, reduction: ObjectWarning) -> None:
        region = self._region_around(cell)
        name = self._names[self._region_rows[cell].id]
        log.warning("In %r, %s.", name, reduction.described(-region.west, -region.south))


def _within_reach(window: Block) -> Block:
    return Block.around([cell for cell in window.cells() if max(map(abs, cell)) <= FARTHEST_CUT])
