"""Finding a region, and changing its additions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.geometry.pose import Pose
from farshore.world.asset_writer import AssetWriter
from farshore.world.cells import CELL
from farshore.world.records import Landmark, RegionRow, SuppliedModel
from farshore.world.schema import AdditionTable, GridAssetTable, RegionTable
from farshore.world.snapshot import Snapshot
from farshore.world.world import World


class Added(NamedTuple):
    id: int
    name: str
    region: str
    content: Landmark | SuppliedModel
    at: tuple[float, float, float]  # metres on the grid


def region_named(world: World, name: str | None) -> tuple[str, RegionRow]:
    """With no name, the world's only region."""
    snapshot = Snapshot.of(world)
    return snapshot.find(name), snapshot.regions[snapshot.find(name)]


def additions(world: World, kind: type[Landmark | SuppliedModel]) -> list[Added]:
    fields = (
        AdditionTable.id,
        AdditionTable.name,
        RegionTable.name,
        AdditionTable.content,
        RegionTable.col,
        RegionTable.row,
        AdditionTable.placement,
    )
    return [
        Added(number, name, region, content, (col * CELL + at.x, row * CELL + at.y, at.z))
        for number, name, region, content, col, row, at in world.rows(AdditionTable.select(*fields).join(RegionTable))
        if isinstance(content, kind)
    ]


@contextmanager
def changing_additions(world: World) -> Iterator[AssetWriter]:
    """One transaction. Afterwards the world needs a bake."""
    if world.properties.spacing != 1 or world.properties.wrap:
        raise FarshoreError(f"{world.folder}: only a world of 1 m a sample that does not wrap can be built on.")
    with world.writing():
        asset_writer = AssetWriter(world.sources, {})
        with world.index.atomic():
            try:
                yield asset_writer
            except BaseException:
                asset_writer.take_back()
                raise
            asset_writer.flush()
            world.put_rows([GridAssetTable.uuid, GridAssetTable.asset], list(asset_writer.filed.items()))
            world.set_properties(baked=0)
        world.sweep()


def record(world: World, region: RegionRow, name: str, content: Landmark | SuppliedModel, at: Pose) -> None:
    """at: from the region's corner."""
    world.run(AdditionTable.insert(region=region.id, name=name, content=content, placement=at))


def erase(world: World, added: list[Added]) -> None:
    world.run(AdditionTable.delete().where(AdditionTable.id.in_([one.id for one in added])))
