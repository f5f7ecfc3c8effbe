"""What the index keeps so that the next bake need not do again what the last one did.

A job's result lies under the hash that names the job. The notes on each tile lie in the same table, under keys of
another length, and so does the one note on the whole bake. All are bytes, which only the bake can decode.
"""

import struct
from collections.abc import Iterable, Mapping

from farshore.world.cells import Tile
from farshore.world.schema import JobTable
from farshore.world.world import World

KEY_BYTES = 20  # With 160 bits of the hash, no two jobs will ever share a key.

_BAKE_NOTE = b"notes on"
_TILE_NOTE = struct.Struct(">4q")  # the fields of a Tile, which follow that key
_FIELDS = [JobTable.key, JobTable.result]


def read_job_result(world: World, key: bytes) -> bytes | None:
    """Return the result that is kept under a key, if there is one."""
    found = world.sql("SELECT result FROM job WHERE key = ?", key)
    return found[0][0] if found else None


def job_keys(world: World) -> set[bytes]:
    """Return the key of every kept result."""
    return {key for (key,) in world.sql("SELECT key FROM job WHERE length(key) = ?", KEY_BYTES)}


def save_job_results(world: World, results: Mapping[bytes, bytes]) -> None:
    """Keep these results under their keys, in one transaction."""
    world.put_rows(_FIELDS, list(results.items()))


def delete_job_results(world: World, keys: Iterable[bytes]) -> None:
    """Drop the results with these keys, in one transaction."""
    world.delete_rows([JobTable.key], ((key,) for key in keys))


def read_bake_note(world: World) -> bytes | None:
    """Return the note on the last bake as a whole, if it left one."""
    return read_job_result(world, _BAKE_NOTE)


def read_tile_notes(world: World) -> dict[Tile, bytes]:
    """Return the last bake's note on each tile."""
    rows = world.sql("SELECT key, result FROM job WHERE key > ? AND key < ?", _BAKE_NOTE, _BAKE_NOTE + b"\xff")
    return {Tile(*_TILE_NOTE.unpack_from(key, len(_BAKE_NOTE))): note for key, note in rows}


def save_notes(world: World, bake_note: bytes, tile_notes: Mapping[Tile, bytes], outdated: Iterable[Tile]) -> None:
    """Drop the notes on the `outdated` tiles, and keep the new ones. Call this within a transaction."""
    delete_job_results(world, map(_key_of_tile, outdated))
    save_job_results(world, {_key_of_tile(tile): note for tile, note in tile_notes.items()} | {_BAKE_NOTE: bake_note})


def delete_notes(world: World) -> None:
    """Drop every note, so that the next bake plans all of the world."""
    world.sql("DELETE FROM job WHERE key >= ? AND key < ?", _BAKE_NOTE, _BAKE_NOTE + b"\xff")


def _key_of_tile(tile: Tile) -> bytes:
    return _BAKE_NOTE + _TILE_NOTE.pack(*tile)
