"""Where the sources' regions go on the grid. Nothing here looks at what they would overwrite."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from farshore.common.errors import FarshoreError
from farshore.importing.changes import Change
from farshore.importing.naming import Namer
from farshore.importing.source import GRID, MAX_CELLS, ImportOptions, Source
from farshore.world.cells import GRID_CELLS, Block, Cell
from farshore.world.snapshot import Snapshot


def place(sources: Sequence[Source], snapshot: Snapshot, options: ImportOptions) -> list[Change]:
    """Return a change for each region of these sources, with its name and its place."""
    frames: dict[Hashable, list[Source]] = defaultdict(list)
    frames[GRID] = []  # Stated places come first, so that the rest can go beside them.
    for source in sources:
        if sum(source_region.block.cols * source_region.block.rows for source_region in source.regions) > MAX_CELLS:
            raise FarshoreError(f"{source.origin}: it has more than the limit of {MAX_CELLS:,} cells. Split it.")
        frames[source.frame].append(source)
    placer = _Placer(snapshot, options, moves_grid=options.cell is not None and sources[0].frame == GRID)
    return [change for frame, own in frames.items() for change in placer.place(own, states_places=frame == GRID)]


class _Placer:
    """Places one frame of sources after another. Those with no place of their own go side by side, eastward."""

    def __init__(self, snapshot: Snapshot, options: ImportOptions, moves_grid: bool) -> None:
        """With `moves_grid`, --cell overrides even the places that sources state."""
        self._snapshot = snapshot
        self._namer = Namer(snapshot, options)
        self._moves_grid = moves_grid
        self._keeps_places = options.cell is None
        self._next_corner = options.cell
        self._occupied = [region.block for region in snapshot.regions.values()]
        self._imported = {
            (region.block, region.fingerprint): name for name, region in snapshot.regions.items() if region.fingerprint
        }

    def place(self, sources: Sequence[Source], states_places: bool) -> list[Change]:
        changes = [
            Change(source, number, self._namer.name_for(source, source_region), source_region.block)
            for source in sources
            for number, source_region in enumerate(source.regions)
        ]
        if not changes:
            return []
        existing = [change for change in changes if change.name in self._snapshot.regions]
        if states_places and not self._moves_grid:
            placed = changes
        elif self._keeps_places and existing:
            placed = self._around_existing(changes, existing[0])
        else:
            placed = self._side_by_side(changes)
        for change in placed:
            _check_on_grid(change)
            self._occupied.append(change.block)
        return list(map(self._as_earlier_copy, placed)) if self._namer.makes_copies else placed

    def _around_existing(self, changes: Sequence[Change], anchor: Change) -> list[Change]:
        """Keep the regions that the world has where they are, and the rest where they lie from the first of those."""
        home = self._snapshot.regions[anchor.name].block
        shift = home.col - anchor.block.col, home.row - anchor.block.row
        placed = []
        for change in changes:
            block = change.block.moved(shift)
            if region := self._snapshot.regions.get(change.name):
                block = block._replace(col=region.block.col, row=region.block.row)
            placed.append(change._replace(block=block))
        return placed

    def _side_by_side(self, changes: Sequence[Change]) -> list[Change]:
        bounds = Block.union(change.block for change in changes)
        col, row = self._next_corner or _east_of(self._occupied)
        self._next_corner = col + bounds.cols, row
        shift = col - bounds.col, row - bounds.row
        return [change._replace(block=change.block.moved(shift)) for change in changes]

    def _as_earlier_copy(self, change: Change) -> Change:
        """Recognise a copy that has been made at this very place already."""
        return change._replace(name=self._imported.get((change.block, change.source.fingerprint), change.name))


def _east_of(blocks: Collection[Block]) -> Cell:
    """Return the cell beside the easternmost land, so that new land there joins its group."""
    beside = ((block.col + block.cols, block.row) for block in blocks)
    return max(beside, key=lambda cell: (cell[0], -cell[1]), default=(0, 0))


def _check_on_grid(change: Change) -> None:
    col, row, cols, rows = change.block
    if min(col, row) < 0 or max(col + cols, row + rows) > GRID_CELLS:
        raise FarshoreError(
            f"{change.source.origin}: it would leave the grid, cells 0 to {GRID_CELLS - 1}. Change its place."
        )
