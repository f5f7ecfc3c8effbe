"""Recording the UUIDs that a grid gave to exported assets, and finding the assets that have none yet.

Uploading a model gives an *object*, which holds the mesh but has a key of its own. That key shows that the model has
been uploaded, and is of no use to an index. So a mesh's own UUID is a second record, under its `index_key`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.common.uuids import uuid_in
from farshore.common.wording import counted, listed
from farshore.exporting.asset_names import MESH_PREFIX, SCULPT_PREFIX, lasting_name
from farshore.exporting.miniatures import Miniature
from farshore.formats.upload_reports import UploadReport, read_upload_reports
from farshore.world.uploads import Upload, grids_with_uploads, put_uploads, uuids_on_grid
from farshore.world.world import World


class RecordedUploads(NamedTuple):
    """What came of recording some reports."""

    grids: set[str]
    lasting_names: set[str]
    skipped: list[str]  # the reported names that are not ours, or that came with no UUID of the right kind


class GridUploads(NamedTuple):
    """What one grid has been given."""

    grid: str  # It is empty if the world has no uploads and the user named no grid.
    uuids: dict[str, str]  # by lasting name, and by `index_key`


def index_key(lasting_name: str) -> str:
    """Return the key of the record that holds the UUID by which a viewer fetches an asset."""
    return f"mesh of {lasting_name}" if lasting_name.startswith(MESH_PREFIX) else lasting_name


def record_uploads(world: World, paths: Sequence[Path], grid: str | None = None) -> RecordedUploads:
    """Record the reports in these files, for the `grid` if one is named. If any is at fault, nothing is recorded."""
    uploads = []
    lasting_names = set()
    skipped = []
    for path in paths:
        for report in read_upload_reports(path):
            grid_name = (grid or report.grid).strip().lower()
            if not grid_name:
                raise FarshoreError(f"{path}: a report in it names no grid. Say which with --grid.")
            own = _uploads_in(report, grid_name)
            uploads += own
            if own:
                lasting_names.add(own[0].lasting_name)
            else:
                skipped.append(report.asset_name)
    put_uploads(world, uploads)
    return RecordedUploads({upload.grid for upload in uploads}, lasting_names, skipped)


def uploaded(world: World, grid: str | None, only: Miniature | None = None) -> GridUploads:
    """Return the uploads to the named grid, or to the only one that has any. `only` limits them to one miniature's."""
    grid = (grid or _only_grid(world)).strip().lower()
    lasting_names = only.lasting_names().values() if only else None
    return GridUploads(grid, uuids_on_grid(world, grid, lasting_names))


def as_uploaded(miniatures: Iterable[Miniature], uuids: Mapping[str, str]) -> list[Miniature]:
    """Return each miniature as an index would name it. Once a grid has any sculpt, that is all but the whole meshes."""
    if not _has_sculpt(uuids):
        return list(miniatures)
    return [miniature if can_be_fetched(miniature, uuids) else miniature.as_sculpt() for miniature in miniatures]


def can_be_fetched(miniature: Miniature, uuids: Mapping[str, str]) -> bool:
    """Return whether each of a miniature's assets has a UUID by which a viewer fetches it."""
    return all(index_key(name) in uuids for name in miniature.lasting_names().values())


def missing_assets(miniatures: Iterable[Miniature], uuids: Mapping[str, str]) -> list[str]:
    """Return the names of these miniatures' assets that have not been uploaded."""
    return [name for name, lasting in _names_of(miniatures) if lasting not in uuids]


def unknown_meshes(miniatures: Iterable[Miniature], uuids: Mapping[str, str]) -> list[str]:
    """Return the names of these miniatures' meshes that have been uploaded, but whose own UUIDs are not known."""
    return [name for name, lasting in _names_of(miniatures) if lasting in uuids and index_key(lasting) not in uuids]


def describe_unknown_meshes(names: Sequence[str]) -> str:
    """Return why these meshes cannot be in an index, and what to do."""
    return (
        f"For {counted(len(names), 'mesh')}, such as {names[0]}, only the key of the uploaded object is known, which "
        "no viewer can fetch. In Second Life, export and upload with --format sculpt. In OpenSimulator, link the "
        "rezzed models to the prim that holds report_uploads.lsl, and record its report."
    )


def note_on_format(missing: Iterable[str], uuids: Mapping[str, str]) -> str | None:
    """Return a note if meshes are asked for only because no sculpt is recorded. A world keeps no record of exports."""
    if _has_sculpt(uuids) or not any(name.startswith(MESH_PREFIX) for name in missing):
        return None
    return (
        "No sculpt map is recorded, so this speaks of an export as meshes. After --format sculpt, upload the files of "
        "that export, record them, and ask again."
    )


def _has_sculpt(uuids: Mapping[str, str]) -> bool:
    return any(name.startswith(SCULPT_PREFIX) for name in uuids)


def _names_of(miniatures: Iterable[Miniature]) -> Iterator[tuple[str, str]]:
    """Yield the name and the lasting name of each asset."""
    for miniature in miniatures:
        for name in miniature.asset_names().values():
            yield name, lasting_name(name) or ""


def _uploads_in(report: UploadReport, grid: str) -> list[Upload]:
    """Return the records that one report makes. The first is under the lasting name."""
    name = lasting_name(report.asset_name.strip())
    uuid = uuid_in(report.asset_uuid)
    if not (name and uuid):
        return []
    if not name.startswith(MESH_PREFIX):
        return [Upload(grid, name, uuid)] if report.asset_type in ("texture", "") else []
    if report.asset_type == "mesh":
        return [Upload(grid, name, uuid), Upload(grid, index_key(name), uuid)]
    return [Upload(grid, name, uuid)] if report.asset_type in ("object", "") else []


def _only_grid(world: World) -> str:
    grids = grids_with_uploads(world)
    if len(grids) > 1:
        raise FarshoreError(f"{world.folder}: it has uploads to {listed(grids)}. Say which with --grid.")
    return grids[0] if grids else ""
