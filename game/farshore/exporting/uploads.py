"""Recording the UUIDs that a grid gave to exported assets, and finding the assets that have none yet."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.uuids import uuid_in
from farshore.common.wording import listed
from farshore.exporting.asset_names import lasting_name
from farshore.exporting.miniatures import Miniature
from farshore.formats.upload_reports import read_upload_reports
from farshore.world.uploads import Upload, grids_with_uploads, put_uploads, uuids_on_grid
from farshore.world.world import World


class RecordedUploads(NamedTuple):
    """What came of recording some reports."""

    grids: set[str]
    lasting_names: set[str]
    skipped: list[str]  # the reported names that are not ours, or that came with no UUID


class GridUploads(NamedTuple):
    """What one grid has been given."""

    grid: str  # It is empty if the world has no uploads and the user named no grid.
    uuids: dict[str, str]  # by lasting name


def record_uploads(world: World, paths: Sequence[Path]) -> RecordedUploads:
    """Record the reports in these files. If any file cannot be read, nothing is recorded."""
    reports = [report for path in paths for report in read_upload_reports(path)]
    uploads = []
    skipped = []
    for report in reports:
        name = lasting_name(report.asset_name)
        uuid = uuid_in(report.asset_uuid)
        if name and uuid:
            uploads.append(Upload(grid=report.grid.strip().lower(), lasting_name=name, uuid=uuid))
        else:
            skipped.append(report.asset_name)
    put_uploads(world, uploads)
    return RecordedUploads(
        grids={upload.grid for upload in uploads},
        lasting_names={upload.lasting_name for upload in uploads},
        skipped=skipped,
    )


def uploaded(world: World, grid: str | None, only: Miniature | None = None) -> GridUploads:
    """Return the uploads to the named grid, or to the only one that has any. `only` limits them to one miniature's."""
    grid = (grid or _only_grid(world)).lower()
    lasting_names = only.lasting_names().values() if only else None
    return GridUploads(grid, uuids_on_grid(world, grid, lasting_names))


def missing_assets(miniatures: Iterable[Miniature], uuids: Mapping[str, str]) -> list[str]:
    """Return the names of these miniatures' assets whose lasting names have no UUID."""
    names = (name for miniature in miniatures for name in miniature.asset_names().values())
    return [name for name in names if lasting_name(name) not in uuids]


def _only_grid(world: World) -> str:
    grids = grids_with_uploads(world)
    if len(grids) > 1:
        raise FarshoreError(f"{world.folder}: it has uploads to {listed(grids)}. Say which with --grid.")
    return grids[0] if grids else ""
