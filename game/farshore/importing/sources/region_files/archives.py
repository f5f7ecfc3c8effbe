"""A region archive as a source: its terrain, settings, objects and assets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from farshore.common.errors import FarshoreError
from farshore.common.progress import track_share
from farshore.formats import oar
from farshore.formats.errors import FormatError, reading
from farshore.formats.objects.scene_xml import MAX_NAME_LETTERS, read_object
from farshore.importing.assembly import RegionAssembler
from farshore.importing.source import Contents, ImportOptions, Source, SourceRegion, fingerprint_of, with_reader_version
from farshore.world.asset_writer import AssetWriter

_READER_VERSION = 2  # Raise it when more is read of an archive, so that --replace reads an unchanged one again.
# OpenSimulator names an object's file for the object and its position.
_OBJECT_FILE = re.compile(r"(?:.*?objects/)?(?P<name>.*)_(?P<x>-?\d{1,5})-(?P<y>-?\d{1,5})-(?P<z>-?\d{1,5})__")


def archive_source(
    path: Path, regions: Mapping[str, SourceRegion], backups: Sequence[Path], options: ImportOptions
) -> Source:
    """Return the source of some of an archive's regions, which are given by their folders in it.

    `backups` are older archives that may hold the textures and meshes that it was saved without.
    """
    notes: list[str] = []

    def contents(asset_writer: AssetWriter) -> list[Contents]:
        assembler = RegionAssembler({folder: region.block for folder, region in regions.items()})
        reader = _ArchiveReader(assembler, asset_writer)
        with reading(path):
            for entry in _entries(path):
                reader.read(entry)
        asset_writer.add_supplier(reader.passed_over, partial(_supply, path, asset_writer, notes))
        for backup in backups:
            asset_writer.add_supplier(None, partial(_supply, backup, asset_writer, notes))
        return assembler.contents(asset_writer, notes)

    fingerprint = with_reader_version(fingerprint_of([path, *backups], options), _READER_VERSION)
    return Source(str(path), list(regions.values()), contents, fingerprint=fingerprint, notes=notes)


class _ArchiveReader:
    """Hands an archive's entries to an assembler. Most assets are people's inventories, and those are passed over."""

    def __init__(self, assembler: RegionAssembler, asset_writer: AssetWriter) -> None:
        self.passed_over: set[str] = set()
        self._assembler = assembler
        self._asset_writer = asset_writer
        self._used: set[str] | None = None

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
        # OpenSimulator writes assets last, so one pass finds most. One that comes before what names it takes a second.
        if self._used is None:
            self._used = self._assembler.used_uuids(self._asset_writer)
        if entry.name in self._used:
            self._asset_writer.offer(entry.name, entry.read(), entry.kind)
            if entry.kind == "material":
                self._used |= self._asset_writer.textures_of(entry.name)
        else:
            self.passed_over.add(entry.name)


def _read_settings(entry: oar.Entry) -> oar.RegionSettings:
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
