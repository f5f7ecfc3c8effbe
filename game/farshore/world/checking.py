"""Finding damage in a world."""

import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from peewee import chunked

from farshore.common.files import replacing
from farshore.common.progress import track
from farshore.common.wording import counted, listed
from farshore.world.snapshot import Snapshot
from farshore.world.store import ASSET_ID, Store
from farshore.world.world import World

_CLOCK_TICK = 50_000_000  # nanoseconds by which a file's time may lag


def faults_of(world: World) -> Iterator[str]:
    """Each with its remedy. This reads every asset, and writes nothing."""
    complaints = [row[0] for row in world.sql("PRAGMA integrity_check") if row != ("ok",)]
    complaints += [f"{row[0]} names a lost {row[2]}" for row in world.sql("PRAGMA foreign_key_check")]
    if complaints:
        yield f"The index is damaged ({listed(complaints)}). Restore it from a backup, or import into a new world."
        return
    if lost := _damaged(world.sources, world.source_assets()):
        snapshot = Snapshot.of(world)
        hurt = {cell.region for cell in snapshot.cell_rows.values() if not lost.isdisjoint(cell.assets())}
        names = [name for name, region_row in snapshot.regions.items() if region_row.id in hurt]
        names += [name for name, retired in snapshot.retired.items() if not lost.isdisjoint(retired.assets())]
        yield (
            f"{counted(len(lost), 'source asset')} missing or damaged: {listed(sorted(lost))}. "
            f"Import {listed(names) or 'the archive or model that held them'} again with --replace."
        )
    rows = (row for table in ("baked_cell", "impostor") for row in world.sql(f"SELECT * FROM {table}"))
    if lost := _damaged(world.derived, {asset for row in rows for asset in ASSET_ID.findall(str(row))}):
        yield f"{counted(len(lost), 'derived asset')} lost or damaged: {listed(sorted(lost))}. {world.derived.remedy}"


def damaged_sources(world: World) -> set[str]:
    wanted, recent = world.source_assets(), world.sources.changed_since(_verified_at(world.sources))
    damaged = (wanted - world.sources.names()) | _damaged(world.sources, wanted.intersection(recent))
    if not damaged:
        _mark_verified(world.sources)
    return damaged


@contextmanager
def without_damage(world: World, thorough: bool) -> Iterator[None]:
    """Around a bake. Only files that have changed since the last one are read, unless it is to be thorough."""
    store = world.derived
    store.remove(_damaged(store, store.changed_since(0 if thorough else _verified_at(store))))
    yield
    _mark_verified(store)


def _damaged(store: Store, names: Collection[str]) -> set[str]:
    def among(some: list[str]) -> list[str]:
        return [name for name in some if not store.is_whole(name)]

    batches, pool = list(chunked(sorted(names), 200)), ThreadPoolExecutor(2)
    try:
        return {name for found in track(pool.map(among, batches), "Verifying", len(batches)) for name in found}
    finally:
        pool.shutdown(cancel_futures=True)


def _stamp(store: Store) -> Path:
    return store.folder.parent.with_name(f"{store.folder.name}.verified")


def _verified_at(store: Store) -> int:
    text = _stamp(store).read_bytes() if _stamp(store).is_file() else b""
    return int(text) if text.isdigit() else 0


def _mark_verified(store: Store) -> None:
    with replacing(_stamp(store)) as partial:
        partial.write_text(str(time.time_ns() - _CLOCK_TICK))
