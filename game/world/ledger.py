"""A world's regions and cells in memory, so that a change is worked out whole before any of it is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace
from peewee import chunked

from game.errors import FarshoreError
from game.wording import listed
from game.world.cells import CELL, Block, Cell
from game.world.groups import regroup
from game.world.records import Cover, Objects
from game.world.schema import Addition, Plot, Region
from game.world.store import AssetId
from game.world.world import World


class Deed(NamedTuple):
    """A row of the region table."""

    id: int
    block: Block
    water: float
    cover: Cover = Cover()
    estate: int | None = None
    bond: int | None = None
    fence: int = 0
    fingerprint: str = ""
    saved: float | None = None
    first_name: str | None = None


class Layers(NamedTuple):
    """A row of the plot table."""

    region: int
    heights: AssetId | None = None
    outline: AssetId | None = None
    low: float | None = None
    high: float | None = None
    objects: Objects | None = None
    picture: AssetId | None = None


_REGION_FIELDS = [getattr(Region, name) for name in ("name", "id", *Block._fields, *Deed._fields[2:])]
_PLOT_FIELDS = [getattr(Plot, name) for name in ("col", "row", *Layers._fields)]


@dataclass
class Ledger:
    regions: dict[str, Deed] = field(default_factory=dict)
    plots: dict[Cell, Layers] = field(default_factory=dict)

    @classmethod
    def of(cls, world: World) -> "Ledger":
        regions = world.rows(Region.select(*_REGION_FIELDS))
        return cls(
            {name: Deed(number, Block(*rest[:4]), *rest[4:]) for name, number, *rest in regions},
            {(col, row): Layers(*rest) for col, row, *rest in world.rows(Plot.select(*_PLOT_FIELDS))},
        )

    def copy(self) -> "Ledger":
        return Ledger(dict(self.regions), dict(self.plots))

    def has_heights(self, name: str) -> bool:
        return name in self.regions and any(self.plots[cell].heights for cell in self.regions[name].block.cells())

    def find(self, name: str | None) -> str:
        """The region that a user means. With no name, the only one."""
        if name in self.regions:
            return name
        alike = [known for known in self.regions if name is None or known.casefold() == name.casefold()]
        if len(alike) != 1:
            problem = f"The world has no region named {name!r}" if name else "Say which region, with --region"
            raise FarshoreError(f"{problem}. Its regions are {listed(self.regions)}.")
        return alike[0]

    def save(self, world: World, before: "Ledger") -> None:
        """Write what differs from `before`. Call it within a transaction."""
        world.sql("PRAGMA defer_foreign_keys = 1")
        kept = {deed.id for deed in self.regions.values()}
        gone = [deed for deed in before.regions.values() if deed.id not in kept]
        for batch in chunked(gone, 500):
            world.run(Region.delete().where(Region.id.in_([deed.id for deed in batch])))
        for col, row in before.plots.keys() - self.plots.keys():
            world.run(Plot.delete().where(Plot.col == col, Plot.row == row))
        deeds = [(name, deed) for name, deed in self.regions.items() if before.regions.get(name) != deed]
        world.put_rows(_REGION_FIELDS, [(name, deed.id, *deed.block, *deed[2:]) for name, deed in deeds])
        plots = [(*cell, *layers) for cell, layers in self.plots.items() if before.plots.get(cell) != layers]
        world.put_rows(_PLOT_FIELDS, plots)
        self._bequeath(world, {deed.id: deed.block for deed in gone})
        regroup(world)
        world.set_properties(baked=0)

    def _bequeath(self, world: World, gone: dict[int, Block]) -> None:
        """A region's additions pass to whichever region took its place."""
        blocks, width = {deed.id: deed.block for deed in self.regions.values()}, CELL * world.properties.spacing
        for number, region, pose in world.rows(Addition.select(Addition.id, Addition.region, Addition.placement)):
            if old := gone.get(region):
                if heir := self.plots.get((old.col, old.row)):
                    col, row, _, _ = blocks[heir.region]
                    pose = replace(pose, x=pose.x + (old.col - col) * width, y=pose.y + (old.row - row) * width)
                    world.run(Addition.update(region=heir.region, placement=pose).where(Addition.id == number))
                else:
                    world.run(Addition.delete().where(Addition.id == number))
