"""An archive's objects, sorted into the cells of their regions, and what the user should know about them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from farshore.baking.objects.strays import MAX_LENGTH, MAX_OVERHANG, Rectangle, find_strays
from farshore.common.wording import counted
from farshore.formats.errors import FormatError
from farshore.formats.objects.object_warnings import MOST_NAMED, ObjectWarning
from farshore.formats.objects.scene_xml import LONGEST_NAME, read_object
from farshore.geometry.plants import WIDEST_GRASS
from farshore.geometry.prims import GRASS, Prim
from farshore.world.cells import CELL, Cell

MAX_PRIMS = 2_000_000  # in one archive; a region usually allows 15,000 to 100,000
MAX_PRIMS_IN_A_CELL = 200_000
_STAND_IN_SIZE = (0.5, 0.5, 0.5)  # metres; a new prim's size
_ENTRY_NAME = re.compile(r"(?:.*?objects/)?(?P<name>.*)_(?P<x>-?\d{1,5})-(?P<y>-?\d{1,5})-(?P<z>-?\d{1,5})__")

_VAST = f"shows only from near by, because it is wider than its region, or longer than that and {MAX_LENGTH:,.0f} m"
_LOST = f"shows only from near by, because it reaches more than {MAX_OVERHANG:.0f} m outside its region"
_WIDE_GRASS = f"is drawn smaller, because the limit for a patch of grass is {WIDEST_GRASS:g} m"


@dataclass
class _Region:
    cols: int
    rows: int
    prims: dict[Cell, list[Prim]] = field(default_factory=lambda: defaultdict(list))  # from their cell's corner


class ObjectCollector:
    """Collects the objects of one archive."""

    def __init__(self) -> None:
        self._regions: dict[Hashable, _Region] = {}
        self._tally = Counter[str]()
        self._broken: list[str] = []  # each object's name, and the cause
        self._reduced: dict[str, list[Prim]] = defaultdict(list)  # by their fate; from their region's corner

    def add(self, entry_name: str, content: bytes, region_key: Hashable, cols: int, rows: int) -> None:
        """Read one linked set of a region of `cols` by `rows` cells. Each prim goes to the cell nearest its middle."""
        region = self._regions.setdefault(region_key, _Region(cols, rows))
        for prim in self._read(entry_name, content):
            x, y, _ = prim.position
            col = min(max(int(x // CELL), 0), cols - 1)
            row = min(max(int(y // CELL), 0), rows - 1)
            in_cell = region.prims[col, row]
            in_cell.append(_moved(prim, -col, -row))
            if self._tally["prim"] > MAX_PRIMS:
                raise FormatError(f"with {prim.name!r} it has more than the limit of {MAX_PRIMS:,} prims. Split it.")
            if len(in_cell) > MAX_PRIMS_IN_A_CELL:
                raise FormatError(
                    f"with {prim.name!r}, the cell at {col * CELL},{row * CELL} m in its region has more than the "
                    f"limit of {MAX_PRIMS_IN_A_CELL:,} prims. Remove some, and save it again."
                )

    def prims_of(self, region_key: Hashable) -> Mapping[Cell, list[Prim]]:
        """Return a region's prims by cell. Cells count from the region's corner, and prims from their cell's."""
        return dict(self._regions[region_key].prims) if region_key in self._regions else {}

    def notes(self) -> list[str]:
        """Return the lines that the import's summary gives about the objects."""
        tally, notes = self._tally, []
        if tally["object"]:
            plants = f", {tally['plant']:,} of them plants" if tally["plant"] else ""
            notes.append(f"it has {counted(tally['object'], 'object')} of {counted(tally['prim'], 'prim')}{plants}")
        if self._broken:
            notes.append(f"{counted(len(self._broken), 'broken object')} could not be read")
            notes += _first_few(self._broken, "broken object")
        if tally["pbr"]:
            notes.append(f"PBR materials are not read, so {counted(tally['pbr'], 'prim')} kept the textures under them")
        for by_fate in (self._reduced, self._strays()):
            notes += _first_few([ObjectWarning.of(*pair).described() for pair in by_fate.items()], "fault")
        return notes

    def _read(self, entry_name: str, content: bytes) -> list[Prim]:
        try:
            prims = read_object(content, lambda prim, fate: self._reduced[fate].append(prim))
        except FormatError as error:
            return self._stand_in(entry_name, str(error).removesuffix("."))
        self._tally.update(object=1, prim=len(prims), pbr=sum(prim.pbr for prim in prims))
        self._tally["plant"] += sum(prim.plant is not None for prim in prims)
        for prim in prims:
            if prim.plant is not None and prim.plant >= GRASS and max(prim.scale[:2]) > WIDEST_GRASS:
                self._reduced[_WIDE_GRASS].append(prim)
        return prims

    def _stand_in(self, entry_name: str, cause: str) -> list[Prim]:
        """Note a broken object, and return a small box for it if the name of its file says where it stood."""
        if not (found := _ENTRY_NAME.match(entry_name)):
            self._broken.append(f"{entry_name[: 2 * LONGEST_NAME]!r} is left out: {cause}")
            return []
        name = found["name"][:LONGEST_NAME]
        x, y, z = (float(found[axis]) for axis in "xyz")
        self._broken.append(f"{name!r} at {x:.0f},{y:.0f},{z:.0f} has a small box as a stand-in: {cause}")
        return [Prim((x, y, z), _STAND_IN_SIZE, name=name)]

    def _strays(self) -> dict[str, list[Prim]]:
        by_fate = defaultdict(list)
        for region in self._regions.values():
            for (col, row), prims in region.prims.items():
                edges = Rectangle(-col * CELL, -row * CELL, (region.cols - col) * CELL, (region.rows - row) * CELL)
                strays = find_strays(prims, edges)
                for number in np.flatnonzero(strays.vast | strays.lost):
                    by_fate[_VAST if strays.vast[number] else _LOST].append(_moved(prims[number], col, row))
        return by_fate


def _first_few(lines: list[str], noun: str) -> list[str]:
    rest = len(lines) - MOST_NAMED
    return lines[:MOST_NAMED] + ([f"and so on, for {counted(rest, f'more {noun}')}"] if rest > 0 else [])


def _moved(prim: Prim, cols: int, rows: int) -> Prim:
    x, y, z = prim.position
    return replace(prim, position=(x + cols * CELL, y + rows * CELL, z))
