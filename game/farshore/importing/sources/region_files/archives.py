"""A region archive as a source: its terrain, settings, objects and assets."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.progress import track_share
from farshore.formats import oar
from farshore.formats.errors import FormatError, reading
from farshore.formats.objects.linked_sets import MAX_NAME_LETTERS
from farshore.formats.objects.scene_xml import read_object
from farshore.formats.region_settings import RegionSettings
from farshore.importing.assembly import AssembledRegion, RegionAssembler
from farshore.importing.source import (
    Contents,
    ImportOptions,
    Source,
    SourceRegion,
    TwoStepOpening,
    fingerprint_of,
    with_reader_version,
)
from farshore.world.asset_intake import AssetIntake, CheckedAsset
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import Block

_READER_VERSION = 2  # Raise it when more is read of an archive, so that --replace reads an unchanged one again.
# OpenSimulator names an object's file for the object and its position.
_OBJECT_FILE = re.compile(r"(?:.*?objects/)?(?P<name>.*)_(?P<x>-?\d{1,5})-(?P<y>-?\d{1,5})-(?P<z>-?\d{1,5})__")


class _ReadArchive(NamedTuple):
    """What an archive holds for some of its regions."""

    regions: list[AssembledRegion]
    assets: list[CheckedAsset]  # those that the regions use
    passed_over: set[str]  # the UUIDs of the others
    notes: list[str]


def archive_source(
    path: Path, regions: Mapping[str, SourceRegion], backups: Sequence[Path], options: ImportOptions
) -> Source:
    """Return the source of some of an archive's regions, which are given by their folders in it.

    `backups` are older archives that may hold the textures and meshes that it was saved without.
    """
    notes: list[str] = []

    def finish(archive: _ReadArchive, asset_writer: AssetWriter) -> list[Contents]:
        notes[:0] = archive.notes
        for checked in archive.assets:
            asset_writer.file(checked)
        asset_writer.add_supplier(archive.passed_over, partial(_supply, path, asset_writer, notes))
        for backup in backups:
            asset_writer.add_supplier(None, partial(_supply, backup, asset_writer, notes))
        return [region.contents(asset_writer) for region in archive.regions]

    fingerprint = with_reader_version(fingerprint_of([path, *backups], options), _READER_VERSION)
    blocks = {folder: region.block for folder, region in regions.items()}
    size = math.inf if path.is_dir() else path.stat().st_size
    opening = TwoStepOpening(partial(_read_archive, path, blocks), finish, size)
    return Source(str(path), list(regions.values()), opening, has_objects=True, fingerprint=fingerprint, notes=notes)


def _read_archive(path: Path, blocks: Mapping[str, Block], intake: AssetIntake) -> _ReadArchive:
    """Read the regions in these folders of an archive, and the assets that they use."""
    assembler = RegionAssembler(dict(blocks.items()))
    reader = _ArchiveReader(assembler, intake)
    with reading(path):
        for entry in _entries(path):
            reader.read(entry)
        # OpenSimulator writes assets last, so one pass finds most. One that comes before what names it takes another.
        while missed := reader.missed():
            reader.read_again(_entries(path), missed)
    notes: list[str] = []
    return _ReadArchive(assembler.assembled(notes), reader.assets, reader.passed_over, notes)


class _ArchiveReader:
    """Hands an archive's entries to an assembler. Most assets are people's inventories, and those are passed over."""

    def __init__(self, assembler: RegionAssembler, intake: AssetIntake) -> None:
        self.assets: list[CheckedAsset] = []
        self.passed_over: set[str] = set()
        self._assembler = assembler
        self._intake = intake
        self._named_before_assets: set[str] | None = None
        self._named_by_materials: set[str] = set()

    def missed(self) -> set[str]:
        """Return the UUIDs of the assets that were passed over, and have turned out to be used."""
        return self.passed_over & (self._assembler.used_uuids() | self._named_by_materials)

    def read_again(self, entries: Iterator[oar.Entry], uuids: set[str]) -> None:
        """Take these assets from another pass over the entries."""
        self.passed_over -= uuids
        for entry in entries:
            if entry.is_asset and entry.name in uuids:
                self._take(entry)

    def read(self, entry: oar.Entry) -> None:
        """Read an entry, if it is an asset in use or a part of one of the regions."""
        if entry.is_asset:
            self._read_asset(entry)
            return
        parts = self._assembler.parts.get(entry.folder)
        if parts is None:
            return
        if entry.kind == "terrains":
            parts.heights = oar.read_terrain(entry, (parts.block.cols, parts.block.rows))
        elif entry.kind == "settings":
            parts.settings = _read_settings(entry)
        elif entry.kind == "objects":
            self._read_object(entry)

    def _read_object(self, entry: oar.Entry) -> None:
        objects = self._assembler.objects
        content = entry.read()
        try:
            prims = read_object(content, objects.report)
        except FormatError as error:
            self._add_broken_object(entry, cause=str(error).removesuffix("."))
        else:
            objects.add(entry.folder, prims)

    def _add_broken_object(self, entry: oar.Entry, cause: str) -> None:
        objects = self._assembler.objects
        found = _OBJECT_FILE.match(entry.name)
        if found:
            position = float(found["x"]), float(found["y"]), float(found["z"])
            objects.add_broken(entry.folder, found["name"][:MAX_NAME_LETTERS], cause, position)
        else:
            objects.add_broken(entry.folder, entry.name[: 2 * MAX_NAME_LETTERS], cause, position=None)

    def _read_asset(self, entry: oar.Entry) -> None:
        if self._named_before_assets is None:
            self._named_before_assets = self._assembler.used_uuids()
        if entry.name in self._named_before_assets or entry.name in self._named_by_materials:
            self._take(entry)
        else:
            self.passed_over.add(entry.name)

    def _take(self, entry: oar.Entry) -> None:
        checked = self._intake.take(entry.name, entry.read(), entry.kind)
        self.assets.append(checked)
        self._named_by_materials.update(checked.textures or ())


def _read_settings(entry: oar.Entry) -> RegionSettings:
    content = entry.read()
    try:
        return oar.read_settings(content)
    except FormatError as error:
        raise FormatError(f"its settings {entry.name!r}: {error}") from error


def _entries(path: Path) -> Iterator[oar.Entry]:
    return track_share(oar.entries_of(path), f"Reading {path.name!r}", lambda entry: entry.member.progress)


def _supply(path: Path, asset_writer: AssetWriter, notes: list[str]) -> None:
    """Offer the assets that are still needed. No region rests on this archive alone, so damage is only noted."""
    try:
        with reading(path):
            for entry in _entries(path):
                if entry.is_asset and asset_writer.needs(entry.name):
                    asset_writer.offer(entry.name, entry.read(), entry.kind)
    except FarshoreError as error:
        notes.append(f"some textures and meshes could not be taken from {str(error).rstrip('.')}")
