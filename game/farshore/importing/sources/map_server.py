"""A grid's map server as a source of pictures."""

import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.resources import cache_folder
from farshore.common.wording import counted, listed
from farshore.importing.kinds import AddressKind, Request
from farshore.importing.source import MAX_CELLS, Source
from farshore.importing.sources.map_tiles import tiles_source

_RESUMES_WITHIN = 24 * 3600  # seconds; after that, the map may have changed
_DIGEST_LETTERS = 24


class MapServer(AddressKind):
    """The tiles of --area are fetched into the cache, and then imported as files of tiles are."""

    def takes_address(self, name: str) -> bool:
        return name.lower().startswith(("http://", "https://"))

    def sources(self, address: str, request: Request) -> list[Source]:
        from farshore.formats.map_server import fetch_tiles, public_name  # Its HTTP library is slow to import.

        origin = public_name(address)
        area = request.options.area_block
        if area is None:
            raise FarshoreError(f"{origin}: say which cells to fetch, with --area COL,ROW,COL,ROW.")
        if area.cols * area.rows > MAX_CELLS:
            raise FarshoreError(
                f"--area has {area.cols} x {area.rows} cells, and the limit is {MAX_CELLS:,}. Split it."
            )

        folder = request.resources.enter_context(_download_folder(address, keep=request.dry_run))
        fetched = fetch_tiles(address, list(area.cells()), folder)
        try:
            source = tiles_source(origin, fetched.paths, request.options)
        except FarshoreError:
            shutil.rmtree(folder)
            raise
        if fetched.absent:
            source.notes.append(f"it has no region in {counted(fetched.absent, 'cell')}")
        if fetched.damaged:
            tiles = counted(len(fetched.damaged), "tile")
            source.notes.append(f"skipped {tiles} that it cannot give whole ({listed(fetched.damaged)})")
        source.rules = "sl" if "secondlife" in origin else None
        return [source]


@contextmanager
def _download_folder(address: str, keep: bool) -> Iterator[Path]:
    """Give a folder for a server's tiles. It outlasts a failure, so that a second try goes on from there."""
    digest = hashlib.sha256(address.encode()).hexdigest()[:_DIGEST_LETTERS]
    folder = cache_folder() / f"tiles-{digest}"
    if folder.exists() and folder.stat().st_mtime < time.time() - _RESUMES_WITHIN:
        shutil.rmtree(folder)
    yield folder
    if not keep:
        shutil.rmtree(folder, ignore_errors=True)
