"""What an import does to each region, and how that rearranges the world."""

import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from farshore.importing.source import ImportOptions, Source, SourceRegion
from farshore.world.cells import Block, Cell
from farshore.world.records import CellRow, RegionRow
from farshore.world.snapshot import Snapshot


class Change(NamedTuple):
    """What becomes of one region of a source."""

    source: Source
    number: int  # of the region among the source's
    name: str  # of the world's region that gets it
    block: Block  # the cells that it fills
    action: Literal["new", "updated", "restored", "unchanged"] = "new"
    reads: bool = True  # whether its contents are taken from the source, and not kept as the world has them
    whole: bool = True  # whether the block becomes the region's extent, and is not just a part of it
    displaced: tuple[str, ...] = ()  # the regions whose place it takes
    assumed_place: bool = False  # whether neither a source nor the user gave its place

    @property
    def source_region(self) -> SourceRegion:
        """The region as its source describes it."""
        return self.source.regions[self.number]

    def unchanged(self) -> "Change":
        """Return it as a change that does nothing."""
        return self._replace(action="unchanged", reads=False)


def rearrange(snapshot: Snapshot, changes: Sequence[Change], options: ImportOptions) -> None:
    """Make, move, resize and restore regions. One that moves takes its layers along."""
    whole = [change for change in changes if change.whole and change.action != "unchanged"]
    known = dict(snapshot.every_region())
    new_ids = itertools.count(max((region.id for region in known.values()), default=0) + 1)
    # All are lifted before any is put down, so that two can swap places.
    lifted = {change.name: snapshot.lift(change.name) for change in whole if change.name in known}
    for change in whole:
        displaced = [snapshot.regions.pop(name) for name in change.displaced]
        if change.name in lifted:
            region, cells = lifted[change.name]
        else:
            water = change.source.water if options.water is None else options.water
            region = RegionRow(next(new_ids), change.block, water, group=displaced[0].group if displaced else None)
            cells = {}
        snapshot.regions[change.name] = replace(region, block=change.block)
        _put_down(snapshot, region, cells, change.block)
    _record_layouts(snapshot, changes)
    _record_identities(snapshot, changes)


def _put_down(snapshot: Snapshot, region: RegionRow, cells: Mapping[Cell, CellRow], block: Block) -> None:
    """Fill a block with the cells that a region had at its former place. A map tile that lies there is kept."""
    for col, row in block.cells():
        former_cell = col - block.col + region.block.col, row - block.row + region.block.row
        own = cells.get(former_cell, CellRow(region.id))
        lying_there = snapshot.cell_rows.get((col, row), own)
        snapshot.cell_rows[col, row] = replace(own, picture=own.picture or lying_there.picture)


def _record_layouts(snapshot: Snapshot, changes: Sequence[Change]) -> None:
    """Note which layout lists each region. A numbered copy has a name that none lists, and belongs to none."""
    for change in changes:
        region = snapshot.regions[change.name]
        if change.source_region.layout and change.source_region.name in (change.name, region.source_name):
            snapshot.regions[change.name] = replace(region, layout=os.fsencode(change.source_region.layout))


def _record_identities(snapshot: Snapshot, changes: Sequence[Change]) -> None:
    """Note each region's UUID, and whether its place is assumed. A numbered copy has no UUID."""
    holders = {region.uuid: name for name, region in snapshot.regions.items() if region.uuid}
    for change in changes:
        if not change.whole:
            continue
        region = snapshot.regions[change.name]
        uuid = change.source_region.uuid
        is_own = uuid and (change.source_region.layout or holders.get(uuid, change.name) == change.name)
        snapshot.regions[change.name] = replace(
            region, uuid=uuid if is_own else region.uuid, assumed_place=change.assumed_place
        )
