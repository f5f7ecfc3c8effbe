"""The jobs of cells that are built on."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from game.bake.objects.jobs import CellModel, GridSkin, Meshed, Share, StockSkin, slots_of
from game.bake.objects.skins import LARGEST, STOCK
from game.bake.overflight import atlas
from game.bake.overflight.jobs import SuppliedScenery
from game.bake.runner import Runner
from game.world.cells import CELL, Block, Cell
from game.world.ledger import Deed, Ledger
from game.world.records import Landmark, Scenery, Skin, Supplied
from game.world.schema import Addition, GridAsset
from game.world.store import AssetId
from game.world.world import World

_FARTHEST = 8  # cells that an object is followed into


class Built:
    def __init__(self, world: World, ledger: Ledger, deeds: Mapping[Cell, Deed]) -> None:
        self._plots, self._deeds = ledger.plots, deeds
        self._filed: dict[str, AssetId] = dict(world.rows(GridAsset.select(GridAsset.uuid, GridAsset.asset)))
        self._shares: dict[Cell, list[Share]] = defaultdict(list)
        self._reached: dict[Cell, set[Cell]] = defaultdict(set)
        self.supplied: dict[Cell, Supplied] = {}
        self.skins: dict[str, Skin] = {}  # by the grid's UUID, or for a supplied model by its asset
        for cell, plot in sorted(ledger.plots.items()):
            if plot.objects:
                self._share_out(cell, Share(plot.objects, (0.0, 0.0, 0.0), True))
        blocks = {deed.id: deed.block for deed in ledger.regions.values()}
        additions = Addition.select(Addition.region, Addition.content, Addition.placement).order_by(Addition.id)
        for region, content, at in world.rows(additions):
            col, row, cols, rows = blocks[region]
            east, north = min(max(int(at.x // CELL), 0), cols - 1), min(max(int(at.y // CELL), 0), rows - 1)
            if isinstance(content, Landmark):
                offset = at.x - east * CELL, at.y - north * CELL, at.z
                self._share_out((col + east, row + north), Share(content.objects, offset, True))
            elif (east, north) == (at.x // CELL, at.y // CELL):  # the region may have shrunk
                self.supplied[col + east, row + north] = content

    def bake_skins(self, runner: Runner) -> None:
        uuids = {uuid for shares in self._shares.values() for share in shares for uuid in share.objects.textures}
        uuids.update(uuid for deed in self._deeds.values() if deed.cover.textures for uuid in deed.cover.textures.uuids)
        todo = {
            uuid: GridSkin(self._filed[uuid], LARGEST) if uuid in self._filed else StockSkin(STOCK[uuid])
            for uuid in sorted(uuids & (self._filed.keys() | STOCK.keys()))
        }
        todo |= {asset: GridSkin(asset, atlas.LARGEST) for own in self.supplied.values() for asset in own.textures}
        self.skins = dict(zip(todo, runner.run(todo.values(), "Decoding textures"), strict=True))

    def bake_sceneries(self, runner: Runner) -> dict[Cell, Scenery]:
        """The real objects."""
        meshed = runner.run(map(self._model_job, self._shares), "Meshing objects")
        return {
            cell: self._scenery(result, slots_of(shares))
            for (cell, shares), result in zip(self._shares.items(), meshed, strict=True)
            if result.model
        }

    def bake_stand_ins(self, runner: Runner, cells: Iterable[Cell]) -> dict[Cell, Scenery]:
        """These cells' supplied models, to be photographed for want of real objects."""
        todo = {cell: SuppliedScenery(self.supplied[cell].model, self._ground_top(cell)) for cell in cells}
        meshed = zip(todo, runner.run(todo.values(), "Reading models"), strict=True)
        return {cell: self._scenery(result, self.supplied[cell].textures) for cell, result in meshed}

    def _scenery(self, meshed: Meshed, slots: Iterable[str]) -> Scenery:
        assert meshed.model is not None
        return Scenery(meshed.model, tuple(map(self.skins.get, slots)), meshed.box, meshed.lamps, meshed.clearings)

    def _share_out(self, home: Cell, share: Share) -> None:
        x, y, z = share.offset
        steps = (math.floor((edge + at) / CELL) for edge, at in zip(share.objects.reach, (x, y, x, y), strict=True))
        west, south, east, north = (min(max(step, -_FARTHEST), _FARTHEST) for step in steps)
        self._shares[home].append(share)
        for dx, dy in Block.around([(west, south), (east, north)]).cells():
            cell = home[0] + dx, home[1] + dy
            if cell != home and cell in self._deeds and self._deeds[cell].estate == self._deeds[home].estate:
                self._reached[home].add((dx, dy))
                self._shares[cell].append(Share(share.objects, (x - dx * CELL, y - dy * CELL, z), False))

    def _model_job(self, cell: Cell) -> CellModel:
        shares = self._shares[cell]
        shapes = {uuid: self._filed[uuid] for share in shares for uuid in share.objects.shapes if uuid in self._filed}
        return CellModel(tuple(shares), tuple(sorted(self._reached[cell])), shapes, self._ground_top(cell))

    def _ground_top(self, cell: Cell) -> float:
        high = self._plots[cell].high
        return max(self._deeds[cell].water, -math.inf if high is None else high)
