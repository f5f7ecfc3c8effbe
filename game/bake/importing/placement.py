"""Where the sources' regions go on the grid, and what they would overwrite. Nothing here writes."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from game.bake.importing.source import GRID, MAX_CELLS, Gives, ImportOptions, Source, cell_name
from game.errors import FarshoreError
from game.wording import free_name, listed
from game.world.cells import GRID_CELLS, Block, Cell
from game.world.ledger import Ledger

_CELL_SUFFIX = re.compile(r" \d+,\d+$")


class Change(NamedTuple):
    source: Source
    tract: int
    name: str  # of the region that gets it
    block: Block  # the cells that it fills
    action: Literal["new", "updated", "unchanged"] = "new"
    whole: bool = True  # whether the block becomes the region's extent, and is not just a part of it
    displaced: tuple[str, ...] = ()  # regions that it swallows


def place(sources: Sequence[Source], ledger: Ledger, options: ImportOptions) -> list[Change]:
    """Map tiles come last, since they join whichever region is there."""
    for source in sources:
        if sum(math.prod(tract.block[2:]) for tract in source.tracts) > MAX_CELLS:
            raise FarshoreError(f"{source.origin}: it has more than the limit of {MAX_CELLS:,} cells. Split it.")
    wishes = list(_wishes(sources, ledger, options))
    moving = {wish.name for wish in wishes if wish.source.gives is not Gives.PICTURES}
    residents = {
        cell: name for name, deed in ledger.regions.items() if name not in moving for cell in deed.block.cells()
    }
    changes = [_settled(w, ledger, residents, options.replace) for w in wishes if w.source.gives is not Gives.PICTURES]
    owners = _owners_after(changes, ledger)
    pictures = [wish for wish in wishes if wish.source.gives is Gives.PICTURES]
    return changes + list(_draped(pictures, owners, ledger, options.replace))


def left_behind(changes: Sequence[Change], ledger: Ledger) -> list[str]:
    """Notes on the cells of a terrain file that a smaller version of it does not cover."""
    names = {change.name for change in changes}
    stems = {_CELL_SUFFIX.sub("", c.name) for c in changes if c.action == "updated" and c.source.gives is Gives.HEIGHTS}
    stale = [name for name in ledger.regions if name not in names and _CELL_SUFFIX.sub("", name) in stems]
    return [f"an earlier, larger version left {listed(stale)}; `farshore region remove` takes them away"] * bool(stale)


def _wishes(sources: Sequence[Source], ledger: Ledger, options: ImportOptions) -> Iterator[Change]:
    """Sources with no place of their own go side by side, eastward."""
    frames: dict[Hashable, list[Change]] = defaultdict(list, {GRID: []})
    for source in sources:
        frames[source.frame] += (Change(source, number, *tract[:2]) for number, tract in enumerate(source.tracts))
    blocks = [deed.block for deed in ledger.regions.values()]
    imported = {(deed.block, deed.fingerprint): name for name, deed in ledger.regions.items() if deed.fingerprint}
    corner, taken = options.cell, set[str]()
    # Given a place, the same file again is a second copy; without one it is a repeated import.
    copies = ledger.regions if options.cell and not options.replace else {}
    renamed = {deed.first_name: name for name, deed in ledger.regions.items() if deed.first_name not in ledger.regions}
    for frame, wishes in frames.items():
        if not wishes:
            continue
        wishes = wishes if copies else [wish._replace(name=renamed.get(wish.name, wish.name)) for wish in wishes]
        wishes = [wish._replace(name=_free_name(wish, taken, copies, ledger)) for wish in wishes]
        namesakes = {w.name: ledger.regions[w.name].block for w in wishes if w.name in ledger.regions}
        stays = frame != GRID and options.cell is None
        west, south, cols, _ = Block.union([wish.block for wish in wishes])
        if stays and namesakes:
            first = next(wish for wish in wishes if wish.name in namesakes)
            shift = namesakes[first.name].col - first.block.col, namesakes[first.name].row - first.block.row
        elif frame == GRID and not (options.cell and sources[0].frame == GRID):
            shift = 0, 0
        else:
            col, row = corner or _east_of(blocks)
            shift, corner = (col - west, row - south), (col + cols, row)
        for wish in wishes:
            block = wish.block.moved(shift)
            if stays and wish.name in namesakes:
                block = Block(*namesakes[wish.name][:2], *block[2:])
            if min(block[:2]) < 0 or max(block.col + block.cols, block.row + block.rows) > GRID_CELLS:
                raise FarshoreError(
                    f"{wish.source.origin}: it would leave the grid, cells 0 to {GRID_CELLS - 1}. Change its place."
                )
            blocks.append(block)
            wish = wish._replace(
                name=imported.get((block, wish.source.fingerprint), wish.name) if copies else wish.name
            )
            yield wish._replace(block=block)


def _east_of(blocks: Collection[Block]) -> Cell:
    """Beside the easternmost land, so that the new land joins its group."""
    return max(((b.col + b.cols, b.row) for b in blocks), key=lambda cell: (cell[0], -cell[1]), default=(0, 0))


def _free_name(wish: Change, taken: set[str], copies: Collection[str], ledger: Ledger) -> str:
    if wish.source.gives is Gives.PICTURES:
        return wish.name
    if not wish.source.named and wish.name not in ledger.regions:  # it may have had one cell before, or several
        former = wish.name.removesuffix(" 0,0") if wish.name.endswith(" 0,0") else f"{wish.name} 0,0"
        wish = wish._replace(name=former) if former in ledger.regions else wish
    name = free_name(wish.name, lambda name: name in taken or (name in copies and ledger.has_heights(name)))
    taken.add(name)
    return name


def _settled(wish: Change, ledger: Ledger, residents: dict[Cell, str], replace: bool) -> Change:
    source, old = wish.source, ledger.regions.get(wish.name)
    in_place = old is not None and old.block == wish.block
    if old and in_place and (source.gives is Gives.PLACES or old.fingerprint == source.fingerprint != ""):
        return wish._replace(action="unchanged")
    if ledger.has_heights(wish.name) and not replace:
        raise FarshoreError(
            f"{source.origin}: the world already has a region named {wish.name!r}. "
            "Use --replace to update it, or --cell to add a copy elsewhere."
        )
    if old and in_place and not source.insists and (old.saved or 0) > (source.saved or math.inf):
        source.notes.append(f"the world's {wish.name!r} was saved later, and stays; name this file to go back to it")
        return wish._replace(action="unchanged")
    others = {residents[cell]: cell for cell in wish.block.cells() if cell in residents}
    for other, (col, row) in others.items():
        if ledger.plots[col, row].heights and (not replace or source.gives is Gives.PLACES):
            remedy = "Use --replace to overwrite them, or" if source.gives is Gives.HEIGHTS else "Give it"
            raise FarshoreError(
                f"{source.origin}: cell {col},{row} already holds the heights of {other!r}. {remedy} another place."
            )
        if not source.named and other != cell_name((col, row)):
            return wish._replace(name=other, action="updated", whole=False)
        if Block.union([wish.block, ledger.regions[other].block]) != wish.block:
            raise FarshoreError(
                f"{source.origin}: {wish.name!r} would cover a part of {other!r}. Give it another place."
            )
    return wish._replace(action="updated" if old else "new", displaced=tuple(others))


def _owners_after(changes: Sequence[Change], ledger: Ledger) -> dict[Cell, str]:
    leaving = {name for change in changes if change.whole for name in (change.name, *change.displaced)}
    owners = {cell: name for name, deed in ledger.regions.items() if name not in leaving for cell in deed.block.cells()}
    filled: set[Cell] = set()
    for change in changes:
        for col, row in change.block.cells():
            if owners.setdefault((col, row), change.name) != change.name or (col, row) in filled:
                raise FarshoreError(
                    f"{change.source.origin}: {change.name!r} would overlap {owners[col, row]!r} at cell {col},{row}. "
                    "Correct their places, or give --cell to lay them side by side."
                )
            filled.add((col, row))
    return owners


def _draped(wishes: Sequence[Change], owners: dict[Cell, str], ledger: Ledger, replace: bool) -> Iterator[Change]:
    names = set(owners.values())
    for cell, wish in {(wish.block.col, wish.block.row): wish for wish in wishes}.items():
        pictured = cell in ledger.plots and ledger.plots[cell].picture
        if not replace and cell in owners and pictured == wish.source.tracts[wish.tract].picture:
            yield wish._replace(name=owners[cell], action="unchanged", whole=False)
        elif pictured and not replace:
            raise FarshoreError(
                f"{wish.source.origin}: cell {cell_name(cell)} already has a map tile. Use --replace to overwrite it."
            )
        elif cell in owners:
            yield wish._replace(name=owners[cell], action="updated", whole=False)
        else:
            yield wish._replace(name=free_name(cell_name(cell), names.__contains__))
