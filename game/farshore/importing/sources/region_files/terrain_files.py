"""Terrain files as sources of heights alone, cut into cells at the world's spacing."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.common.errors import FarshoreError
from farshore.formats.heights.heightmap import HeightMap
from farshore.formats.heights.readers import read_heights, size_if_it_fits
from farshore.formats.heights.tilesets import TileName, read_tiles
from farshore.importing.cutting import cells_source, cutter
from farshore.importing.source import GRID, MAX_CELLS, Contents, ImportOptions, Source, SourceRegion, fingerprint_of
from farshore.importing.sources.region_files.file_types import stem_of
from farshore.terrain.filters import smoothed
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block

_MIN_NOTED_PADDING = 0.05  # the share of a terrain's cells that repeats its edge; less is hardly seen
_MAX_SIZE_MISMATCH = 1.5  # samples; a file may or may not hold its region's far edge
_ROUNDING = 1e-9  # cells; so that rounding error starts no new one


class _Terrain(NamedTuple):
    heightmap: HeightMap
    given: Mask | None = None  # the samples that exist, if not all do


class _Strides(NamedTuple):
    """How many of a file's samples lie between two of the world's."""

    x: float
    y: float


class TerrainReader:
    """Makes sources of terrain files, and holds only one terrain in memory at a time.

    A terrain is read once to find its size and again to be stored, unless it is still the one that is held.
    """

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._held: _Terrain | None = None
        self._held_from: Callable[[], _Terrain] | None = None

    def file_source(self, path: Path) -> Source:
        """Return the source of one terrain file, with a region for each of its cells."""
        return self._source(str(path), stem_of(path), [path], lambda: _Terrain(read_heights(path, self._options)))

    def tile_set_source(self, tiles: Mapping[Path, TileName]) -> Source:
        """Return the source of several files that are one terrain."""
        first, name = next(iter(tiles.items()))
        stem = stem_of(first) if name.stem == "SRTM" else name.stem
        origin = f"{first} and the rest of its set"
        return self._source(origin, stem, list(tiles), lambda: _Terrain(*read_tiles(tiles, self._options)))

    def _source(self, origin: str, name: str, paths: list[Path], read: Callable[[], _Terrain]) -> Source:
        def cut_up() -> Source:
            return _cut_into_cells(origin, name, self._terrain(read), self._options)

        def contents(asset_writer: AssetWriter) -> list[Contents]:
            again = cut_up()
            if again.regions != source.regions:
                raise FarshoreError(f"{origin}: it changed while it was being imported. Import it again.")
            return again.open(asset_writer)

        source = replace(cut_up(), open=contents, fingerprint=fingerprint_of(paths, self._options))
        return source

    def _terrain(self, read: Callable[[], _Terrain]) -> _Terrain:
        if self._held is None or self._held_from is not read:
            self._held = None  # This frees it before the next is read.
            terrain = read()
            terrain.heightmap.heights = _without_terraces(terrain.heightmap, self._options.wrap)
            self._held = terrain
            self._held_from = read
        return self._held


def listed_source(path: Path, region: SourceRegion, options: ImportOptions) -> Source:
    """Return the source of a terrain file that is the whole of a region that a layout lists."""
    width = region.block.cols * CELL
    depth = region.block.rows * CELL
    samples = size_if_it_fits(path.name, path.stat().st_size, (width, depth)) or options.samples
    # OpenSimulator ignores the spacing that a Terragen file states.
    spacing = options.spacing or (1.0 if path.suffix.lower() == ".ter" else None)
    notes: list[str] = []

    def contents(_: object) -> list[Contents]:
        heightmap = read_heights(path, replace(options, samples=samples, spacing=spacing))
        rows, cols = heightmap.heights.shape
        east, north = heightmap.spacing
        if max(abs(cols - width / east), abs(rows - depth / north)) > _MAX_SIZE_MISMATCH:
            raise FarshoreError(
                f"{path}: it has {cols} x {rows} samples, {east:g} m apart, and {region.name!r} is "
                f"{width} x {depth} m. Correct SizeX and SizeY, or give --spacing."
            )
        notes.extend(heightmap.notes)
        heights = _without_terraces(heightmap, wrap=False)
        return [Contents(cutter(heights, 1 / east, 1 / north, wrap=False))]

    return Source(str(path), [region], contents, frame=GRID, fingerprint=fingerprint_of([path], options), notes=notes)


def _without_terraces(heightmap: HeightMap, wrap: bool) -> Floats:
    return smoothed(heightmap.heights, wrap) if heightmap.terraced else heightmap.heights


def _cut_into_cells(origin: str, name: str, terrain: _Terrain, options: ImportOptions) -> Source:
    heightmap = terrain.heightmap
    heights = heightmap.heights
    notes = list(heightmap.notes)
    spacing, strides = _spacing_and_strides(heightmap, options.resample, notes)
    block = _block_covered(heights, strides)
    if block.cols * block.rows > MAX_CELLS:
        raise FarshoreError(
            f"{origin}: at {spacing:g} m a sample it would be {block.cols} x {block.rows} cells, and the limit is "
            f"{MAX_CELLS:,}. Choose a coarser --resample."
        )
    if options.wrap:
        heights, strides = _fitted_to_wrap(heights, strides, block, notes)
    else:
        _note_padding(heights, strides, block, notes)

    source = cells_source(name, block, cutter(heights, strides.x, strides.y, options.wrap))
    if terrain.given is not None:
        # The list is changed in place, because the source's `open` reads it too.
        source.regions[:] = [region for region in source.regions if _has_samples(terrain.given, region.block, strides)]
    return replace(source, origin=origin, spacing=spacing, water=heightmap.water, notes=notes)


def _spacing_and_strides(heightmap: HeightMap, resample: float | None, notes: list[str]) -> tuple[float, _Strides]:
    """Return the metres between the world's samples, and the strides that give those."""
    east, north = heightmap.spacing
    if math.isclose(east, north, rel_tol=1e-6):
        spacing = resample or east
        return spacing, _Strides(spacing / east, spacing / east)
    notes.append(f"its samples are {east:.4g} m apart eastward and {north:.4g} m northward, and were evened out")
    spacing = resample or float(f"{min(east, north):.4g}")
    return spacing, _Strides(spacing / east, spacing / north)


