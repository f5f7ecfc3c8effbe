"""The files, folders and addresses that a user names, as sources."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.common.wording import counted, listed
from farshore.formats.errors import reading
from farshore.formats.heights.readers import split_name
from farshore.formats.heights.tilesets import TileName, tile_name
from farshore.formats.oar import read_manifest
from farshore.importing import terrain
from farshore.importing.choosing import Chooser, Versions, unlisted_versions
from farshore.importing.finding import Found, Kind, find, is_address
from farshore.importing.layout import Layout, places_source, read_layout
from farshore.importing.maps import server_source, tiles_source
from farshore.importing.matching import Candidate, match, undated, versions
from farshore.importing.source import ImportOptions, Source

T = TypeVar("T")


@contextmanager
def gathered(
    names: Sequence[str], options: ImportOptions, keep_fetched: bool = False
) -> Iterator[tuple[list[Source], list[str]]]:
    """The sources, in the user's order, and notes on what was left out. Import them within the block."""
    files = list({f.path: f for name in names if not is_address(name) for f in find(Path(name))}.values())
    addresses = list(filter(is_address, names))
    if not addresses and all(file.named and file.kind is Kind.LAYOUT for file in files):
        beside = (found for folder in {file.path.parent for file in files} for found in find(folder))
        files += [found for found in beside if found.kind in (Kind.ARCHIVE, Kind.TERRAIN)]
    gathering = _Gathering(files, options)
    sources = gathering.sources()
    with ExitStack() as stack:
        sources += [stack.enter_context(server_source(address, options, keep_fetched)) for address in addresses]
        if not sources:
            reasons = "".join(f" ({note})" for note in gathering.notes)
            raise FarshoreError(f"{listed(names)}: holds no archive, terrain or map tile to import{reasons}.")
        yield sources, gathering.notes


class _Gathering:
    def __init__(self, files: list[Found], options: ImportOptions) -> None:
        self.notes: list[str] = []
        self._options = options
        self._order = {file.path: number for number, file in enumerate(files)}
        self._files = {kind: [file for file in files if file.kind is kind] for kind in Kind}
        self._chooser = Chooser(options, self.notes)
        self._made: list[tuple[Path, Source]] = []

    def sources(self) -> list[Source]:
        layout = read_layout(self._files[Kind.LAYOUT])
        self.notes += layout.notes
        offers = self._offers()
        regions = self._listed(layout, offers) if layout.regions else self._unlisted(offers)
        if passed := [offer.file.path for region in regions for offer in region.offers[1:]]:
            self.notes.append(f"found {counted(len(passed), 'older or less exact version')}: {listed(passed)}")
        self._made += self._chooser.sources_of(regions)

        for file in self._files[Kind.SURVEY]:
            if source := self._attempt(file, partial(terrain.survey_source, file.path, self._options)):
                self._made.append((file.path, source))
        if tiles := [file.path for file in self._files[Kind.MAP_TILE]]:
            make = partial(tiles_source, f"the map tiles in {tiles[0].parent}", tiles, self._options)
            if source := self._attempt(self._files[Kind.MAP_TILE][0], make):
                self._made.append((tiles[0], source))
        if others := [file.path.name for file in self._files[Kind.OTHER] + layout.others]:
            self.notes.append(f"ignored {counted(len(others), 'file')} of other kinds: {listed(others)}")
        return [source for _, source in sorted(self._made, key=lambda made: self._order[made[0]])]

    def _attempt(self, file: Found, read: Callable[[], T]) -> T | None:
        """A folder may hold anything, so a file that only lies there is skipped if it cannot be read."""
        try:
            with reading(file.path):
                return read()
        except FarshoreError as error:
            if file.named:
                raise
            self.notes.append(f"skipped {str(error).rstrip('.')}")
            return None

    def _offers(self) -> list[Candidate]:
        offers = list(map(Candidate, self._files[Kind.TERRAIN]))
        archives = self._files[Kind.ARCHIVE]
        for file in track(archives, "Looking into archives", len(archives)):
            if manifest := self._attempt(file, partial(read_manifest, file.path)):
                offers += [Candidate(file, manifest, region) for region in manifest.regions]
        return offers

    def _listed(self, layout: Layout, offers: list[Candidate]) -> list[Versions]:
        matched, rest = match(offers, layout.regions)
        regions = [Versions(own, layout.regions[name]) for name, own in matched.items()]
        if len(layout.regions) == 1 and not matched and len(versions(rest)) == 1:
            (source_region,) = layout.regions.values()
            (alone,) = versions(rest)
            regions = [Versions(alone, source_region._replace(guessed_from=alone[0].name))]
            rest = []
        if rest:
            names = dict.fromkeys(f"{o.file.path} ({o.name})" if o.region else o.file.path for o in rest)
            self.notes.append(f"{counted(len(names), 'file')} matched no region's name: {listed(names)}")

        without_file = dict(layout.regions)
        for region in regions:
            assert region.source_region is not None
            del without_file[region.source_region.name]
        for file, listing in layout.listings.items():
            places = [without_file.pop(name) for name in listing.names if name in without_file]
            self._made.append((file.path, places_source(str(file.path), places, listing)))
        return regions

    def _unlisted(self, offers: list[Candidate]) -> list[Versions]:
        in_sets = self._add_tile_sets()
        return list(map(unlisted_versions, versions(offer for offer in offers if offer.file.path not in in_sets)))

    def _add_tile_sets(self) -> set[Path]:
        """Make a source of each set of files that are one terrain, and return those files."""
        sets: dict[Hashable, dict[Path, TileName]] = defaultdict(dict)
        for file in self._files[Kind.TERRAIN]:
            path = file.path
            if (name := tile_name(path)) and undated(path.name) == path.name:
                sets[path.parent, name.stem, name.stem == "SRTM" or split_name(path.name)[1]][path] = name
        several = [tiles for tiles in sets.values() if len(tiles) > 1]
        for tiles in several:
            self._made.append((next(iter(tiles)), self._chooser.terrains.tile_set_source(tiles)))
        return {path for tiles in several for path in tiles}
