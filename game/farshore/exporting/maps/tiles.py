"""A grid's map tiles at all its zooms. Only those whose inputs have changed are made again."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from PIL import Image

from farshore.baking.job import Stores
from farshore.common.allocator import reuse_freed_blocks
from farshore.common.progress import track
from farshore.common.workers import default_processes, map_in_order, worker_pool
from farshore.exporting.folder import ExportFolder
from farshore.exporting.maps.cell_picture import draw_cell
from farshore.exporting.maps.cells import MapCell, MapCells
from farshore.exporting.maps.shading import TILE_WATER, north_up
from farshore.formats.maptiles import SIDE, WATER, ZOOMS, MapTilePlace, encode_tile, tile_place
from farshore.world.cells import Cell
from farshore.world.world import World

_Item = TypeVar("_Item")

_VERSION = 1  # Raise it whenever the same inputs would give another picture.
_MIN_CELLS_FOR_PROCESSES = 100  # Threads have drawn fewer before worker processes have started.
_TILES_AHEAD_PER_WORKER = 8  # This keeps a worker busy while few tiles wait in memory.
_HASH_BYTES = 12


class TileCounts(NamedTuple):
    """How many tiles a map has, and how many of them had to be written."""

    total: int
    written: int


class _Quarter(NamedTuple):
    """The file of a tile, and the pixel of its parent at which its top left corner goes."""

    path: Path
    corner: tuple[int, int]


def put_map_tiles(
    world: World,
    export_folder: ExportFolder,
    shown: Collection[Cell],
    prefix: str = "",
    only: Collection[Cell] | None = None,
) -> TileCounts:
    """Bring the map in an export's folder up to date, so that it shows these cells and no others.

    `prefix`, such as "map/", goes before each file's name. With `only`, just those cells are drawn, and the others
    stay as the folder has them.
    """
    earlier = _earlier_tiles(export_folder, prefix)
    drawn = set(shown if only is None else only)
    kept = {cell for cell in shown if MapTilePlace(1, *cell) in earlier}
    cells = MapCells(world)
    writer = _TileWriter(export_folder, prefix)
    inputs = {MapTilePlace(1, *cell.place): _hash_of(cell) for cell in cells.load(drawn)}
    outdated = writer.outdated(inputs)
    workers = default_processes()
    with worker_pool(workers) if len(outdated) >= _MIN_CELLS_FOR_PROCESSES else ThreadPoolExecutor(workers) as pool:
        run = partial(_run, pool, workers)
        loaded = cells.load((place.col, place.row) for place in outdated)
        draw = partial(_cell_tile, Stores(world.sources, world.derived))
        writer.put_all(run(draw, loaded), outdated, "Drawing the map")

        places = {MapTilePlace(1, *cell) for cell in drawn | kept}
        every_place = set(places)
        for zoom in ZOOMS[1:]:
            children = _by_parent(places)
            outdated = writer.outdated({parent: writer.hash_of(four) for parent, four in children.items()})
            work = ((parent, writer.quarters(parent, children[parent])) for parent in outdated)
            writer.put_all(run(_merged_tile, work), outdated, f"Zoom {zoom}")
            places = set(children)
            every_place |= places
    export_folder.withdrawn.update(prefix + place.name for place in earlier - every_place)
    return TileCounts(len(every_place), writer.written)


def places_showing(cells: Iterable[Cell]) -> set[MapTilePlace]:
    """Return the tiles of every zoom that show any of these cells."""
    places = {MapTilePlace(1, *cell) for cell in cells}
    every_place = set(places)
    for _ in ZOOMS[1:]:
        places = {place.parent() for place in places}
        every_place |= places
    return every_place


class _TileWriter:
    """The tiles in an export's folder, by their places."""

    def __init__(self, export_folder: ExportFolder, prefix: str) -> None:
        self._folder = export_folder
        self._prefix = prefix
        self.written = 0

    def outdated(self, inputs: dict[MapTilePlace, str]) -> dict[MapTilePlace, str]:
        """Return those of these hashes of inputs whose tiles the folder lacks, or has from other inputs."""
        return {
            place: made_from
            for place, made_from in inputs.items()
            if not self._folder.is_current(self._prefix + place.name, made_from)
        }

    def put_all(self, tiles: Iterable[tuple[MapTilePlace, bytes]], inputs: dict[MapTilePlace, str], label: str) -> None:
        for place, content in track(tiles, label, len(inputs)):
            self._folder.put(self._prefix + place.name, content, inputs[place])
            self.written += 1

    def hash_of(self, places: list[MapTilePlace]) -> str:
        """Return a hash of these tiles' places and files."""
        return _hash_of([(place, self._folder.digest_of(self._prefix + place.name)) for place in places])

    def quarters(self, parent: MapTilePlace, children: list[MapTilePlace]) -> list[_Quarter]:
        quarters = []
        for child in children:
            left = 0 if child.col == parent.col else SIDE // 2
            top = SIDE // 2 if child.row == parent.row else 0
            quarters.append(_Quarter(self._folder.path_of(self._prefix + child.name), (left, top)))
        return quarters


def _earlier_tiles(export_folder: ExportFolder, prefix: str) -> set[MapTilePlace]:
    names = (name.removeprefix(prefix) for name in export_folder.earlier.files if name.startswith(prefix))
    return set(filter(None, map(tile_place, names)))


def _by_parent(places: Iterable[MapTilePlace]) -> dict[MapTilePlace, list[MapTilePlace]]:
    children = defaultdict(list)
    for place in sorted(places):
        children[place.parent()].append(place)
    return children


def _hash_of(inputs: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode((_VERSION, inputs)), digest_size=_HASH_BYTES).hexdigest()


def _run(
    pool: Executor, workers: int, make: Callable[[_Item], tuple[MapTilePlace, bytes]], items: Iterable[_Item]
) -> Iterator[tuple[MapTilePlace, bytes]]:
    return map_in_order(make, items, pool, max_ahead=_TILES_AHEAD_PER_WORKER * workers)


def _cell_tile(stores: Stores, cell: MapCell) -> tuple[MapTilePlace, bytes]:
    reuse_freed_blocks()
    picture = Image.fromarray(north_up(draw_cell(stores, cell, SIDE, TILE_WATER)))
    return MapTilePlace(1, *cell.place), encode_tile(picture)


def _merged_tile(parent_and_quarters: tuple[MapTilePlace, list[_Quarter]]) -> tuple[MapTilePlace, bytes]:
    parent, quarters = parent_and_quarters
    picture = Image.new("RGB", (SIDE, SIDE), WATER)
    for quarter in quarters:
        with Image.open(quarter.path, formats=["JPEG"]) as child:
            picture.paste(child.reduce(2), quarter.corner)
    return parent, encode_tile(picture)
