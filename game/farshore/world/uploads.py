"""The upload records: the UUID that a grid gave to each exported asset, under that asset's lasting name."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from peewee import fn

from farshore.world.schema import UploadTable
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
