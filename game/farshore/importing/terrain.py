"""Sources of heights alone, cut into cells at the world's spacing."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Mask
from farshore.common.errors import FarshoreError
from farshore.common.sampling import resample
from farshore.formats.errors import reading
from farshore.formats.heights.heightmap import HeightMap
from farshore.formats.heights.readers import read_heights, size_if_it_fits, split_name
from farshore.formats.heights.survey import Survey, read_surveys
from farshore.formats.heights.tilesets import TileName, read_tiles
from farshore.formats.text import read_text
from farshore.importing.source import GRID, MAX_CELLS, Contents, ImportOptions, Source, SourceRegion, fingerprint_of
from farshore.terrain.filters import smoothed
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL, Block
from farshore.world.records import GroundCover

_INTERPOLATED_STEP = 1 / 512  # metres; finer digits of made-up heights would only fill the disk
_NOTED_PADDING = 0.05

Cutter = Callable[[int, int], Floats]


class _Sheet(NamedTuple):
    heightmap: HeightMap
    given: Mask | None = None  # the samples that exist, if not all do


class TerrainReader:
    """Makes sources of terrain files, and holds only one terrain in memory at a time.

    A terrain is read once to find its size and again to be stored, unless it is still the one that is held.
    """

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._held: tuple[Callable[[], _Sheet], _Sheet] | None = None

    def file_source(self, path: Path) -> Source:
        """Return the source of one terrain file, with a region for each of its cells."""
        return self._source(
            str(path), split_name(path.name)[0], [path], lambda: _Sheet(read_heights(path, self._options))
        )

    def tile_set_source(self, tiles: Mapping[Path, TileName]) -> Source:
        """Return the source of several files that are one terrain."""
        first, name = next(iter(tiles.items()))
        stem = split_name(first.name)[0] if name.stem == "SRTM" else name.stem
        origin = f"{first} and the rest of its set"
        return self._source(origin, stem, list(tiles), lambda: _Sheet(*read_tiles(tiles, self._options)))

    def _source(self, origin: str, name: str, paths: list[Path], read: Callable[[], _Sheet]) -> Source:
        def cut_up() -> Source:
            return _cut_into_cells(origin, name, self._sheet(read), self._options)

        def contents(asset_writer: AssetWriter) -> list[Contents]:
            again = cut_up()
            if again.regions != source.regions:
                raise FarshoreError(f"{origin}: it changed while it was being imported. Import it again.")
            return again.open(asset_writer)

        source = replace(cut_up(), open=contents, fingerprint=fingerprint_of(paths, self._options))
        return source

    def _sheet(self, read: Callable[[], _Sheet]) -> _Sheet:
        if self._held is None or self._held[0] is not read:
            self._held = None  # which frees it before the next is read
            sheet = read()
            sheet.heightmap.heights = _smooth(sheet.heightmap, self._options.wrap)
            self._held = read, sheet
        return self._held[1]


def listed_source(path: Path, source_region: SourceRegion, options: ImportOptions) -> Source:
    """A terrain file as the whole of a region that a layout lists."""
    size = source_region.block.cols * CELL, source_region.block.rows * CELL
    samples = size_if_it_fits(path.name, path.stat().st_size, size) or options.samples
    spacing = options.spacing or (1.0 if path.suffix.lower() == ".ter" else None)  # as OpenSimulator loads it

    def contents(_: object) -> list[Contents]:
        heightmap = read_heights(path, replace(options, samples=samples, spacing=spacing))
        (rows, cols), (east, north) = heightmap.heights.shape, heightmap.spacing
        if abs(cols - size[0] / east) > 1.5 or abs(rows - size[1] / north) > 1.5:
            raise FarshoreError(
                f"{path}: it has {cols} x {rows} samples, {east:g} m apart, and {source_region.name!r} is "
                f"{size[0]} x {size[1]} m. Correct SizeX and SizeY, or give --spacing."
            )
        source.notes += heightmap.notes
        return [Contents(cutter(_smooth(heightmap, False), 1 / east, 1 / north, wrap=False))]

    source = Source(str(path), [source_region], contents, GRID, fingerprint=fingerprint_of([path], options))
    return source


def survey_source(path: Path, options: ImportOptions) -> Source:
    with reading(path):
        surveys = list({survey.cell: survey for survey in read_surveys(read_text(path))}.values())
    regions = [SourceRegion(survey.name, Block(*survey.cell, *survey.cells)) for survey in surveys]
    source = Source(str(path), regions, lambda _: list(map(_surveyed, surveys)), GRID)
    source.rules = "sl" if all(survey.second_life for survey in surveys) else None
    return replace(source, fingerprint=fingerprint_of([path], options))


def cells_source(name: str, block: Block, cut: Cutter, cover: GroundCover | None = None) -> Source:
    """One region for each cell."""
    cells = list(block.cells())
    regions = [
        SourceRegion(f"{name} {col},{row}" if len(cells) > 1 else name, Block(col, row, 1, 1)) for col, row in cells
    ]

    def contents(_: object) -> list[Contents]:
        return [
            Contents(partial(_from_corner, cut, *source_region.block[:2]), cover=cover) for source_region in regions
        ]

    return Source(name, regions, contents, named=False)


def _from_corner(cut: Cutter, west: int, south: int, col: int, row: int) -> Floats:
    return cut(west + col, south + row)


def _surveyed(survey: Survey) -> Contents:
    rows, cols = survey.heights.shape
    strides = (cols - 1) / (survey.cells[0] * CELL), (rows - 1) / (survey.cells[1] * CELL)
    return Contents(cutter(survey.heights, *strides, wrap=False), survey.water)


def _smooth(heightmap: HeightMap, wrap: bool) -> Floats:
    return smoothed(heightmap.heights, wrap) if heightmap.terraced else heightmap.heights


def _cut_into_cells(origin: str, name: str, sheet: _Sheet, options: ImportOptions) -> Source:
    heightmap, given = sheet
    heights = heightmap.heights
    notes = list(heightmap.notes)
    east, north = heightmap.spacing
    square = math.isclose(east, north, rel_tol=1e-6)
    spacing = options.resample or (east if square else float(f"{min(east, north):.4g}"))
    if not square:
        notes.append(f"its samples are {east:.4g} m apart eastward and {north:.4g} m northward, and were evened out")
    strides = [spacing / east, spacing / (east if square else north)]
    cols, rows = (_cells_along(count, 1 / stride) for count, stride in zip(heights.shape[::-1], strides, strict=True))
    if rows * cols > MAX_CELLS:
        raise FarshoreError(
            f"{origin}: at {spacing:g} m a sample it would be {cols} x {rows} cells, and the limit is "
            f"{MAX_CELLS:,}. Choose a coarser --resample."
        )
    if options.wrap:
        heights = heights[: _period(heights.shape[0]), : _period(heights.shape[1])]
        strides, plain = [heights.shape[1] / (cols * CELL), heights.shape[0] / (rows * CELL)], strides
        if not np.allclose(strides, plain):
            notes.append("it was stretched to whole cells, so that it can wrap")
    elif (padding := 1 - heights.size / math.prod(strides) / (cols * rows * CELL**2)) > _NOTED_PADDING:
        notes.append(
            f"its east and north edges repeat to fill whole cells, {padding:.0%} of it; a finer --resample lessens that"
        )
    source = cells_source(name, Block(0, 0, cols, rows), cutter(heights, strides[0], strides[1], options.wrap))
    if given is not None:
        source.regions[:] = [
            source_region for source_region in source.regions if _touches(given, source_region.block, strides)
        ]
    return replace(source, origin=origin, spacing=spacing, water=heightmap.water, notes=notes)


def _touches(given: Mask, cell: Block, strides: list[float]) -> bool:
    """Its first column and row do not count: a neighbouring tile may share them."""
    x, y = (slice(int(at * CELL * by) + 1, int((at + 1) * CELL * by)) for at, by in zip(cell, strides, strict=False))
    return bool(given[y, x].any())


def cutter(heights: Floats, stride_x: float, stride_y: float, wrap: bool) -> Cutter:
    """Cuts cells whose samples lie a stride of the grid's own apart. A partial cell repeats its edge."""

    def copy(col: int, row: int) -> Floats:
        part = heights[row * CELL : (row + 1) * CELL, col * CELL : (col + 1) * CELL]
        return np.pad(part, [(0, CELL - size) for size in part.shape], "edge")

    def interpolate(col: int, row: int) -> Floats:
        steps = np.arange(CELL)
        return rounded(resample(heights, (col * CELL + steps) * stride_x, (row * CELL + steps) * stride_y, wrap))

    return copy if stride_x == stride_y == 1 else interpolate


def rounded(heights: Floats) -> Floats:
    steps: Floats = np.rint(heights / _INTERPOLATED_STEP)
    return steps * _INTERPOLATED_STEP


def _cells_along(count: int, scale: float) -> int:
    """A last sample that falls on a cell's far edge starts no new cell."""
    return max(1, math.ceil((count - 1) * scale / CELL - 1e-9))


def _period(count: int) -> int:
    """In a wrapping file with a side of 2**k + 1, the last sample repeats the first."""
    return count - 1 if count > 2 and (count - 1).bit_count() == 1 else count
