"""Where the sources' regions go on the grid. Nothing here looks at what they would overwrite.

Sources that share a frame keep their places relative to one another. Each frame is placed by the first rule that fits:

1. Regions whose source states their places on the grid go there, unless --cell moves them.
2. Without --cell, an archive goes where another source of the import states one of its regions to be.
3. Without --cell, regions that the world has already stay where they are, and the rest of their frame goes with them.
4. Without --cell, an archive of several regions goes under a map whose outline it fits.
5. Anything else goes at --cell or beside the easternmost land, one frame after another, eastward. Without --cell, that
   place is only assumed.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from farshore.common.errors import FarshoreError
from farshore.importing.changes import Change
from farshore.importing.map_fitting import bare_map_cells, shift_onto_map
from farshore.importing.naming import Namer
from farshore.importing.source import GRID, MAX_CELLS, ImportOptions, Source, of_files_alone
from farshore.importing.twins import Twins
from farshore.world.cells import GRID_CELLS, Block, Cell
from farshore.world.snapshot import Snapshot


def place(sources: Sequence[Source], snapshot: Snapshot, options: ImportOptions) -> list[Change]:
    """Return a change for each region of these sources, with its name and its place."""
    namer = Namer(snapshot, options)
    free_land = _FreeLand(snapshot, options.cell)
    # --cell belongs to the first source, so it moves stated places only if they are that source's.
    keeps_stated_places = options.cell is None or sources[0].frame != GRID
    twins = Twins(sources if options.cell is None else [])

    placed: list[Change] = []
    for frame, own_sources in _by_frame(sources).items():
        changes = _named_changes(own_sources, namer, twins)
        if not changes:
            continue
        if frame != GRID or not keeps_stated_places:
            known = _at_known_place(changes, sources, snapshot, twins) if options.cell is None else None
            changes = known or free_land.take(changes)
        for change in changes:
            _check_on_grid(change)
            free_land.occupy(change.block)
        placed += changes
    return _with_earlier_copies(placed, snapshot) if namer.makes_copies else placed


class _FreeLand:
    """Hands out places side by side, eastward, from a given cell or else from beside the easternmost land."""

    def __init__(self, snapshot: Snapshot, first_corner: Cell | None) -> None:
        self._next_corner = first_corner
        self._is_assumed = first_corner is None
        self._occupied = [region.block for region in snapshot.regions.values()]

    def take(self, changes: Sequence[Change]) -> list[Change]:
        """Return the changes of one frame, moved together to the next free place."""
        bounds = Block.union(change.block for change in changes)
        col, row = self._next_corner or _east_of(self._occupied)
        self._next_corner = col + bounds.cols, row
        shift = col - bounds.col, row - bounds.row
        return [change._replace(assumed_place=self._is_assumed) for change in _moved(changes, shift)]

    def occupy(self, block: Block) -> None:
        """Note land that this import adds."""
        self._occupied.append(block)


def _by_frame(sources: Sequence[Source]) -> dict[Hashable, list[Source]]:
    frames: dict[Hashable, list[Source]] = defaultdict(list)
    frames[GRID] = []  # Stated places come first, so that the rest can go beside them.
    for source in sources:
        cells = sum(region.block.cols * region.block.rows for region in source.regions)
        if cells > MAX_CELLS:
            raise FarshoreError(f"{source.origin}: it has more than the limit of {MAX_CELLS:,} cells. Split it.")
        frames[source.frame].append(source)
    return frames


def _named_changes(sources: Sequence[Source], namer: Namer, twins: Twins) -> list[Change]:
    """Return a change for each region, still at its place within its frame."""
    return [
        Change(source, number, namer.name_for(source, region), region.block)
        for source in sources
        for number, region in enumerate(source.regions)
        if not twins.gives_way(source, number)
    ]


def _at_known_place(
    changes: Sequence[Change], sources: Sequence[Source], snapshot: Snapshot, twins: Twins
) -> list[Change] | None:
    """Return the changes of one frame where another source, the world or a map puts them, if any does."""
    frame = changes[0].source.frame
    if frame in twins.shifts:
        return [
            change._replace(block=twins.stated_block(change.source, change.number) or change.block)
            for change in _moved(changes, twins.shifts[frame])
        ]
    if any(change.name in snapshot.regions for change in changes):
        return _around_existing(changes, snapshot)
    if len(changes) == 1 or not changes[0].source.named:
        return None
    cells = {cell for change in changes for cell in change.block.cells()}
    shift = shift_onto_map(cells, bare_map_cells(snapshot, sources))
    if shift is None:
        return None
    changes[0].source.notes.append("it was placed where it fits the map's outline")
    return _moved(changes, shift)


def _moved(changes: Sequence[Change], shift: Cell) -> list[Change]:
    return [change._replace(block=change.block.moved(shift)) for change in changes]


def _around_existing(changes: Sequence[Change], snapshot: Snapshot) -> list[Change]:
    """Keep the regions that the world has where they are, and the rest where they lie from the first of those."""
    first = next(change for change in changes if change.name in snapshot.regions)
    home = snapshot.regions[first.name]
    shift = home.block.col - first.block.col, home.block.row - first.block.row
    placed = []
    for change in changes:
        existing = snapshot.regions.get(change.name)
        if existing:
            block = change.block._replace(col=existing.block.col, row=existing.block.row)
        else:
            block = change.block.moved(shift)
        placed.append(change._replace(block=block, assumed_place=(existing or home).assumed_place))
    return placed


def _with_earlier_copies(changes: Sequence[Change], snapshot: Snapshot) -> list[Change]:
    """Give a copy the name of the one that was made of the same file at the same place, so that it is not doubled."""
    names = {
        (region.block, of_files_alone(region.fingerprint)): name
        for name, region in snapshot.regions.items()
        if region.fingerprint
    }
    return [
        change._replace(name=names.get((change.block, of_files_alone(change.source.fingerprint)), change.name))
        for change in changes
    ]


def _east_of(blocks: Collection[Block]) -> Cell:
    """Return the cell beside the easternmost land, so that new land there joins its group."""
    if not blocks:
        return 0, 0
    easternmost = max(blocks, key=lambda block: (block.col + block.cols, -block.row))
    return easternmost.col + easternmost.cols, easternmost.row


def _check_on_grid(change: Change) -> None:
    if min(change.block.corner) < 0 or max(change.block.far_corner) >= GRID_CELLS:
        raise FarshoreError(
            f"{change.source.origin}: it would leave the grid, cells 0 to {GRID_CELLS - 1}. Change its place."
        )
