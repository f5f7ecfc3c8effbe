"""The layout files of an import, merged: which regions there are, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.formats import layouts
from farshore.formats.errors import reading
from farshore.formats.text import read_text
from farshore.importing.kinds import FoundFile, Request
from farshore.importing.source import Listing, SourceRegion
from farshore.world.cells import Block


class Layout(NamedTuple):
    """Every region that the layout files list, by its name, and what each file lists."""

    regions: dict[str, SourceRegion]
    listings: dict[FoundFile, Listing]


def read_layout(files: Sequence[FoundFile], request: Request) -> Layout:
    """Merge these .ini, .csv and .tsv files. Two that disagree about a region are refused."""
    layout = Layout(regions={}, listings={})
    for file in files:
        with reading(file.path):
            listed_regions = _regions_in(file, request.notes)
        if not listed_regions:
            request.ignored.append(file)
            continue
        path = file.path.resolve()
        for listed in listed_regions:
            block = Block(listed.col, listed.row, listed.cols, listed.rows)
            region = SourceRegion(listed.name, block, layout=path, uuid=listed.uuid)
            first = layout.regions.setdefault(listed.name, region)
            if first.block != block:
                raise FarshoreError(
                    f"{file.path}: {first.layout} gives {listed.name!r} another place or size. Remove one of them."
                )
        searched = file.searched.resolve() if file.searched else None
        layout.listings[file] = Listing(path, [listed.name for listed in listed_regions], searched)
    return layout


def _regions_in(file: FoundFile, notes: list[str]) -> list[layouts.ListedRegion]:
    """Return a file's regions. One that only lies in a folder may be some other table or configuration, with none."""
    if file.path.suffix.lower() == ".ini":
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
