"""The files, folders and addresses that a user names, as sources."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from game.bake.importing import terrain
from game.bake.importing.archives import archive_source
from game.bake.importing.finding import Found, Kind, find, is_address
from game.bake.importing.maps import server_source, tiles_source
from game.bake.importing.matching import Offer, match, undated, versions
from game.bake.importing.source import GRID, Contents, Gives, ImportOptions, Source, Tract
from game.errors import FarshoreError
from game.formats import layouts
from game.formats.errors import reading
from game.formats.heights.readers import split_name
from game.formats.heights.tilesets import TileName, tile_name
from game.formats.oar import read_manifest
from game.formats.text import read_text
from game.progress import track
from game.wording import counted, listed
from game.world.cells import Block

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
        self._options = options
        self._order = {file.path: number for number, file in enumerate(files)}
        self._files = {kind: [file for file in files if file.kind is kind] for kind in Kind}
        self._made: list[tuple[Path, Source]] = []
        self.notes: list[str] = []

    def sources(self) -> list[Source]:
        layout, offers = self._layout(), self._offers()
        groups = self._listed(layout, offers) if layout else self._unlisted(offers)
        if passed := [rival.file.path for rivals in groups for rival in rivals[1:]]:
            self.notes.append(f"passed over {counted(len(passed), 'older or less exact version')}: {listed(passed)}")
        for file in self._files[Kind.SURVEY]:
            self._add(file, partial(terrain.survey_source, file.path, self._options))
        if tiles := [file.path for file in self._files[Kind.MAP_TILE]]:
            self._made.append((tiles[0], tiles_source(f"the map tiles in {tiles[0].parent}", tiles, self._options)))
        if others := [file.path.name for file in self._files[Kind.OTHER]]:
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

    def _add(self, file: Found, make: Callable[[], Source]) -> None:
        if source := self._attempt(file, make):
            self._made.append((file.path, source))

    def _layout(self) -> dict[str, tuple[Block, Path]]:
        layout: dict[str, tuple[Block, Path]] = {}
        for file in self._files[Kind.LAYOUT]:
            for name, *place in self._listing(file):
                block, first = layout.setdefault(name, (Block(*place), file.path))
                if block != Block(*place):
                    raise FarshoreError(
                        f"{file.path}: {first} gives {name!r} another place or size. Remove one of them."
                    )
        return layout

    def _listing(self, file: Found) -> list[layouts.Listed]:
        if file.path.suffix.lower() == ".csv":
            with reading(file.path), suppress(*[layouts.NoColumnsError] * (not file.named)):
                regions, notes = layouts.read_csv(read_text(file.path))
                self.notes += [f"{file.path}: {note}" for note in notes]
                return regions
        elif file.named or layouts.is_regions_ini(file.path):
            with reading(file.path):
                return layouts.read_ini(read_text(file.path))
        self._files[Kind.OTHER].append(file)
        return []

    def _offers(self) -> list[Offer]:
        offers, archives = list(map(Offer, self._files[Kind.TERRAIN])), self._files[Kind.ARCHIVE]
        for file in track(archives, "Looking into archives", len(archives)):
            if manifest := self._attempt(file, partial(read_manifest, file.path)):
                offers += [Offer(file, manifest, region) for region in manifest.regions]
        return offers

    def _listed(self, layout: dict[str, tuple[Block, Path]], offers: list[Offer]) -> list[list[Offer]]:
        matched, rest = match(offers, layout)
        if len(layout) == 1 and not matched and len(alone := versions(rest)) == 1:
            matched, rest = dict.fromkeys(layout, alone[0]), []
            self.notes.append(f"took {alone[0][0].file.path} for {listed(layout)}, the only region that is listed")
        if unmatched := {f"{o.file.path} ({o.name})" if o.region else o.file.path: 0 for o in rest}:
            self.notes.append(f"{counted(len(unmatched), 'file')} matched no region's name: {listed(unmatched)}")
        archived: list[tuple[list[Offer], Tract, Hashable]] = []
        for name, rivals in matched.items():
            (block, _), (file, _, region) = layout[name], rivals[0]
            if region is None:
                self._made.append((file.path, terrain.listed_source(file.path, Tract(name, block), self._options)))
                continue
            cols, rows = region.cells or block[2:]
            if (cols, rows) != block[2:]:
                self.notes.append(f"{name!r} has the size of its archive, which is not the size that is listed")
            archived.append((rivals, Tract(name, Block(block.col, block.row, cols, rows)), GRID))
        self._add_archives(archived)
        for path in dict.fromkeys(path for _, path in layout.values()):
            if bare := [
                Tract(n, block) for n, (block, lister) in layout.items() if lister == path and n not in matched
            ]:
                note = f"no archive or terrain file matched {listed([tract.name for tract in bare])}"
                nothing = partial(_nothing, len(bare))
                self._made.append((path, Source(str(path), bare, nothing, GRID, Gives.PLACES, notes=[note])))
        return list(matched.values())

    def _unlisted(self, offers: list[Offer]) -> list[list[Offer]]:
        in_sets = self._add_tile_sets()
        groups = versions(offer for offer in offers if offer.file.path not in in_sets)
        archived: list[tuple[list[Offer], Tract, Hashable]] = []
        for rivals in groups:
            file, _, region = rivals[0]
            if region is None:
                self._add(file, partial(terrain.file_source, file.path, self._options))
                continue
            # A newer archive of one region keeps that region's place among its neighbours.
            placer = next((r for r in rivals if r.manifest and len(r.manifest.regions) > 1), rivals[0])
            assert placer.region is not None
            block = Block(placer.region.col, placer.region.row, *region.cells or (1, 1))
            archived.append((rivals, Tract(rivals[0].name, block), placer.file.path))
        self._add_archives(archived)
        return groups

    def _add_tile_sets(self) -> set[Path]:
        sets: dict[Hashable, dict[Path, TileName]] = defaultdict(dict)
        for path, _, _ in self._files[Kind.TERRAIN]:
            if (name := tile_name(path)) and undated(path.name) == path.name:
                sets[path.parent, name.stem, name.stem == "SRTM" or split_name(path.name)[1]][path] = name
        several = [tiles for tiles in sets.values() if len(tiles) > 1]
        self._made += [(next(iter(tiles)), terrain.tile_set_source(tiles, self._options)) for tiles in several]
        return {path for tiles in several for path in tiles}

    def _add_archives(self, archived: list[tuple[list[Offer], Tract, Hashable]]) -> None:
        tracts: dict[tuple[Path, Hashable], dict[str, Tract]] = defaultdict(dict)
        older: dict[Path, dict[Path, None]] = defaultdict(dict)
        saved: dict[Path, tuple[float | None, bool]] = {}
        for rivals, tract, frame in archived:
            file, manifest, region = rivals[0]
            assert manifest is not None and region is not None
            saved[file.path] = manifest.saved, file.named
            tracts[file.path, frame][region.folder] = tract
            bare = len(list(takewhile(lambda rival: rival.manifest and not rival.manifest.has_assets, rivals)))
            older[file.path] |= {rival.file.path: None for rival in rivals[bare : bare + 1] if bare and rival.manifest}
        for (path, frame), own in track(tracts.items(), "Checking archives", len(tracts)):
            source = archive_source(path, own, list(older[path]), self._options)
            source.frame, (source.saved, source.insists) = frame, saved[path]
            self._made.append((path, source))


def _nothing(count: int, _: object) -> list[Contents]:
    return [Contents()] * count
