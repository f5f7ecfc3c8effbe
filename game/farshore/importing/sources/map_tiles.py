"""Files of map tiles as a source of pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.wording import counted, listed
from farshore.formats import maptiles
from farshore.formats.errors import FormatError
from farshore.importing.kinds import FileSource, FoundFile, Request, SourceKind
from farshore.importing.source import GRID, Contents, Gives, ImportOptions, Source, SourceRegion, cell_name
from farshore.world.cells import Block, Cell
from farshore.world.store import AssetId, asset_id

_ZOOM_OF_ONE_CELL = 1


class MapTiles(SourceKind):
    """All the tiles of an import are one source. Their names say where they lie."""

    reads = "map tiles"

    def takes_file(self, name: str, named: bool) -> bool:
        return maptiles.tile_place(name) is not None

    def sources(self, files: Sequence[FoundFile], request: Request) -> Iterator[FileSource]:
        first = files[0]
        origin = f"the map tiles in {first.path.parent}"
        paths = [file.path for file in files]
        source = request.attempt(first, partial(tiles_source, origin, paths, request.options))
        if source:
            yield FileSource(first.path, source)


class _TileFile(NamedTuple):
    path: Path
    asset: AssetId


@dataclass
class _SortedTiles:
    """The tiles that show a region, and those that were skipped."""

    kept: dict[Cell, _TileFile] = field(default_factory=dict)
    coarse: int = 0
    plain_water: int = 0
    broken: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        skipped = {
            "of coarser zooms": self.coarse,
            "of plain water": self.plain_water,
            f"that would not decode ({listed(self.broken)})": len(self.broken),
        }
        return [f"skipped {counted(count, 'tile')} {why}" for why, count in skipped.items() if count]


def tiles_source(origin: str, paths: Sequence[Path], options: ImportOptions) -> Source:
    """Return a source with a region for each of these tiles that shows one. `origin` names it in messages."""
    tiles = _sort_tiles(paths, options.area_block)
    notes = tiles.notes()
    if not tiles.kept:
        raise FarshoreError(
            f"{origin}: no map tile shows a region{''.join(f'; {note}' for note in notes)}. "
            "Check the address and --area. Tiles are named like map-1-1000-1000-objects.jpg."
        )
    cells = sorted(tiles.kept)
    regions = [SourceRegion(cell_name(cell), Block(*cell, 1, 1), picture=tiles.kept[cell].asset) for cell in cells]
    contents = [Contents(picture=tiles.kept[cell].path.read_bytes) for cell in cells]
    return Source(origin, regions, lambda _: contents, frame=GRID, gives=Gives.PICTURES, named=False, notes=notes)


def _sort_tiles(paths: Sequence[Path], area: Block | None) -> _SortedTiles:
    tiles = _SortedTiles()
    # Of several copies of a tile, the newest comes last and is kept.
    oldest_first = sorted(paths, key=lambda path: path.stat().st_mtime)
    for path in track(oldest_first, "Reading map tiles", len(paths)):
        zoom, col, row = maptiles.tile_place(path.name) or (0, 0, 0)
        if zoom != _ZOOM_OF_ONE_CELL:
            tiles.coarse += 1
        elif area is None or area.holds((col, row)):
            _sort_tile(path, (col, row), tiles)
    return tiles


def _sort_tile(path: Path, cell: Cell, tiles: _SortedTiles) -> None:
    with path.open("rb") as file:
        content = file.read(maptiles.MAX_BYTES)
    try:
        picture = maptiles.decode_tile(content)
    except FormatError:
        tiles.broken.append(path.name)
        return
    if maptiles.is_no_region(picture):
        tiles.plain_water += 1
    else:
        tiles.kept[cell] = _TileFile(path, asset_id(content))
