"""A world's regions and cells in memory, so that a change is worked out whole before any of it is written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from msgspec.structs import astuple, replace
from peewee import chunked

from farshore.common.errors import FarshoreError
from farshore.common.wording import listed
from farshore.world.cells import CELL, Block, Cell
from farshore.world.groups import regroup
from farshore.world.records import AdditionRow, CellRow, RegionRow, RetiredRegion
from farshore.world.schema import MAX_VARIABLES, AdditionTable, CellTable, RegionTable, RetiredTable
from farshore.world.world import World

_OTHER_REGION_FIELDS = [name for name in RegionRow.__struct_fields__ if name not in ("id", "block")]
_REGION_COLUMNS = [getattr(RegionTable, name) for name in ("name", "id", *Block._fields, *_OTHER_REGION_FIELDS)]
_CELL_COLUMNS = [getattr(CellTable, name) for name in ("col", "row", *CellRow.__struct_fields__)]
_ADDITION_COLUMNS = [getattr(AdditionTable, name) for name in ("id", *AdditionRow.__struct_fields__)]


@dataclass
class Snapshot:
    """The source tables of a world. Change a copy, then `save` the difference."""

    regions: dict[str, RegionRow] = field(default_factory=dict)
    cell_rows: dict[Cell, CellRow] = field(default_factory=dict)
    additions: dict[int, AdditionRow] = field(default_factory=dict)
    retired: dict[str, RetiredRegion] = field(default_factory=dict)

    @classmethod
    def of(cls, world: World) -> "Snapshot":
        """Read the snapshot of a world."""
        snapshot = cls()
        for name, number, col, row, cols, rows, *values, assumed_place in world.columns(*_REGION_COLUMNS):
            fields: list[Any] = [*values, bool(assumed_place)]
            snapshot.regions[name] = RegionRow(number, Block(col, row, cols, rows), *fields)
        for col, row, *values in world.columns(*_CELL_COLUMNS):
            snapshot.cell_rows[col, row] = CellRow(*values)
        for number, *values in world.rows(AdditionTable.select(*_ADDITION_COLUMNS).order_by(AdditionTable.id)):
            snapshot.additions[number] = AdditionRow(*values)
        snapshot.retired = dict(world.rows(RetiredTable.select(RetiredTable.name, RetiredTable.content)))
        return snapshot

    def copy(self) -> "Snapshot":
        """Return a copy that can be changed without changing this one."""
        return Snapshot(dict(self.regions), dict(self.cell_rows), dict(self.additions), dict(self.retired))

    def every_region(self) -> Iterator[tuple[str, RegionRow]]:
        """Yield each region with its name, the retired ones too."""
        yield from self.regions.items()
        for name, retired in self.retired.items():
            yield name, retired.region

    def has_heights(self, name: str) -> bool:
        """Return whether there is a region of this name, retired or not, with heights in any of its cells."""
        if name in self.retired:
            return any(cell.heights for cell in self.retired[name].cells)
        return name in self.regions and any(self.cell_rows[cell].heights for cell in self.regions[name].block.cells())

    def find(self, name: str | None, retired_too: bool = False) -> str:
        """Return the region that a user means by a name in any case. With no name, that is the only one."""
        if name in self.regions or (retired_too and name in self.retired):
            return name
        known = [*self.regions, *self.retired] if retired_too else list(self.regions)
        alike = [own for own in known if name is None or own.casefold() == name.casefold()]
        if len(alike) == 1:
            return alike[0]
        if name in self.retired:
            raise FarshoreError(f"The region {name!r} is retired. List it in its layout again, and import that.")
        problem = f"The world has no region named {name!r}" if name else "Say which region, with --region"
        raise FarshoreError(f"{problem}. Its regions are {listed(known)}.")

    def retire(self, name: str) -> None:
        """Set a region aside with all that it holds. Its cells become free."""
        region = self.regions.pop(name)
        cells = tuple(self.cell_rows.pop(cell) for cell in region.block.cells())
        numbers = [number for number, addition in self.additions.items() if addition.region == region.id]
        additions = tuple(self.additions.pop(number) for number in numbers)
        self.retired[name] = RetiredRegion(region, cells, additions)

    def lift(self, name: str) -> tuple[RegionRow, dict[Cell, CellRow]]:
        """Take a region, retired or not, off the grid, and return it and its cells, to be put down elsewhere."""
        if name not in self.retired:
            region = self.regions.pop(name)
            return region, {cell: self.cell_rows.pop(cell) for cell in region.block.cells()}
        retired = self.retired.pop(name)
        for addition in retired.additions:
            self.additions[max(self.additions, default=0) + 1] = addition
        return retired.region, dict(zip(retired.region.block.cells(), retired.cells, strict=True))

    def save(self, world: World, before: "Snapshot", rules_changed: bool = False) -> None:
        """Write what differs from `before`. Call it within a transaction."""
        world.sql("PRAGMA defer_foreign_keys = 1")
        kept = {region.id for region in self.regions.values()}
        gone = {region.id: region.block for region in before.regions.values() if region.id not in kept}
        self._pass_on_additions(gone, CELL * world.properties.spacing)

        _delete(world, RegionTable.id, gone)
        _delete(world, AdditionTable.id, before.additions.keys() - self.additions.keys())
        _delete(world, RetiredTable.name, before.retired.keys() - self.retired.keys())
        for col, row in before.cell_rows.keys() - self.cell_rows.keys():
            world.run(CellTable.delete().where(CellTable.col == col, CellTable.row == row))

        regions = [
            (name, region.id, *region.block, *(getattr(region, other) for other in _OTHER_REGION_FIELDS))
            for name, region in self.regions.items()
            if before.regions.get(name) != region
        ]
        cells = [(*cell, *astuple(row)) for cell, row in self.cell_rows.items() if before.cell_rows.get(cell) != row]
        additions = [(number, *astuple(row)) for number, row in self.additions.items()]
        retired = [(name, row) for name, row in self.retired.items() if before.retired.get(name) != row]
        world.put_rows(_REGION_COLUMNS, regions)
        world.put_rows(_CELL_COLUMNS, cells)
        world.put_rows(_ADDITION_COLUMNS, additions)
        world.put_rows([RetiredTable.name, RetiredTable.content], retired)

        if _may_regroup(self, before) or rules_changed:
            regroup(world)
        world.set_properties(baked=0)

    def _pass_on_additions(self, gone: dict[int, Block], cell_width: float) -> None:
        """Give the additions of each region that is gone to whichever took its place, or else drop them."""
        blocks = {region.id: region.block for region in self.regions.values()}
        for number, addition in list(self.additions.items()):
            if addition.region not in gone:
                continue
            old = gone[addition.region]
            successor = self.cell_rows.get((old.col, old.row))
            if successor is None:
                del self.additions[number]
                continue
            new = blocks[successor.region]
            x = addition.placement.x + (old.col - new.col) * cell_width
            y = addition.placement.y + (old.row - new.row) * cell_width
            placement = replace(addition.placement, x=x, y=y)
            self.additions[number] = replace(addition, region=successor.region, placement=placement)


def _may_regroup(after: Snapshot, before: Snapshot) -> bool:
    """Return whether anything that decides the groups differs. New heights or a new name do not."""
    if after.retired != before.retired or len(after.regions) != len(before.regions):
        return True
    decisive = attrgetter("id", "block", "group", "joined_as", "separated_as")
    changed_after = {decisive(row) for name, row in after.regions.items() if before.regions.get(name) is not row}
    changed_before = {decisive(row) for name, row in before.regions.items() if after.regions.get(name) is not row}
    return changed_after != changed_before


def _delete(world: World, column: Any, values: Iterable[object]) -> None:
    for some in chunked(values, MAX_VARIABLES):
        world.run(column.model.delete().where(column.in_(some)))
