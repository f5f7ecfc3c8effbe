"""A source's objects, sorted into the cells of their regions, and what the user should know about them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from farshore.baking.objects.strays import MAX_LENGTH, MAX_OVERHANG, Rectangle, find_strays
from farshore.common.wording import counted
from farshore.formats.errors import FormatError
from farshore.formats.objects.object_warnings import MAX_NAMED, ObjectWarning
from farshore.geometry.plants import MAX_GRASS_WIDTH
from farshore.geometry.prims import GRASS, Prim, Vector
from farshore.world.cells import CELL, Block, Cell

MAX_PRIMS = 2_000_000  # in one source; a region usually allows 15,000 to 100,000
MAX_PRIMS_IN_A_CELL = 200_000
_STAND_IN_SIZE = (0.5, 0.5, 0.5)  # metres; a new prim's size

_VAST = f"shows only from near by, because it is wider than its region, or longer than that and {MAX_LENGTH:,.0f} m"
_LOST = f"shows only from near by, because it reaches more than {MAX_OVERHANG:.0f} m outside its region"
_WIDE_GRASS = f"is drawn smaller, because the limit for a patch of grass is {MAX_GRASS_WIDTH:g} m"


@dataclass
class _Counts:
    objects: int = 0
    prims: int = 0
    plants: int = 0


class ObjectCollector:
    """Collects the prims of one source's regions, which are known by keys of the reader's choice."""

    def __init__(self, blocks: Mapping[Hashable, Block]) -> None:
        self._blocks = blocks
        self._prims: dict[Hashable, dict[Cell, list[Prim]]] = {key: defaultdict(list) for key in blocks}
        self._counts = _Counts()
        self._broken: list[str] = []  # each object's name, and the cause
        self._by_fate: dict[str, list[Prim]] = defaultdict(list)

    def add(self, region: Hashable, prims: Sequence[Prim]) -> None:
        """Add one linked set, whose prims are placed from their region's corner."""
        self._counts.objects += 1
        self._counts.prims += len(prims)
        for prim in prims:
            self._counts.plants += prim.plant is not None
            if _is_wide_grass(prim):
                self.report(prim, _WIDE_GRASS)
            self._put_in_cell(region, prim)

    def add_broken(self, region: Hashable, name: str, cause: str, position: Vector | None) -> None:
        """Note an object that cannot be read. If its position is known, a small box stands in for it."""
        if position is None:
            self._broken.append(f"{name!r} is left out: {cause}")
            return
        x, y, z = position
        self._broken.append(f"{name!r} at {x:.0f},{y:.0f},{z:.0f} has a small box as a stand-in: {cause}")
        self._put_in_cell(region, Prim(position, _STAND_IN_SIZE, name=name))

    def report(self, prim: Prim, fate: str) -> None:
        """Note a prim that was left out or reduced. Its fate is a clause that says how and why."""
        self._by_fate[fate].append(prim)

    def prims_of(self, region: Hashable) -> Mapping[Cell, list[Prim]]:
        """Return a region's prims by cell. Cells count from the region's corner, and prims from their cell's."""
        return dict(self._prims[region])

    def notes(self) -> list[str]:
        """Return the lines that the import's summary gives about the objects."""
        counts = self._counts
        notes = []
        if counts.objects:
            plants = f", {counts.plants:,} of them plants" if counts.plants else ""
            notes.append(f"it has {counted(counts.objects, 'object')} of {counted(counts.prims, 'prim')}{plants}")
        if self._broken:
            notes.append(f"{counted(len(self._broken), 'broken object')} could not be read")
            notes += _first_few(self._broken, "broken object")
        for by_fate in (self._by_fate, self._strays()):
            warnings = [ObjectWarning.of(fate, prims).described() for fate, prims in by_fate.items()]
            notes += _first_few(warnings, "fault")
        return notes

    def _put_in_cell(self, region: Hashable, prim: Prim) -> None:
        """Give a prim to the cell of its region that is nearest to its middle."""
        block = self._blocks[region]
        x, y, _ = prim.position
        col = min(max(int(x // CELL), 0), block.cols - 1)
        row = min(max(int(y // CELL), 0), block.rows - 1)
        in_cell = self._prims[region][col, row]
        in_cell.append(_moved(prim, -col, -row))
        if self._counts.prims > MAX_PRIMS:
            raise FormatError(f"with {prim.name!r} it has more than the limit of {MAX_PRIMS:,} prims. Split it.")
        if len(in_cell) > MAX_PRIMS_IN_A_CELL:
            raise FormatError(
                f"with {prim.name!r}, the cell at {col * CELL},{row * CELL} m in its region has more than the "
                f"limit of {MAX_PRIMS_IN_A_CELL:,} prims. Remove some, and save it again."
            )

    def _strays(self) -> dict[str, list[Prim]]:
        """Return the prims that are too large or too far out for an impostor, by their fate."""
        by_fate = defaultdict(list)
        for region, block in self._blocks.items():
            for (col, row), prims in self._prims[region].items():
                edges = Rectangle(-col * CELL, -row * CELL, (block.cols - col) * CELL, (block.rows - row) * CELL)
                strays = find_strays(prims, edges)
                for index in np.flatnonzero(strays.vast | strays.lost):
                    fate = _VAST if strays.vast[index] else _LOST
                    by_fate[fate].append(_moved(prims[index], col, row))
        return by_fate


def _is_wide_grass(prim: Prim) -> bool:
    width, depth, _ = prim.scale
    return prim.plant is not None and prim.plant >= GRASS and max(width, depth) > MAX_GRASS_WIDTH


def _first_few(lines: list[str], noun: str) -> list[str]:
    rest = len(lines) - MAX_NAMED
    if rest <= 0:
        return lines
    return [*lines[:MAX_NAMED], f"and so on, for {counted(rest, f'more {noun}')}"]


def _moved(prim: Prim, cols: int, rows: int) -> Prim:
    x, y, z = prim.position
    return replace(prim, position=(x + cols * CELL, y + rows * CELL, z))
