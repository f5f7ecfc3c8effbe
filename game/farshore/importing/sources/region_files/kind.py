"""Making sources of the archives, terrain files and layouts of one import."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from pathlib import Path

from farshore.common.progress import track
from farshore.common.wording import counted, listed
from farshore.formats.heights.readers import EXTENSIONS, split_name
from farshore.formats.heights.tilesets import TileName, tile_name
from farshore.formats.maptiles import tile_place
from farshore.formats.oar import MANIFEST, read_manifest
from farshore.importing.dates import undated
from farshore.importing.kinds import FileSource, FoundFile, Request, SourceKind
from farshore.importing.source import places_source
from farshore.importing.sources.region_files.choosing import Chooser, RegionVersions, unlisted_region
from farshore.importing.sources.region_files.file_types import FileType, type_of, type_of_name
from farshore.importing.sources.region_files.layouts import Layout, read_layout
from farshore.importing.sources.region_files.matching import Candidate, group_versions, match

_PREVIEW_ENDINGS = (".jpg", ".jpeg")  # In a folder, these are photographs far more often than they are heights.


class RegionFiles(SourceKind):
    """Each region comes from the best of the files that hold it, and lies where a layout says, if there is one."""

    reads = f"{' '.join(EXTENSIONS)} .oar .ini .csv .tsv"

    def takes_file(self, name: str, named: bool) -> bool:
        if name.lower() == MANIFEST:
            return True
        if tile_place(name):  # A map tile is a JPEG, as a terrain file may be.
            return False
        return type_of_name(name) is not None and (named or not name.lower().endswith(_PREVIEW_ENDINGS))

    def takes_folder(self, folder: Path, names: Collection[str]) -> bool:
        return any(name.lower() == MANIFEST for name in names)

    def whole_of(self, path: Path) -> Path:
        return path.parent if path.name.lower() == MANIFEST else path

    def companions(self, files: Sequence[FoundFile], find: Callable[[Path], list[FoundFile]]) -> list[FoundFile]:
        """Return the archives and terrain files beside layouts that were named alone."""
        if not all(file.named and type_of(file.path) is FileType.LAYOUT for file in files):
            return []
        folders = dict.fromkeys(file.path.parent for file in files)
        beside = (file for folder in folders for file in find(folder))
        return [file for file in beside if file.kind is self and type_of(file.path) is not FileType.LAYOUT]

    def sources(self, files: Sequence[FoundFile], request: Request) -> list[FileSource]:
        by_type: dict[FileType | None, list[FoundFile]] = defaultdict(list)
        for file in files:
            by_type[type_of(file.path)].append(file)
        layout = read_layout(by_type[FileType.LAYOUT], request)
        candidates = [Candidate(file) for file in by_type[FileType.TERRAIN]]
        candidates += _archived_regions(by_type[FileType.ARCHIVE], request)

        chooser = Chooser(request.options, request.notes)
        if layout.regions:
            regions = _listed_regions(layout, candidates, request.notes)
            sources = _regions_without_files(layout, regions)
        else:
            tile_sets = _tile_sets(by_type[FileType.TERRAIN])
            regions = _unlisted_regions(candidates, tile_sets)
            sources = [FileSource(next(iter(tiles)), chooser.terrains.tile_set_source(tiles)) for tiles in tile_sets]
        _note_passed_over(regions, request.notes)
        return sources + chooser.sources_of(regions)


def _archived_regions(archives: Sequence[FoundFile], request: Request) -> list[Candidate]:
    candidates = []
    for file in track(archives, "Looking into archives", len(archives)):
        manifest = request.attempt(file, partial(read_manifest, file.path))
        if manifest:
            candidates += [Candidate(file, manifest, region) for region in manifest.regions]
    return candidates


def _listed_regions(layout: Layout, candidates: Sequence[Candidate], notes: list[str]) -> list[RegionVersions]:
    """Return the files of each listed region that has any."""
    matched, unmatched = match(candidates, layout.regions)
    unmatched_regions = group_versions(unmatched)
    if len(layout.regions) == 1 and not matched and len(unmatched_regions) == 1:
        # The only listed region takes the only region that there are files for, whatever that is called.
        (region,) = layout.regions.values()
        (versions,) = unmatched_regions
        return [RegionVersions(versions, region._replace(guessed_from=versions[0].name))]
    if unmatched:
        names = dict.fromkeys(candidate.label for candidate in unmatched)
        notes.append(f"{counted(len(names), 'file')} matched no region's name: {listed(names)}")
    return [RegionVersions(versions, layout.regions[name]) for name, versions in matched.items()]


def _regions_without_files(layout: Layout, with_files: Sequence[RegionVersions]) -> list[FileSource]:
    """Return a source for each layout file, with those of its regions that no other file holds."""
    names_with_files = {versions.region.name for versions in with_files if versions.region}
    remaining = {name: region for name, region in layout.regions.items() if name not in names_with_files}
    sources = []
    for file, listing in layout.listings.items():
        regions = [remaining.pop(name) for name in listing.names if name in remaining]
        sources.append(FileSource(file.path, places_source(str(file.path), regions, listing)))
    return sources


def _tile_sets(terrain_files: Sequence[FoundFile]) -> list[dict[Path, TileName]]:
    """Return each set of files whose names say that they are tiles of one terrain."""
    sets: dict[Hashable, dict[Path, TileName]] = defaultdict(dict)
    for file in terrain_files:
        name = tile_name(file.path)
        is_dated = undated(file.path.name) != file.path.name
        if name and not is_dated:
            _, ending = split_name(file.path.name)
            shared_ending = None if name.stem == "SRTM" else ending  # Only some SRTM tiles may be zipped.
            sets[file.path.parent, name.stem, shared_ending][file.path] = name
    return [tiles for tiles in sets.values() if len(tiles) > 1]


def _unlisted_regions(candidates: Sequence[Candidate], tile_sets: Sequence[Collection[Path]]) -> list[RegionVersions]:
    in_sets = {path for tiles in tile_sets for path in tiles}
    single_files = [candidate for candidate in candidates if candidate.file.path not in in_sets]
    return [unlisted_region(versions) for versions in group_versions(single_files)]


def _note_passed_over(regions: Sequence[RegionVersions], notes: list[str]) -> None:
    paths = [candidate.file.path for region in regions for candidate in region.older]
    if paths:
        notes.append(f"found {counted(len(paths), 'older or less exact version')}: {listed(paths)}")
