"""A region archive as a source: its terrain, settings, objects, textures and meshes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.errors import FarshoreError
from farshore.common.progress import track_share
from farshore.formats import oar
from farshore.formats.errors import FormatError, reading
from farshore.geometry.prims import Prim
from farshore.importing.objects import ObjectCollector
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion, fingerprint_of
from farshore.importing.terrain import cutter
from farshore.world.asset_writer import AssetWriter, uses_of
from farshore.world.cells import CELL, Block, Cell
from farshore.world.records import GroundCover, GroundTextures

_BARE_GROUND = 21.0  # metres; OpenSimulator's flat terrain


@dataclass
class _Region:
    block: Block
    heights: Floats | None = None
    settings: oar.RegionSettings = field(default_factory=oar.RegionSettings)


def archive_source(
    path: Path, regions: Mapping[str, SourceRegion], older: Sequence[Path], options: ImportOptions
) -> Source:
    """Return the source of some of an archive's regions, which are given by their folders in it.

    `older` are backups that may hold the textures and meshes that it was saved without.
    """

    def contents(asset_writer: AssetWriter) -> list[Contents]:
        reader = _ArchiveReader(regions, asset_writer)
        with reading(path):
            for entry in _entries(path):
                reader.read(entry)
        source.notes[:0] = reader.objects.notes()
        asset_writer.add_supplier(reader.passed_over, partial(_supply, path, asset_writer, source.notes))
        for backup in older:
            asset_writer.add_supplier(None, partial(_supply, backup, asset_writer, source.notes))
        return [
            _contents(region, reader.objects.prims_of(folder), asset_writer, source.notes)
            for folder, region in reader.regions.items()
        ]

    source = Source(str(path), list(regions.values()), contents, fingerprint=fingerprint_of([path, *older], options))
    return source


class _ArchiveReader:
    """Takes an archive's entries in turn. Most of its assets are people's inventories, and those are passed over."""

    def __init__(self, regions: Mapping[str, SourceRegion], asset_writer: AssetWriter) -> None:
        self.regions = {folder: _Region(source_region.block) for folder, source_region in regions.items()}
        self.objects = ObjectCollector()
        self.passed_over: set[str] = set()
        self._asset_writer = asset_writer
        self._used: set[str] | None = None

    def read(self, entry: oar.Entry) -> None:
        if entry.is_asset:
            self._read_asset(entry)
        elif entry.folder in self.regions:
            self._read_part(entry, self.regions[entry.folder])

    def _read_part(self, entry: oar.Entry, region: _Region) -> None:
        if entry.kind == "terrains":
            region.heights = oar.read_terrain(entry, (region.block.cols, region.block.rows))
        elif entry.kind == "objects":
            self.objects.add(entry.name, entry.read(), entry.folder, region.block.cols, region.block.rows)
        elif entry.kind == "settings":
            content = entry.read()
            try:
                region.settings = oar.read_settings(content)
            except FormatError as error:
                raise FormatError(f"its settings {entry.name!r}: {error}") from error

    def _read_asset(self, entry: oar.Entry) -> None:
        """OpenSimulator writes assets last, so one pass will do. In any other order, they are fetched in a second."""
        if self._used is None:
            self._used = self._uuids_so_far()
        if entry.name in self._used:
            self._asset_writer.offer(entry.name, entry.read(), entry.kind == "mesh")
        else:
            self.passed_over.add(entry.name)

    def _uuids_so_far(self) -> set[str]:
        uuids: set[str] = set()
        for folder, region in self.regions.items():
            uuids.update(region.settings.textures)
            for prims in self.objects.prims_of(folder).values():
                uuids.update(*uses_of(prims))
        return uuids


def _entries(path: Path) -> Iterator[oar.Entry]:
    return track_share(oar.entries_of(path), f"Reading {path.name!r}", lambda entry: entry.member.progress)


def _supply(path: Path, asset_writer: AssetWriter, notes: list[str]) -> None:
    """Offer the assets that are still needed. No region rests on this archive alone, so damage is only noted."""
    try:
        with reading(path):
            for entry in _entries(path):
                if entry.is_asset and asset_writer.needs(entry.name):
                    asset_writer.offer(entry.name, entry.read(), entry.kind == "mesh")
    except FarshoreError as error:
        notes.append(f"some textures and meshes could not be taken from {str(error).rstrip('.')}")


def _contents(
    region: _Region, by_cell: Mapping[Cell, list[Prim]], asset_writer: AssetWriter, notes: list[str]
) -> Contents:
    settings = region.settings
    asset_writer.use_textures(settings.textures, built_in=oar.RegionSettings().textures)
    return Contents(
        heights=cutter(_fitted_heights(region, notes), 1, 1, wrap=False),
        water=settings.water,
        cover=GroundCover(textures=GroundTextures(settings.textures, settings.starts, settings.ranges)),
        objects={cell: asset_writer.put_objects(prims) for cell, prims in by_cell.items()},
    )


def _fitted_heights(region: _Region, notes: list[str]) -> Floats:
    """Return the region's heights, cropped or padded to its size."""
    width = region.block.cols * CELL
    depth = region.block.rows * CELL
    if region.heights is None:
        notes.append(f"a region has no terrain, so it is level at {_BARE_GROUND:g} m")
        return np.full((depth, width), _BARE_GROUND, np.float32)
    rows, cols = region.heights.shape
    if not (math.isclose(cols, width, abs_tol=1) and math.isclose(rows, depth, abs_tol=1)):
        notes.append(f"a region of {width} x {depth} m has {cols} x {rows} heights")
    return np.pad(region.heights[:depth, :width], [(0, max(depth - rows, 0)), (0, max(width - cols, 0))], "edge")
