"""Finding damage in a world."""

import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import msgspec
from peewee import chunked

from farshore.common.files import replacing
from farshore.common.progress import track
from farshore.common.wording import counted, listed
from farshore.world.schema import TABLES, JobTable
from farshore.world.snapshot import Snapshot
from farshore.world.store import ASSET_ID, AssetId, Store
from farshore.world.world import World

CLOCK_TICK = 50_000_000  # nanoseconds by which a file's time may lag behind the clock
_ASSETS_IN_A_BATCH = 200  # One small file is too little work to hand to a thread.
_THREADS = 2  # One hashes while the other waits for the disk.


def faults_of(world: World) -> Iterator[str]:
    """Yield a message for each kind of damage, with its remedy. This reads every asset, and writes nothing."""
    complaints = _integrity_complaints(world)
    complaints += [f"{table} names a lost {parent}" for table, _, parent, _ in world.sql("PRAGMA foreign_key_check")]
    if complaints:
        yield f"The index is damaged ({listed(complaints)}). Restore it from a backup, or import into a new world."
        return
    lost = damaged_among(world.sources, world.source_assets())
    if lost:
        regions = listed(_regions_that_use(Snapshot.of(world), lost))
        yield (
            f"{counted(len(lost), 'source asset')} missing or damaged: {listed(sorted(lost))}. "
            f"Import {regions or 'the archive or model that held them'} again with --replace."
        )
    lost = damaged_among(world.derived, derived_assets(world))
    if lost:
        yield f"{counted(len(lost), 'derived asset')} lost or damaged: {listed(sorted(lost))}. {world.derived.remedy}"


def is_index_whole(world: World) -> bool:
    """Return whether SQLite finds the index sound. A value in it that cannot be decoded raises an error."""
    for table in TABLES:
        world.rows(table.select())
    with world.reading():
        for (result,) in world.rows(JobTable.select(JobTable.result)):
            msgspec.msgpack.decode(result)
    return not _integrity_complaints(world)


def derived_assets(world: World) -> set[AssetId]:
    """Return every derived asset that the index names, at whatever depth of its JSON."""
    rows = [*world.sql("SELECT * FROM baked_cell"), *world.sql("SELECT * FROM impostor")]
    return {asset for row in rows for asset in ASSET_ID.findall(str(row))}


def damaged_sources(world: World) -> set[AssetId]:
    """Return the source assets that are lost or damaged. Only files that changed since the last search are read."""
    wanted = world.source_assets()
    changed = wanted.intersection(world.sources.changed_since(_verified_at(world.sources)))
    damaged = (wanted - world.sources.names()) | damaged_among(world.sources, changed)
    if not damaged:
        _mark_verified(world.sources)
    return damaged


@contextmanager
def without_damage(world: World, thorough: bool) -> Iterator[set[str]]:
    """Delete the damaged derived assets, so that the bake within the block makes them again, and yield their names.

    Only files that have changed since the last search are read, unless the search is to be `thorough`.
    """
    store = world.derived
    since = 0 if thorough else _verified_at(store)
    damaged = damaged_among(store, store.changed_since(since))
    store.remove(damaged)
    yield damaged
    _mark_verified(store)


def damaged_among(store: Store, assets: Collection[AssetId]) -> set[AssetId]:
    """Read these assets, and return the ones that are missing or do not match their names."""

    def damaged_in(batch: list[AssetId]) -> list[AssetId]:
        return [asset for asset in batch if not store.is_whole(asset)]

    batches = list(chunked(sorted(assets), _ASSETS_IN_A_BATCH))
    pool = ThreadPoolExecutor(_THREADS)
    try:
        found = track(pool.map(damaged_in, batches), "Verifying", len(batches))
        return {asset for damaged in found for asset in damaged}
    finally:
        pool.shutdown(cancel_futures=True)


def _integrity_complaints(world: World) -> list[str]:
    return [complaint for (complaint,) in world.sql("PRAGMA integrity_check") if complaint != "ok"]


def _regions_that_use(snapshot: Snapshot, assets: set[AssetId]) -> list[str]:
    ids = {cell.region for cell in snapshot.cell_rows.values() if not assets.isdisjoint(cell.assets())}
    names = [name for name, region in snapshot.regions.items() if region.id in ids]
    return names + [name for name, retired in snapshot.retired.items() if not assets.isdisjoint(retired.assets())]


def _verified_file(store: Store) -> Path:
    return store.folder.parent.with_name(f"{store.folder.name}.verified")


def _verified_at(store: Store) -> int:
    """Return the Unix time, in nanoseconds, at which the store was last found whole, or 0."""
    file = _verified_file(store)
    text = file.read_bytes() if file.is_file() else b""
    return int(text) if text.isdigit() else 0


def _mark_verified(store: Store) -> None:
    with replacing(_verified_file(store)) as partial:
        partial.write_text(str(time.time_ns() - CLOCK_TICK))
