"""Groups that have too few cells to get impostors, unless a bake is asked for them."""

from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.schema import GroupTable
from farshore.world.world import World


def has_small_group(world: World, group: int | None = None) -> bool:
    """Return whether the group with this id is small. With None, return whether any of the world's groups is."""
    small = GroupTable.select(GroupTable.id).where(GroupTable.cells.between(1, SMALLEST_WITH_IMPOSTORS - 1))
    if group is not None:
        small = small.where(GroupTable.id == group)
    return bool(world.rows(small.limit(1)))
