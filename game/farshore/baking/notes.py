"""What a bake notes on each tile, so that the next one plans only the tiles that a change can reach.

Planning a job takes a hundredth of the time that running it does, which is still seconds in a large world. A tile is
either planned afresh, with all its jobs and rows, or kept whole. Here every cell counts as a tile, even in a group
that has no impostors.
"""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import msgspec
from msgspec import Raw, Struct

from farshore.baking.baked_tile import BakedTile
from farshore.baking.runner import Usage
from farshore.baking.versions import bake_version
from farshore.world.cells import Cell, Tile
from farshore.world.job_results import read_bake_note, read_tile_notes
from farshore.world.store import AssetId
from farshore.world.world import World

NO_TILE = Raw(msgspec.msgpack.encode(None))

_TILE_DECODER = msgspec.msgpack.Decoder(BakedTile)


class BakeNote(Struct, frozen=True):
    """The note on a whole bake."""

    settings: int  # as `settings_of` gives them
    jobs: int  # how many results it used
    assets: int  # the `checksum_of` their assets


class TileNote(Struct, array_like=True, gc=False):
    """The note on one tile."""

    jobs: tuple[bytes, ...] = ()  # the keys of its own
    assets: tuple[AssetId, ...] = ()  # that their results name
    baked: Raw = NO_TILE  # its BakedTile before it had walls, which few bakes need to decode
    is_always_planned: bool = False  # What is built up, or tops a pyramid, depends on more than a note holds.
    sources: bytes = b""  # of a cell: a hash of all that its own row and its region's give to its jobs
    steps: tuple[float, float] = (0.0, 0.0)  # of a cell: the metres of those at its east and north borders


def settings_of(world: World) -> int:
    """Return a number for all that bears on every tile at once. It also changes with each bake that changes any."""
    return zlib.crc32(msgspec.msgpack.encode((bake_version(), msgspec.structs.replace(world.properties, baked=0))))


def checksum_of(assets: Iterable[str]) -> int:
    """Return a number that tells one set of names from another, in whatever order they come."""
    return sum(map(zlib.crc32, os.fsencode("/".join(assets)).split(b"/")))


def valid_bake_note(world: World) -> BakeNote | None:
    """Return the note on the last bake, unless it left none, or the settings have changed since."""
    content = read_bake_note(world)
    with world.reading():
        note = msgspec.msgpack.decode(content, type=BakeNote) if content else None
    return note if note and note.settings == settings_of(world) else None


class Notes:
    """The notes on a world's tiles, while a bake renews some and keeps the rest."""

    def __init__(self, kept: dict[Tile, TileNote] | None = None) -> None:
        self.kept = kept or {}  # from the last bake, until `drop` takes them
        self.dropped: dict[Tile, TileNote] = {}
        self.new: dict[Tile, TileNote] = {}
        self.starts_afresh = not kept
        self.kept_tiles = _KeptTiles(self.kept)

    @classmethod
    def of_last_bake(cls, world: World, present_assets: set[str]) -> "Notes":
        """Read the notes, but drop those of the tiles that are always planned, or that have lost an asset."""
        if valid_bake_note(world) is None:
            return cls()
        decode = msgspec.msgpack.Decoder(TileNote).decode
        with world.reading():
            notes = cls({tile: decode(content) for tile, content in read_tile_notes(world).items()})
        is_whole = present_assets.issuperset
        notes.drop([tile for tile, note in notes.kept.items() if note.is_always_planned or not is_whole(note.assets)])
        return notes

    def drop(self, tiles: Iterable[Tile]) -> None:
        """Give up the last bake's notes on these tiles, which have gone or are to be planned afresh."""
        for tile in tiles:
            if tile in self.kept:
                self.dropped[tile] = self.kept.pop(tile)

    def record(self, tiles: Mapping[Tile, BakedTile]) -> None:
        """Put the results of the tiles that were planned afresh into their new notes."""
        for tile, baked in tiles.items():
            self.new[tile].baked = Raw(msgspec.msgpack.encode(baked))

    def kept_steps(self) -> Iterator[tuple[Cell, tuple[float, float]]]:
        """Yield each kept cell that has a step, with the metres of those at its east and north borders."""
        return ((tile.corner, note.steps) for tile, note in self.kept.items() if any(note.steps))

    def add_kept_usage(self, used: Usage) -> None:
        """Add all that the kept tiles need."""
        used.jobs.update(chain.from_iterable(note.jobs for note in self.kept.values()))
        used.assets.update(chain.from_iterable(note.assets for note in self.kept.values()))


class _KeptTiles(Mapping[Tile, BakedTile]):
    """The results of the kept tiles that have any, each decoded when it is asked for."""

    def __init__(self, notes: Mapping[Tile, TileNote]) -> None:
        self._notes = notes

    def __getitem__(self, tile: Tile) -> BakedTile:
        baked = self._notes[tile].baked
        if baked == NO_TILE:
            raise KeyError(tile)
        return _TILE_DECODER.decode(baked)

    def __iter__(self) -> Iterator[Tile]:
        return (tile for tile, note in self._notes.items() if note.baked != NO_TILE)

    def __len__(self) -> int:
        return sum(1 for _ in self)
