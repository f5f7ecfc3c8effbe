"""Finding a region, and changing its additions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from farshore.common.errors import FarshoreError
from farshore.geometry.pose import Pose
from farshore.world.asset_writer import Depot
from farshore.world.cells import CELL
from farshore.world.records import Landmark, Supplied
from farshore.world.schema import Addition, GridAsset, Region
from farshore.world.snapshot import Deed, Ledger
from farshore.world.world import World


class Added(NamedTuple):
    id: int
    name: str
    region: str
    content: Landmark | Supplied
    at: tuple[float, float, float]  # metres on the grid


def region_named(world: World, name: str | None) -> tuple[str, Deed]:
    """With no name, the world's only region."""
    ledger = Ledger.of(world)
    return ledger.find(name), ledger.regions[ledger.find(name)]


def additions(world: World, kind: type[Landmark | Supplied]) -> list[Added]:
    fields = Addition.id, Addition.name, Region.name, Addition.content, Region.col, Region.row, Addition.placement
    return [
        Added(number, name, region, content, (col * CELL + at.x, row * CELL + at.y, at.z))
        for number, name, region, content, col, row, at in world.rows(Addition.select(*fields).join(Region))
        if isinstance(content, kind)
    ]


@contextmanager
def changing_additions(world: World) -> Iterator[Depot]:
    """One transaction. Afterwards the world needs a bake."""
    if world.properties.spacing != 1 or world.properties.wrap:
        raise FarshoreError(f"{world.folder}: only a world of 1 m a sample that does not wrap can be built on.")
    with world.writing():
        depot = Depot(world.sources, {})
        with world.index.atomic():
            try:
                yield depot
            except BaseException:
                depot.take_back()
                raise
            depot.flush()
            world.put_rows([GridAsset.uuid, GridAsset.asset], list(depot.filed.items()))
            world.set_properties(baked=0)
        world.sweep()


def record(world: World, region: Deed, name: str, content: Landmark | Supplied, at: Pose) -> None:
    """at: from the region's corner."""
    world.run(Addition.insert(region=region.id, name=name, content=content, placement=at))


def erase(world: World, added: list[Added]) -> None:
    world.run(Addition.delete().where(Addition.id.in_([one.id for one in added])))
