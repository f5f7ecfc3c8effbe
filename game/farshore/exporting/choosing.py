"""Which items a command works on, and the bake that they need first."""

from farshore.baking.baker import bake, bake_if_stale
from farshore.common.errors import FarshoreError
from farshore.exporting.miniatures import Miniature, items_of, region_item
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.schema import GroupTable
from farshore.world.summary import main_group
from farshore.world.world import World


def baked_items(world: World, group: int | None = None) -> list[Miniature]:
    """Return the items of one group or of all, after any bake that they need."""
    _bake_for(world, group)
    return items_of(world, group)


def baked_region(world: World, name: str) -> Miniature:
    """Return one region's item, after any bake that it needs."""
    _bake_for(world, region_item(world, name).group)
    return region_item(world, name)


def items_as_last_baked(world: World) -> list[Miniature]:
    """Return every item without changing the world. Regions of small groups have no rows until their first export."""
    _refuse_wrapping(world)
    main_group(world)  # which refuses an empty world
    if not world.properties.baked:
        raise FarshoreError(
            f"{world.folder}: it needs a bake before its assets have names. Run `farshore bake --all` on it first."
        )
    return items_of(world)


def _bake_for(world: World, group: int | None) -> None:
    _refuse_wrapping(world)
    small = GroupTable.select(GroupTable.id).where(GroupTable.cells.between(1, SMALLEST_WITH_IMPOSTORS - 1))
    if group is None:
        main_group(world)  # which refuses an empty world
    else:
        small = small.where(GroupTable.id == group)
    if not world.properties.bakes_small and world.rows(small.limit(1)):
        bake(world, small_groups=True)
    bake_if_stale(world)


def _refuse_wrapping(world: World) -> None:
    if world.properties.wrap:
        raise FarshoreError(f"{world.folder}: a wrapping world has no impostors. Import it again without --wrap.")
