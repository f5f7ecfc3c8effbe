"""An archive's objects, sorted into the cells of their regions, and what the user should know about them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping

from msgspec.structs import replace

from game.formats.errors import FormatError
from game.formats.objects.prim import Prim
from game.formats.objects.scene_xml import read_object
from game.wording import counted
from game.world.cells import CELL, Cell

MAX_PRIMS = 2_000_000  # in one archive; a region usually allows 15,000 to 100,000
MAX_PRIMS_IN_A_CELL = 200_000
_STAND_IN_SIZE = (0.5, 0.5, 0.5)  # metres; a new prim's size


class ObjectCollector:
    """Collects the objects of one archive."""

    def __init__(self) -> None:
        self._prims: dict[Hashable, dict[Cell, list[Prim]]] = {}
        self._tally = Counter[str]()

    def add(self, entry_name: str, content: bytes, region_key: Hashable, cols: int, rows: int) -> None:
        """Read one linked set of a region of `cols` by `rows` cells. It stays whole, in the cell of its root."""
        prims = self._read(entry_name, content)
        if not prims:
            return
        x, y, _ = prims[0].position
        col = min(max(int(x // CELL), 0), cols - 1)
        row = min(max(int(y // CELL), 0), rows - 1)
        in_cell = self._prims.setdefault(region_key, defaultdict(list))[col, row]
        in_cell += (_from_corner(prim, col, row) for prim in prims)
        if self._tally["prim"] > MAX_PRIMS or len(in_cell) > MAX_PRIMS_IN_A_CELL:
            raise FormatError(f"it has more prims than the limit: {MAX_PRIMS:,}, or {MAX_PRIMS_IN_A_CELL:,} in a cell.")

    def prims_of(self, region_key: Hashable) -> Mapping[Cell, list[Prim]]:
        """Return a region's prims by cell. Cells count from the region's corner, and prims from their cell's."""
        return dict(self._prims.get(region_key, {}))

    def notes(self) -> list[str]:
        """Return the lines that the import's summary gives about the objects."""
        tally = self._tally
        plants = f", {tally['plant']:,} of them plants" if tally["plant"] else ""
        notes = {
            "object": f"it has {counted(tally['object'], 'object')} of {counted(tally['prim'], 'prim')}{plants}",
            "broken": f"{counted(tally['broken'], 'broken object')} got a small box as a stand-in",
            "pbr": f"PBR materials are not read, so {counted(tally['pbr'], 'prim')} kept the textures under them",
        }
        return [note for kind, note in notes.items() if tally[kind]]

    def _read(self, entry_name: str, content: bytes) -> list[Prim]:
        try:
            prims = read_object(content)
        except FormatError:
            self._tally["broken"] += 1
            place = re.search(r"_(-?\d{1,5})-(-?\d{1,5})-(-?\d{1,5})__", entry_name)
            return [Prim((float(place[1]), float(place[2]), float(place[3])), _STAND_IN_SIZE)] if place else []
        self._tally.update(object=1, prim=len(prims), pbr=sum(prim.pbr for prim in prims))
        self._tally["plant"] += sum(prim.plant is not None for prim in prims)
        return prims


def _from_corner(prim: Prim, col: int, row: int) -> Prim:
    x, y, z = prim.position
    return replace(prim, position=(x - col * CELL, y - row * CELL, z))
