"""Making sources of the best file for each region, and of the next best where that one cannot be read."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.importing import terrain
from farshore.importing.archives import archive_source
from farshore.importing.layout import places_source
from farshore.importing.matching import Candidate
from farshore.importing.source import GRID, ImportOptions, Source, SourceRegion
from farshore.world.cells import Block


class Versions(NamedTuple):
    """The files that hold one region."""

    offers: Sequence[Candidate]  # the best first
    source_region: (
        SourceRegion | None
    )  # its name and place; None for a terrain file, which may be cut into many regions
    frame: Hashable = GRID


def unlisted_versions(offers: Sequence[Candidate]) -> Versions:
    """Name and place a region that no layout lists."""
    best = offers[0]
    if best.region is None:
        return Versions(offers, None)
    # A newer archive of one region keeps that region's place among its neighbours.
    placer = next((offer for offer in offers if offer.is_one_of_several), best)
    assert placer.region is not None
    block = Block(placer.region.col, placer.region.row, *best.region.cells or (1, 1))
    return Versions(offers, SourceRegion(best.name, block), placer.file.path)


class Chooser:
    """Makes the sources of one import's archives and terrain files."""

    def __init__(self, options: ImportOptions, notes: list[str]) -> None:
        """What is skipped is added to `notes`, also later, while the sources are being imported."""
        self.terrains = terrain.TerrainReader(options)
        self._options = options
        self._notes = notes

    def sources_of(self, regions: Iterable[Versions]) -> list[tuple[Path, Source]]:
        """Return each source with its file. Regions that come from one archive share a source."""
        by_file: dict[tuple[Path, Hashable], list[Versions]] = defaultdict(list)
        for versions in regions:
            by_file[versions.offers[0].file.path, versions.frame].append(versions)
        made = []
        for (path, _), own in track(by_file.items(), "Checking files", len(by_file)):
            made += [(path, source) for source in self._sources_of_one_file(own)]
        return made

    def _sources_of_one_file(self, regions: Sequence[Versions]) -> list[Source]:
        if regions[0].offers[0].file.named:
            return [self._source(regions)]
        # A folder may hold anything, such as a backup that is still being written.
        fallback = partial(self._next_best, regions)
        try:
            source = self._source(regions)
        except FarshoreError as error:
            return fallback(error)
        source.fallback = fallback
        return [source]

    def _next_best(self, regions: Sequence[Versions], error: FarshoreError) -> list[Source]:
        older = [versions._replace(offers=versions.offers[1:]) for versions in regions if len(versions.offers) > 1]
        instead = ", ".join(dict.fromkeys(str(versions.offers[0].file.path) for versions in older))
        note = f"skipped {str(error).rstrip('.')}"
        self._notes.append(f"{note}. Went back to {instead}" if older else note)

        sources = [source for _, source in self.sources_of(older)]
        last_regions = [versions.source_region for versions in regions if len(versions.offers) == 1]
        if listed := [source_region for source_region in last_regions if source_region and source_region.layout]:
            sources.append(places_source(str(listed[0].layout), listed))
        return sources

    def _source(self, regions: Sequence[Versions]) -> Source:
        best = regions[0].offers[0]
        if best.manifest:
            return self._archive_source(regions)
        if source_region := regions[0].source_region:
            return terrain.listed_source(best.file.path, source_region, self._options)
        return self.terrains.file_source(best.file.path)

    def _archive_source(self, regions: Sequence[Versions]) -> Source:
        by_folder: dict[str, SourceRegion] = {}
        donors: dict[Path, None] = {}
        for versions in regions:
            archived = versions.offers[0].region
            assert archived and archived.cells and versions.source_region
            cols, rows = archived.cells
            block = versions.source_region.block._replace(cols=cols, rows=rows)
            if block != versions.source_region.block and versions.source_region.layout:
                self._notes.append(
                    f"{versions.source_region.name!r} has the size of its archive, which is not the size that is listed"
                )
            by_folder[archived.folder] = versions.source_region._replace(
                block=block, garbled_name=archived.garbled_name
            )
            with_assets = [offer for offer in versions.offers if offer.manifest and offer.manifest.has_assets]
            if with_assets and with_assets[0] is not versions.offers[0]:
                donors[with_assets[0].file.path] = None

        best = regions[0].offers[0]
        assert best.manifest is not None
        source = archive_source(best.file.path, by_folder, list(donors), self._options)
        source.frame = regions[0].frame
        source.saved = best.manifest.saved
        source.insists = best.file.named
        return source
