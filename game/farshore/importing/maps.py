"""Map tiles as a source, from files or from a server."""

import hashlib
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.resources import cache_folder
from farshore.common.wording import counted, listed
from farshore.formats import maptiles
from farshore.formats.errors import FormatError
from farshore.importing.source import GRID, MAX_CELLS, Contents, Gives, ImportOptions, Source, SourceRegion, cell_name
from farshore.world.cells import Block, Cell
from farshore.world.store import asset_id

_RESUMES_WITHIN = 24 * 3600  # seconds


def tiles_source(origin: str, paths: Sequence[Path], options: ImportOptions) -> Source:
    area = _area(options)
    tiles: dict[Cell, tuple[Path, str]] = {}
    coarse, plain, broken = 0, 0, []
    # Of several copies of a tile, the newest is taken.
    for path in track(sorted(paths, key=lambda path: path.stat().st_mtime), "Reading map tiles", len(paths)):
        zoom, col, row = maptiles.tile_place(path.name) or (0, 0, 0)
        if zoom != 1:
            coarse += 1
        elif area is None or area.holds((col, row)):
            try:
                with path.open("rb") as file:
                    is_plain = maptiles.is_no_region(maptiles.decode_tile(content := file.read(maptiles.MAX_BYTES)))
            except FormatError:
                broken.append(path.name)
                continue
            plain += is_plain
            if not is_plain:
                tiles[col, row] = path, asset_id(content)
    skipped = {
        "of coarser zooms": coarse,
        "of plain water": plain,
        f"that would not decode ({listed(broken)})": len(broken),
    }
    notes = [f"skipped {counted(count, 'tile')} {why}" for why, count in skipped.items() if count]
    if not tiles:
        raise FarshoreError(
            f"{origin}: no map tile shows a region{''.join(f'; {note}' for note in notes)}. "
            "Check the address and --area. Tiles are named like map-1-1000-1000-objects.jpg."
        )
    cells = sorted(tiles)
    contents = [Contents(picture=tiles[cell][0].read_bytes) for cell in cells]
    regions = [SourceRegion(cell_name(cell), Block(*cell, 1, 1), tiles[cell][1]) for cell in cells]
    return Source(origin, regions, lambda _: contents, GRID, Gives.PICTURES, named=False, notes=notes)


@contextmanager
def server_source(address: str, options: ImportOptions, keep: bool) -> Iterator[Source]:
    """What was fetched is kept until the import has succeeded, so that a second try goes on from there."""
    from farshore.formats.map_server import fetch_tiles, public_name  # its HTTP library is slow to import

    origin, area = public_name(address), _area(options)
    if area is None:
        raise FarshoreError(f"{origin}: say which cells to fetch, with --area COL,ROW,COL,ROW.")
    if area.cols * area.rows > MAX_CELLS:
        raise FarshoreError(f"--area has {area.cols} x {area.rows} cells, and the limit is {MAX_CELLS:,}. Split it.")
    folder = cache_folder() / f"tiles-{hashlib.sha256(address.encode()).hexdigest()[:24]}"
    if folder.exists() and folder.stat().st_mtime < time.time() - _RESUMES_WITHIN:
        shutil.rmtree(folder)
    fetched = fetch_tiles(address, list(area.cells()), folder)
    try:
        source = tiles_source(origin, fetched.paths, options)
    except FarshoreError:
        shutil.rmtree(folder)
        raise
    if fetched.absent:
        source.notes.append(f"it has no region in {counted(fetched.absent, 'cell')}")
    if damaged := fetched.damaged:
        source.notes.append(f"skipped {counted(len(damaged), 'tile')} that it cannot give whole ({listed(damaged)})")
    source.rules = "sl" if "secondlife" in origin else None
    yield source
    if not keep:
        shutil.rmtree(folder, ignore_errors=True)


def _area(options: ImportOptions) -> Block | None:
    return options.area and Block.around([options.area[:2], options.area[2:]])
