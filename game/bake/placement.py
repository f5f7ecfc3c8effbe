"""Where new sheets go on the grid, and what they would overwrite. Nothing here writes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from game.bake.sheets import ImportOptions, Sheet
from game.errors import FarshoreError
from game.world.cells import GRID_CELLS, Block, Cell


class Placed(NamedTuple):
    sheet: Sheet
    block: Block
    names: dict[Cell, str]  # of the region that gets each cell


def place_sheets(sheets: Sequence[Sheet], regions: Mapping[str, Block], options: ImportOptions) -> list[Placed]:
    """regions: what the world holds already."""
    owners = {cell: name for name, block in regions.items() for cell in block.cells()}
    corner = options.cell or _east_of(owners)
    placed: list[Placed] = []
    for sheet in sheets:
        new = {name for earlier in placed for name in earlier.names.values()}
        # Given a place, the same file again is a second copy; without one it is a repeated import.
        is_copy = options.cell is not None and not options.replace
        names = _free_names(sheet, new | set(regions) if is_copy else new)
        namesake = next(((offset, regions[name]) for offset, name in names.items() if name in regions), None)
        if namesake and not options.replace:
            raise FarshoreError(
                f"{sheet.origin}: the world already has a region named {names[namesake[0]]!r}. "
                "Use --replace to update it, or --cell to add a copy elsewhere."
            )
        if namesake and options.cell is None:
            (dx, dy), old = namesake
            block = Block(old.col - dx, old.row - dy, sheet.cols, sheet.rows)
        else:
            block = Block(*corner, sheet.cols, sheet.rows)
            corner = block.col + block.cols, block.row
        _check_room(sheet, block, placed, {} if options.replace else owners)
        cells = {(block.col + dx, block.row + dy): name for (dx, dy), name in names.items()}
        placed.append(Placed(sheet, block, cells))
    return _keeping_residents(placed, owners)


def _east_of(cells: Mapping[Cell, str]) -> Cell:
    """Beside the easternmost land, so that the new land joins its group."""
    col, row = max(cells, key=lambda cell: (cell[0], -cell[1]), default=(-1, 0))
    return col + 1, row


def _free_names(sheet: Sheet, taken: set[str]) -> dict[Cell, str]:
    def candidates() -> Iterator[dict[Cell, str]]:
        offsets = list(Block(0, 0, sheet.cols, sheet.rows).cells())
        for number in count(1):
            stem = sheet.name if number == 1 else f"{sheet.name} ({number})"
            yield {(dx, dy): f"{stem} {dx},{dy}" if len(offsets) > 1 else stem for dx, dy in offsets}

    return next(names for names in candidates() if taken.isdisjoint(names.values()))


def _check_room(sheet: Sheet, block: Block, placed: Sequence[Placed], owners: Mapping[Cell, str]) -> None:
    if min(block[:2]) < 0 or max(block.col + block.cols, block.row + block.rows) > GRID_CELLS:
        raise FarshoreError(f"{sheet.origin}: it would leave the grid, cells 0 to {GRID_CELLS - 1}. Change --cell.")
    for col, row in block.cells():
        if (col, row) in owners:
            raise FarshoreError(
                f"{sheet.origin}: cell {col},{row} already holds the heights of {owners[col, row]!r}. "
                "Use --replace to overwrite them, or another --cell."
            )
        for other in placed:
            if other.block.holds((col, row)):
                raise FarshoreError(
                    f"{sheet.origin}: it would overlap {other.sheet.origin} at cell {col},{row}. "
                    "Give --cell to lay them side by side."
                )


def _keeping_residents(placed: list[Placed], owners: Mapping[Cell, str]) -> list[Placed]:
    """New heights on another region's cell update that region, which keeps its name and all that it holds."""
    moving = {name for sheet in placed for name in sheet.names.values()}
    residents = {cell: name for cell, name in owners.items() if name not in moving}
    return [
        sheet._replace(names={cell: residents.get(cell, name) for cell, name in sheet.names.items()})
        for sheet in placed
    ]
