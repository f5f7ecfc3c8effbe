"""Which cells a bake must plan afresh, since a change to the sources can reach their jobs."""

from collections.abc import Collection, Iterable, Mapping

from farshore.baking.notes import Notes
from farshore.baking.sources import BakeSources
from farshore.terrain.horizons import HORIZON_REACH
from farshore.world.cells import SIDES, Block, Cell, Tile


def cells_to_plan(sources: BakeSources, notes: Notes, hashes: Mapping[Tile, bytes], built_up: set[Cell]) -> set[Cell]:
    """Return the cells that are built up, have lost their notes, or are reached by a change, and drop their notes.

    `hashes` holds the `TileNote.sources` of every cell as it is now. The notes of cells that have gone are dropped too.
    """
    noted = {tile: note.sources for tile, note in (notes.kept | notes.dropped).items() if tile.lod == 0}
    gone = noted.keys() - hashes.keys()
    changed = {tile.corner for tile, own in hashes.items() if noted.get(tile) != own}
    # A wall reaches down to the lowest ground of the whole region beyond it.
    changed |= {cell for block in _blocks_of(sources, changed) for cell in block.cells()}
    changed |= {tile.corner for tile in gone}

    doubtful = built_up | {tile.corner for tile in notes.dropped if tile.lod == 0}
    doubtful |= _within_reach(changed)
    # The walls of a cell depend on the meshes of those beside it.
    doubtful |= {(col + east, row + north) for col, row in doubtful for east, north in SIDES}
    cells = set(sources.cell_rows) if sources.wrap else {cell for cell in doubtful if cell in sources.cell_rows}
    # A varregion's own impostor belongs to its south-west cell.
    cells |= {block.corner for block in _blocks_of(sources, cells)}
    notes.drop([*gone, *map(sources.tile_at, cells)])
    return cells


def _blocks_of(sources: BakeSources, cells: Iterable[Cell]) -> set[Block]:
    return {sources.region_at(cell).block for cell in cells}


def _within_reach(cells: Collection[Cell]) -> set[Cell]:
    """Return the cells, open sea included, whose jobs read any of these. A relief reads the most."""
    rows = {(col, row + north) for col, row in cells for north in (-1, 0, 1)}
    reached: set[Cell] = set()
    for col, row in rows:
        # Within a run of cells, only the first need add more than one.
        first = col + HORIZON_REACH if (col - 1, row) in rows else col - HORIZON_REACH
        reached.update((other, row) for other in range(first, col + HORIZON_REACH + 1))
    return reached
