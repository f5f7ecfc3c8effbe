"""Regions that one import has twice: in an archive, which has no place, and in a source that states theirs."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from farshore.importing.source import GRID, Source, SourceRegion
from farshore.world.cells import Block, Cell


class _Stated(NamedTuple):
    source: Source
    number: int
    region: SourceRegion


class Twins:
    """Pairs such regions by UUID or else by name, and keeps the fuller one of each pair."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.shifts: dict[Hashable, Cell] = {}  # from an archive's frame to the grid's
        self._giving_way: set[tuple[Source, int]] = set()
        self._blocks: dict[tuple[Source, int], Block] = {}
        archives = [source for source in sources if source.named and source.frame != GRID]
        if not archives:
            return
        stated = [
            _Stated(source, number, region)
            for source in sources
            if source.named and source.frame == GRID
            for number, region in enumerate(source.regions)
        ]
        by_name = {twin.region.name: twin for twin in stated}
        by_uuid = {twin.region.uuid: twin for twin in stated if twin.region.uuid}
        for archive in archives:
            for number, region in enumerate(archive.regions):
                twin = by_uuid.get(region.uuid) if region.uuid else None
                if twin := twin or by_name.get(region.name):
                    self._pair(archive, number, twin)

    def gives_way(self, source: Source, number: int) -> bool:
        """Return whether this one of a source's regions is left out for its twin."""
        return (source, number) in self._giving_way

    def stated_block(self, archive: Source, number: int) -> Block | None:
        """Return the cells of an archive's region at the place that its twin states, if it has a twin."""
        return self._blocks.get((archive, number))

    def _pair(self, archive: Source, number: int, twin: _Stated) -> None:
        own = archive.regions[number].block
        stated = twin.region.block
        self.shifts.setdefault(archive.frame, (stated.col - own.col, stated.row - own.row))
        # Of two with objects, the one that states its place is a simulator's own database, and so is the newer.
        if twin.source.has_objects or (twin.source, twin.number) in self._giving_way:
            self._giving_way.add((archive, number))
        else:
            self._giving_way.add((twin.source, twin.number))
            self._blocks[archive, number] = own._replace(col=stated.col, row=stated.row)
