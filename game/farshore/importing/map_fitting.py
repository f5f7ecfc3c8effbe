"""Finding where a multi-region archive lies on its grid's map. Map tiles have no names, so its outline decides."""

from collections.abc import Collection, Sequence
from itertools import islice

from msgspec.structs import replace

from farshore.importing.source import Gives, Source
from farshore.world.cells import Cell
from farshore.world.snapshot import Snapshot


def bare_map_cells(snapshot: Snapshot, sources: Sequence[Source]) -> set[Cell]:
    """Return the cells that have a map tile, in the world or in these sources, and no heights in the world."""
    cells = {cell for cell, row in snapshot.cell_rows.items() if row.picture} | _cells_of_tiles(sources)
    return {cell for cell in cells if cell not in snapshot.cell_rows or not snapshot.cell_rows[cell].heights}


def shift_onto_map(cells: Collection[Cell], map_cells: Collection[Cell]) -> Cell | None:
    """Return the shift that puts some cells on a map, if one outline lies within the other in exactly one way."""
    if len(cells) <= len(map_cells):
        return _only_shift_into(cells, map_cells)
    back = _only_shift_into(map_cells, cells)
    return (-back[0], -back[1]) if back else None


def move_onto_map(snapshot: Snapshot, sources: Sequence[Source]) -> list[str]:
    """Move the regions of an archive that the world has at an assumed place under these sources' map, if they fit it.

    Return a note if any were moved.
    """
    map_cells = _cells_of_tiles(sources)
    loose = {name: region for name, region in snapshot.regions.items() if region.assumed_place and region.uuid}
    cells = {cell for region in loose.values() for cell in region.block.cells()}
    shift = shift_onto_map(cells, map_cells) if len(loose) > 1 else None
    if shift is None:
        return []
    blocks = {name: region.block.moved(shift) for name, region in loose.items()}
    new_cells = {cell for block in blocks.values() for cell in block.cells()}
    if min(map(min, new_cells)) < 0 or not snapshot.cell_rows.keys().isdisjoint(new_cells - cells):
        return []

    lifted = {name: snapshot.lift(name) for name in loose}
    for name, (region, cell_rows) in lifted.items():
        snapshot.regions[name] = replace(region, block=blocks[name], assumed_place=False)
        snapshot.cell_rows.update(zip(blocks[name].cells(), cell_rows.values(), strict=True))
    return [f"moved {len(loose):,} regions from their assumed place to where they fit the map's outline"]


def _cells_of_tiles(sources: Sequence[Source]) -> set[Cell]:
    return {region.block.corner for source in sources if source.gives is Gives.PICTURES for region in source.regions}


def _only_shift_into(inner: Collection[Cell], outer: Collection[Cell]) -> Cell | None:
    if not inner:
        return None
    first_col, first_row = min(inner)
    shifts = ((col - first_col, row - first_row) for col, row in outer)
    fitting = ((east, north) for east, north in shifts if all((col + east, row + north) in outer for col, row in inner))
    found = list(islice(fitting, 2))
    return found[0] if len(found) == 1 else None
