"""Finding and repairing damage in a cached world, while reading only the files that have changed."""

import hashlib
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from farshore.common.errors import FarshoreError
from farshore.common.files import replacing
from farshore.world.checking import CLOCK_TICK, damaged_among, derived_assets, is_index_whole
from farshore.world.store import ASSET_ID
from farshore.world.world import INDEX, UnwritableError, World

_TRUSTED_FOR = 30 * 24 * 3600 * 10**9  # nanoseconds; a failing disk changes bytes and leaves the times alone

log = logging.getLogger(__name__)


class _LastCheck(msgspec.Struct):
    listing: str = ""  # a digest of every file's name, size and times
    checked_at: int = 0  # Unix time in nanoseconds
    read_whole_at: int = 0


def repair(folder: Path) -> bool:
    """Leave any lost derived asset for the next bake to rebuild. Return False if the world must be made again."""
    now = time.time_ns() - CLOCK_TICK
    last = _last_check(folder)
    if not 0 <= time.time_ns() - last.read_whole_at < _TRUSTED_FOR:
        last = _LastCheck(read_whole_at=now)
    files = _files_of(folder)
    listing = _digest_of(files)
    if listing == last.listing:
        return True
    changed = {name for name, facts in files.items() if max(facts.st_mtime_ns, facts.st_ctime_ns) >= last.checked_at}
    try:
        with World(folder) as world:
            if INDEX in changed and not is_index_whole(world):
                return False
            sources = world.source_assets()
            if sources - world.sources.names() or damaged_among(world.sources, sources & changed):
                return False
            _repair_derived(world, changed)
    except UnwritableError:  # A bake is under way, and rebuilds what is lost.
        return True
    except (FarshoreError, OSError):
        return False
    _save(folder, _LastCheck(listing, now, last.read_whole_at))
    return True


def trust(folder: Path) -> None:
    """Note that a world has just been made, so that it need not be read back."""
    now = time.time_ns() - CLOCK_TICK
    _save(folder, _LastCheck(_digest_of(_files_of(folder)), now, now))


def distrust(folder: Path) -> None:
    """Have the next `repair` read all of this world."""
    _check_file(folder).unlink(missing_ok=True)


def _repair_derived(world: World, changed: set[str]) -> None:
    drawn = derived_assets(world)
    present = set(filter(ASSET_ID.fullmatch, world.derived.names()))
    damaged = damaged_among(world.derived, present & changed)
    if damaged or (drawn - present and world.properties.bakes):
        with world.writing():
            log.info("Part of the cached world in %s was damaged, and will be baked again.", world.folder)
            world.derived.remove(damaged)
            world.set_properties(baked=0, bakes=0)  # With no bake to fall back on, viewers wait for the next.


def _files_of(folder: Path) -> dict[str, os.stat_result]:
    """Return the size and times of the index and of each asset, by file name."""
    files = {}
    with suppress(OSError):
        files[INDEX] = (folder / INDEX).stat()
    for subfolder in filter(Path.is_dir, folder.glob("assets/*/??")):
        for entry in list(os.scandir(subfolder)):
            with suppress(FileNotFoundError):  # A bake may be removing it.
                files[entry.name] = entry.stat(follow_symlinks=False)
    return files


def _digest_of(files: dict[str, os.stat_result]) -> str:
    listing = sorted((name, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns) for name, facts in files.items())
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


def _check_file(folder: Path) -> Path:
    """Return the record of the last check. It lies beside the world, so that opening writes nothing into that."""
    return folder.with_name(f"{folder.name}.checked")


def _last_check(folder: Path) -> _LastCheck:
    try:
        return msgspec.json.decode(_check_file(folder).read_bytes(), type=_LastCheck)
    except (OSError, ValueError, msgspec.DecodeError):
        return _LastCheck()


def _save(folder: Path, check: _LastCheck) -> None:
    # On a full disk the world is still good, and is only checked again.
    with suppress(OSError), replacing(_check_file(folder)) as partial:
        partial.write_bytes(msgspec.json.encode(check))