def _block_covered(heights: Floats, strides: _Strides) -> Block:
    rows, cols = heights.shape
    return Block(0, 0, _cells_along(cols, strides.x), _cells_along(rows, strides.y))


def _cells_along(samples: int, stride: float) -> int:
    """Return the cells that so many samples cover. A last sample on a cell's far edge starts no new cell."""
    return max(1, math.ceil((samples - 1) / stride / CELL - _ROUNDING))


def _fitted_to_wrap(heights: Floats, strides: _Strides, block: Block, notes: list[str]) -> tuple[Floats, _Strides]:
    """Return one period of the heights, and the strides at which that fills the block exactly."""
    rows, cols = map(_period, heights.shape)
    fitted = _Strides(cols / (block.cols * CELL), rows / (block.rows * CELL))
    if not np.allclose(fitted, strides):
        notes.append("it was stretched to whole cells, so that it can wrap")
    return heights[:rows, :cols], fitted


def _period(samples: int) -> int:
    """Return the samples after which a wrapping file repeats. On a side of 2**k + 1, the last repeats the first."""
    return samples - 1 if samples > 2 and (samples - 1).bit_count() == 1 else samples


def _note_padding(heights: Floats, strides: _Strides, block: Block, notes: list[str]) -> None:
    covered = heights.size / (strides.x * strides.y)
    padding = 1 - covered / (block.cols * block.rows * CELL**2)
    if padding > _MIN_NOTED_PADDING:
        notes.append(
            f"its east and north edges repeat to fill whole cells, {padding:.0%} of it; a finer --resample lessens that"
        )


def _has_samples(given: Mask, cell: Block, strides: _Strides) -> bool:
    """Return whether a cell has any samples. Its first column and row do not count, since a neighbour shares them."""
    columns = slice(int(cell.col * CELL * strides.x) + 1, int((cell.col + 1) * CELL * strides.x))
    rows = slice(int(cell.row * CELL * strides.y) + 1, int((cell.row + 1) * CELL * strides.y))
    return bool(given[rows, columns].any())
