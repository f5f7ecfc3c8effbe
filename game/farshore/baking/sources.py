"""The source rows of a world, arranged for planning its jobs."""

from collections import Counter

from farshore.world.cells import Cell, Tile
from farshore.world.records import RegionRow
from farshore.world.snapshot import Snapshot
from farshore.world.world import World


class BakeSources:
    """All that a bake reads from a world's index before it plans its jobs."""

    def __init__(self, world: World) -> None:
        snapshot = Snapshot.of(world)
        self.spacing = world.properties.spacing
        self.wrap = world.properties.wrap
        self.start = world.properties.start
        self.cell_rows = snapshot.cell_rows
        self.regions = {region.id: region for region in snapshot.regions.values()}
        self.region_names = {region.id: name for name, region in snapshot.regions.items()}
        self.additions = list(snapshot.additions.values())  # oldest first
        self.grid_assets = world.grid_assets()
        self.group_sizes = Counter(self.regions[row.region].group or 0 for row in self.cell_rows.values())  # in cells

    def region_at(self, cell: Cell) -> RegionRow:
        """Return the region that holds this cell, which must be one of `cell_rows`."""
        return self.regions[self.cell_rows[cell].region]

    def group_at(self, cell: Cell) -> int:
        """Return the id of the group that holds this cell, which must be one of `cell_rows`."""
        return self.region_at(cell).group or 0

    def tile_at(self, cell: Cell) -> Tile:
        """Return this cell as a tile of its group."""
        return Tile(self.group_at(cell), 0, *cell)

    def in_same_group(self, cell: Cell, other: Cell) -> bool:
        """Return whether `other`, which may be open sea, is in the group of `cell`."""
        return other in self.cell_rows and self.group_at(other) == self.group_at(cell)
