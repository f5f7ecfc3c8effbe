"""The layout files of an import, merged: which regions there are, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.wording import listed
from farshore.formats import layouts
from farshore.formats.errors import reading
from farshore.formats.text import read_text
from farshore.importing.finding import Found
from farshore.importing.source import GRID, Contents, Gives, Listing, Source, SourceRegion
from farshore.world.cells import Block


class Layout(NamedTuple):
    """Every region that the layout files list."""

    regions: dict[str, SourceRegion]
    listings: dict[Found, Listing]
    others: list[Found]  # the files that turned out to be no layouts
    notes: list[str]


def read_layout(files: Sequence[Found]) -> Layout:
    """Merge these .ini and .csv files. Two that disagree about a region are refused."""
    layout = Layout({}, {}, [], [])
    for file in files:
        with reading(file.path):
            regions = _regions_in(file, layout.notes)
        if not regions:
            layout.others.append(file)
            continue
        path = file.path.resolve()
        for region in regions:
            source_region = SourceRegion(
                region.name, Block(region.col, region.row, region.cols, region.rows), layout=path
            )
            first = layout.regions.setdefault(region.name, source_region)
            if first.block != source_region.block:
                raise FarshoreError(
                    f"{file.path}: {first.layout} gives {region.name!r} another place or size. Remove one of them."
                )
        searched = file.searched.resolve() if file.searched else None
        layout.listings[file] = Listing(path, [region.name for region in regions], searched)
    return layout


def places_source(origin: str, regions: list[SourceRegion], listing: Listing | None = None) -> Source:
    """Return the source of listed regions for which there is no file. They are open water until one comes."""
    notes = [f"no archive or terrain file matched {listed([source_region.name for source_region in regions])}"]
    return Source(
        origin, regions, lambda _: [Contents()] * len(regions), GRID, Gives.PLACES, notes=notes, listing=listing
    )


def _regions_in(file: Found, notes: list[str]) -> list[layouts.ListedRegion]:
    """Return nothing for a file that only lies in a folder, and is some other table or configuration."""
    if file.path.suffix.lower() != ".csv":
        is_layout = file.named or layouts.is_regions_ini(file.path)
        return layouts.read_ini(read_text(file.path)) if is_layout else []
    try:
        regions, assumptions = layouts.read_csv(read_text(file.path))
    except layouts.NoColumnsError:
        if file.named:
            raise
        return []
    notes += [f"{file.path}: {assumption}" for assumption in assumptions]
    return regions
