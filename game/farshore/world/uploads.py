"""The upload records: the UUID that a grid gave to each exported asset, under that asset's lasting name."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from peewee import fn

from farshore.world.schema import ArchivedTable, UploadTable
from farshore.world.world import World


class Upload(NamedTuple):
    """One asset on one grid."""

    grid: str  # in lower case
    lasting_name: str
    uuid: str


def put_uploads(world: World, uploads: Iterable[Upload]) -> None:
    """Record uploads. Each replaces any earlier record of the same asset on the same grid."""
    rows = [(upload.grid, upload.lasting_name, upload.uuid) for upload in uploads]
    with world.writing():
        world.put_rows([UploadTable.grid, UploadTable.asset, UploadTable.grid_uuid], rows)


def uuids_on_grid(world: World, grid: str, lasting_names: Collection[str] | None = None) -> dict[str, str]:
    """Return a grid's UUIDs by lasting name, for these assets or else for all."""
    query = UploadTable.select(UploadTable.asset, UploadTable.grid_uuid).where(UploadTable.grid == grid)
    if lasting_names is not None:
        query = query.where(UploadTable.asset.in_(list(lasting_names)))
    return dict(world.rows(query))


def grids_with_uploads(world: World) -> list[str]:
    """Return the names of the grids that have upload records."""
    # Most worlds have one grid or none. SQLite finds the first and the last without reading every record.
    ((first,),) = world.rows(UploadTable.select(fn.MIN(UploadTable.grid)))
    ((last,),) = world.rows(UploadTable.select(fn.MAX(UploadTable.grid)))
    if first == last:
        return [] if first is None else [first]
    return [grid for (grid,) in world.rows(UploadTable.select(UploadTable.grid).distinct())]


def put_archived(world: World, grid: str, uuids: Mapping[str, str]) -> None:
    """Record the UUIDs in an archive for a grid, by their assets' lasting names."""
    rows = [(grid, name, uuid) for name, uuid in uuids.items()]
    with world.writing(), world.index.atomic():
        world.put_rows([ArchivedTable.grid, ArchivedTable.asset, ArchivedTable.grid_uuid], rows)


def archived_uuids(world: World) -> dict[str, dict[str, str]]:
    """Return what `put_archived` has recorded for each grid."""
    by_grid: dict[str, dict[str, str]] = {}
    for grid, name, uuid in world.columns(ArchivedTable.grid, ArchivedTable.asset, ArchivedTable.grid_uuid):
        by_grid.setdefault(grid, {})[name] = uuid
    return by_grid
