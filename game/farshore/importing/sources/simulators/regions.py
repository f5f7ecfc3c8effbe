"""A source for each region of some servers, which is read only if its rows have changed."""

import hashlib
import tempfile
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.wording import listed
from farshore.formats.errors import reading
from farshore.formats.grid import REGION_METRES
from farshore.formats.opensim.databases import Database, SqliteFile
from farshore.formats.opensim.region_store import RegionStore, index_by_region
from farshore.importing.kinds import Request
from farshore.importing.source import Source, SourceRegion, fingerprint_of, places_source, with_reader_version
from farshore.importing.sources.simulators.assets import AssetSupplier, asset_stores
from farshore.importing.sources.simulators.reading import region_source
from farshore.importing.sources.simulators.servers import Server
from farshore.world.cells import Block, Cell

_READER_VERSION = 1  # Raise it when more is read of a database, so that --replace reads unchanged regions again.


class _Listed(NamedTuple):
    region: SourceRegion
    server: Server  # the one that lists it


class _Stored(NamedTuple):
    """A database that is ready to be read, and the UUIDs of the regions that it holds."""

    database: Database
    regions: set[str]


def sources_of(servers: Sequence[Server], request: Request) -> list[Source]:
    """Return a source for each region that a database holds, and one for each list with the rest of its regions."""
    _check_lists(servers)
    regions = _merged_lists(servers)
    stores = asset_stores(servers, request.options.assets)
    databases = dict.fromkeys(server.database for server in servers if server.database)
    stored = {database: _prepared(database, request) for database in track(databases, "Opening", len(databases))}

    by_database: dict[Database, list[_Listed]] = defaultdict(list)
    for entry in regions.values():
        own_first = [stored[entry.server.database]] if entry.server.database else []
        holder = next((one for one in (*own_first, *stored.values()) if entry.region.uuid in one.regions), None)
        if holder:
            by_database[holder.database].append(entry)
    if not by_database:
        raise FarshoreError(
            f"{listed(databases)}: holds no terrain or prims of {listed(regions)}. Name the folders of the simulators "
            "that run them, or their database with --database."
        )

    taken = {cell for entry in regions.values() for cell in entry.region.block.cells()}
    made = (source for database, own in by_database.items() for source in _sources_in(database, own, taken, request))
    sources = list(track(made, "Looking for changes", sum(map(len, by_database.values()))))
    sources[0].supply = AssetSupplier(stores, request.notes)
    return sources + _sources_of_lists(servers, regions, {source.regions[0].name for source in sources})


def _merged_lists(servers: Sequence[Server]) -> dict[str, _Listed]:
    """Return every listed region by its name. Robust's table may be out of date, so a simulator's own files win."""
    merged: dict[str, _Listed] = {}
    uuids = set()
    for server in sorted(servers, key=lambda server: server.is_robust):
        for listing, regions in server.lists:
            for name, col, row, cols, rows, uuid in regions:
                if server.is_robust and (name in merged or uuid in uuids):
                    continue
                region = SourceRegion(name, Block(col, row, cols, rows), layout=listing.path, uuid=uuid)
                first = merged.setdefault(name, _Listed(region, server)).region
                if first.block != region.block:
                    raise FarshoreError(
                        f"{listing.path}: {first.layout} gives {name!r} another place or size. Remove one of them."
                    )
                uuids.add(uuid)
    return merged


def _check_lists(servers: Sequence[Server]) -> None:
    """Refuse a simulator whose regions nothing lists. Robust's table is empty while no region runs."""
    if any(server.is_robust and server.lists for server in servers):
        return
    for server in [server for server in servers if not server.is_robust] or servers:
        if not server.lists:
            raise FarshoreError(
                f"{server.origin}: no region is listed there, and their rows do not say where they lie. Name a "
                "Regions.ini together with --database, or Robust's folder too while the regions run."
            )


def _prepared(database: Database, request: Request) -> _Stored:
    if isinstance(database, SqliteFile):
        folder = request.resources.enter_context(tempfile.TemporaryDirectory(prefix="farshore-"))
        database = database.copy_into(Path(folder, "regions.db"))
        index_by_region(database)
    with reading(database), database.session() as session:
        return _Stored(database, RegionStore(session).held_regions())


def _sources_in(database: Database, regions: Sequence[_Listed], taken: set[Cell], request: Request) -> Iterator[Source]:
    options_digest = fingerprint_of([], request.options)
    with database.session() as session:
        store = RegionStore(session)
        for region, server in regions:
            assert region.uuid
            origin = f"{server.origin} ({region.name})"
            with reading(origin):
                block = _true_block(region.block, store.terrain_size(region.uuid), taken)
            source = region_source(origin, database, region._replace(block=block), store.prim_count(region.uuid))
            if block != region.block:
                source.notes.append("it has the size of its terrain, which is larger than the size that is listed")
            digest = hashlib.sha256(f"{options_digest} {store.checksum(region.uuid)}".encode()).hexdigest()
            source.fingerprint = with_reader_version(digest, _READER_VERSION)
            source.saved = time.time()
            yield source


def _true_block(block: Block, terrain_metres: tuple[int, int] | None, taken: set[Cell]) -> Block:
    """Return a region's cells, which grow to the size of its terrain unless other regions lie there."""
    width, depth = terrain_metres or (0, 0)
    grown = block._replace(cols=max(block.cols, width // REGION_METRES), rows=max(block.rows, depth // REGION_METRES))
    new_cells = set(grown.cells()).difference(block.cells())
    if not taken.isdisjoint(new_cells):
        return block
    taken |= new_cells
    return grown


def _sources_of_lists(servers: Sequence[Server], regions: dict[str, _Listed], held: Collection[str]) -> list[Source]:
    """Return a source for each list, with those of its regions that no database holds."""
    remaining = {name: entry.region for name, entry in regions.items() if name not in held}
    sources = []
    for listing, _ in (own for server in servers for own in server.lists):
        without_rows = [remaining.pop(name) for name in listing.names if name in remaining]
        source = places_source(str(listing.path), without_rows, listing)
        source.notes[:] = [f"no database holds {listed([region.name for region in without_rows])}"]
        sources.append(source)
    return sources
